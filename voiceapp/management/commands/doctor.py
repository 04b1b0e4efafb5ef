from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from voiceapp.doctor import agents, calls, deployment, documents, installation, mail, shops
from voiceapp.doctor.findings import Finding
from voiceapp.doctor.refusals import refused_calls


class Command(BaseCommand):
    help = "Checks the installation, and says how to mend each finding."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--live",
            action="store_true",
            help="Also hold a short exchange, with a tool call, with each provider that is in use "
            "or has a key. A hosted provider charges a few cents for it.",
        )

    def handle(self, *, live: bool, **_: Any) -> None:
        styles = {
            "ok": self.style.SUCCESS,
            "todo": self.style.HTTP_INFO,
            "warning": self.style.WARNING,
            "fault": self.style.ERROR,
        }
        faults = 0
        for finding in _examine(live=live):
            self.stdout.write(f"{styles[finding.level](finding.level.ljust(8))}{finding.text}")
            faults += finding.level == "fault"
        if faults:
            raise CommandError(f"{faults} {'fault' if faults == 1 else 'faults'} to mend.")
        self.stdout.write("No fault found.")


def _examine(*, live: bool) -> Iterator[Finding]:
    yield from installation.data_directory()
    yield from installation.signing_keys()
    yield from installation.encryption_keys()
    yield from installation.lost_keys()
    yield from installation.queue()
    yield from deployment.address()
    yield from deployment.provider_addresses()
    yield from (findings := list(installation.database()))
    if any(finding.level == "fault" for finding in findings):
        return  # the rest would only fail for the same reason
    yield from installation.secrets()
    yield from installation.sweep()
    yield from deployment.widget()
    yield from deployment.telephone()
    yield from deployment.staff()
    yield from mail.email()
    yield from mail.mail_server()
    yield from shops.orders()
    yield from shops.sources()
    yield from shops.rules()
    yield from documents.documents()
    yield from calls.latest_call()
    yield from refused_calls()
    yield from agents.voices()
    yield from agents.tools()
    yield from agents.models_and_services(live=live)
