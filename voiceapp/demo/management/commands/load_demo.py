from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from orders.store.writing import retire_demo
from voiceapp.demo import loading, shop


class Command(BaseCommand):
    help = "Adds the demo shop: orders, policy documents and a simulated carrier. Safe to repeat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--remove", action="store_true", help="take the demo shop away")

    def handle(self, *, remove: bool, **_: Any) -> None:
        if remove:
            retire_demo()
            self.stdout.write(
                "The demo shop is gone. Any rules that you set on it are your own shop's."
            )
        else:
            loading.load()
            first, *_others, last = (order.number for order in shop.orders())
            self.stdout.write(f"The demo shop is ready, with orders {first} to {last}.")
