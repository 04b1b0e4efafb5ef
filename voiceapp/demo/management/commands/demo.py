import secrets
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError

from orders.models import Order
from voiceapp.calls.models import Agent
from voiceapp.calls.models.agent import PROVIDER_CHOICES
from voiceapp.runtime.server_lock import lock_out_other_servers

ADMIN = "admin"


class Command(BaseCommand):
    help = "Loads the demo shop, downloads the speech models, and serves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--provider", choices=dict(PROVIDER_CHOICES), help="for this run only")

    def handle(self, *, port: int, provider: str | None, **_: Any) -> None:
        lock_out_other_servers()
        if provider:
            _choose(provider)
        if Order.objects.filter(shop__is_demo=False).exists():
            self.stdout.write("There are real orders, so the demo shop is not loaded.")
        else:
            call_command("load_demo")
        try:
            call_command("fetch_models")
        except CommandError:
            # Otherwise `serve` names the problem and goes on, so that the admin can mend it.
            if provider:
                raise
        self._add_admin()
        call_command("serve", port=port)

    def _add_admin(self) -> None:
        if User.objects.filter(is_superuser=True) or User.objects.filter(username=ADMIN):
            self.stdout.write("To reset a staff password: voiceapp changepassword NAME")
            return
        password = secrets.token_hex(10)
        User.objects.create_superuser(ADMIN, password=password)
        self.stdout.write(
            f"\nSign in to /desk/ and /admin/ with this. It is shown only once.\n"
            f"  User name: {ADMIN}\n  Password: {password}\n\n"
        )


def _choose(provider: str) -> None:
    agent = Agent.objects.named(None)
    if agent.provider not in ("", provider):
        raise CommandError(f"“{agent}” is set to use {agent.provider}. Change that in the admin.")
    settings.PROVIDER = provider
