"""From a shop's JSON to records, by the importer's own reading and checks."""

from typing import Any

from orders.importing.checking import Checker
from orders.importing.columns import lay_out
from orders.importing.objects import Objects
from orders.models import Shop, Status
from orders.models.order import UNSENT
from orders.store.records import OrderRecord
from orders.store.status_words import learn, meanings


class BadPayload(Exception):
    """The message says why. Its `reason` does so for the first order, without naming its place."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason or message


def records_in(payload: Any, shop: Shop) -> list[OrderRecord]:
    """One order or a list of them: all, or `BadPayload`."""
    checker = Checker(meanings(shop), usual_mark=".")
    records = list(checker.check(Objects([payload]).drafts(lambda keys: lay_out(keys, {}))))
    if refusals := checker.refusals:
        listed = " ".join(f"Order {each.line}: {each.reason}." for each in refusals[:10])
        raise BadPayload(listed, f"{refusals[0].reason}.")
    if example := checker.date_order.open_example or checker.decimal_mark.open_example:
        raise BadPayload(f"“{example}” can be read two ways. Use ISO dates and a decimal point.")
    if not all(record.updated_at or record.parcels_only for record in records):
        raise BadPayload("Each order needs updated_at, so that a late repeat cannot undo a change.")
    unknown = {r.status_word for r in records if r.status == Status.UNKNOWN and r.status_word}
    learn(shop, {}, unknown)
    return records


def deleted(shop: Shop, *external_ids: str) -> list[OrderRecord]:
    """An order deleted before it was sent never will be. One that was sent keeps its story."""
    orders = shop.orders.filter(external_id__in=external_ids, status__in=UNSENT)
    numbers = orders.exclude(external_id="").values_list("number", flat=True)
    return [OrderRecord(number, Status.CANCELLED.value) for number in numbers]
