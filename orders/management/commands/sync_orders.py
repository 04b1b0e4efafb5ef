import time
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from orders.importing.imports import outcome
from orders.management.shops import named_shop
from orders.models import Connection
from orders.sources import syncing
from orders.sources.base import ShopError
from tools.concurrency.leases import WORK

_PROGRESS_EVERY_S = 5


class Command(BaseCommand):
    help = "Reads what has changed in the connected shops, now."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--shop", metavar="SLUG", help="Only this shop.")
        parser.add_argument("--all", action="store_true", help="Read every order again.")

    def handle(self, *, shop: str | None, **options: Any) -> None:
        connections = Connection.objects.filter(**{"shop": named_shop(shop)} if shop else {})
        if not connections:
            raise CommandError(
                f"{f'The shop “{shop}” is not' if shop else 'No shop is'} connected. "
                "Connect it in the admin, under Orders > Connected shops."
            )
        faults = []
        for connection in connections:
            try:
                self._report(connection, self._sync(connection, options["all"]))
            except ShopError as error:
                faults.append(f"{connection}: {error}")
        if faults:
            raise CommandError("\n".join(faults))

    def _sync(self, connection: Connection, everything: bool) -> str:
        if not connection.is_on:
            return "It is switched off."
        self.reported_at = time.monotonic()
        while True:
            try:
                counts = syncing.sync(
                    connection, everything=everything, on_page=lambda: self._progress(connection)
                )
            except syncing.Busy:  # wait for our turn, or for its holder to prove dead
                self._progress(connection)
                WORK.release_lapsed(Connection.objects.filter(pk=connection.pk))
                time.sleep(0.2)
            else:
                return outcome(counts) if counts["created"] + counts["updated"] else "No change."

    def _progress(self, connection: Connection) -> None:
        if time.monotonic() > self.reported_at + _PROGRESS_EVERY_S:
            self.reported_at = time.monotonic()
            self.stderr.write(f"{connection}: {connection.orders_read()} orders so far.", str)

    def _report(self, connection: Connection, result: str) -> None:
        self.stdout.write(f"{connection}: {result}")
        for warning in connection.all_warnings():
            self.stdout.write(f"  {warning}")
