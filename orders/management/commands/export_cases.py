import json
from typing import Any

from django.core.management.base import BaseCommand

from orders.cases.exporting import as_json
from orders.models import Case


class Command(BaseCommand):
    help = "Print all that calls have left for staff as a JSON list, the oldest first."

    def handle(self, **_: Any) -> None:
        cases = Case.objects.select_related("order__shop", "owner").order_by("created_at", "pk")
        cases = cases.prefetch_related("events")
        self.stdout.write("[", ending="")
        for place, case in enumerate(cases.iterator(500)):
            owner = case.owner.get_username() if case.owner else None
            text = json.dumps(as_json(case) | {"owner": owner, "sending": case.sending or None})
            self.stdout.write(f"{',' if place else ''}\n{text}", ending="")
        self.stdout.write("\n]")
