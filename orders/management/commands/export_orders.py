import io
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from orders.management.shops import named_shop
from orders.models import Order, Shop
from orders.store.exporting import csv_text, json_text
from orders.store.reading import records_of


class Command(BaseCommand):
    help = "Print the orders in a form that import_orders reads back unchanged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=["csv", "json"], default="csv")
        parser.add_argument("--shop", help="the shop's short name, if there are several")

    def handle(self, *, format: str, shop: str | None, **_: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        if not shop and Shop.objects.filter(is_demo=False).count() > 1:
            raise CommandError("Shops may use the same order numbers, so name one with --shop.")
        orders = named_shop(shop).orders.all() if shop else Order.objects.all()
        for text in (csv_text if format == "csv" else json_text)(records_of(orders)):
            self.stdout.write(text, ending="")
