"""Importing a file: reading all of it first, telling what was found, and only then writing."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.importing.checking import Checker
from orders.importing.columns import FIELDS, by_content, hints, lay_out
from orders.importing.corrections import Corrections, corrected_titles, new_source_name, source_for
from orders.importing.drafts import some_of
from orders.importing.files import File
from orders.importing.objects import Objects
from orders.importing.packed_list import PackedList
from orders.importing.tables import Table
from orders.importing.tally import tally_of
from orders.models import Shop
from orders.store.forecast import forecast
from orders.store.records import OrderRecord
from orders.store.status_words import learn, meanings
from orders.store.writing import BATCH, save_orders

_NOT_ENOUGH_FOR_AN_ORDER = {"number", "name", "item_title", "item_sku", "item_price", "currency"}


@dataclass
class Checked:
    """The orders of a file that were not refused, with all else that writing them needs."""

    records: PackedList[OrderRecord]
    titles: list[str]
    source_name: str  # if it is the first file of its kind
    unknown_words: list[str]
    as_of: datetime
    refused: int
    is_old: bool

    def write(
        self, shop: Shop, given: Corrections, on_progress: Callable[[int], None] = lambda _: None
    ) -> Counter[str]:
        """Save the orders, and remember the corrections."""
        source = source_for(shop, self.titles, given)
        source.name = source.name or self.source_name
        source.save()
        learn(shop, given.statuses, self.unknown_words)
        records = self._counted(on_progress)
        return save_orders(
            shop,
            records,
            source=source,
            as_of=self.as_of,
            may_go_back=given.may_go_back,
            is_old=self.is_old,
        )

    def _counted(self, on_progress: Callable[[int], None]) -> Iterator[OrderRecord]:
        step = max(BATCH, len(self.records) // 50)
        for place, record in enumerate(self.records):
            if place % step == 0:
                on_progress(100 * place // len(self.records))
            yield record


class Import:
    """Reading and checking a file. Nothing is written until `checked.write`."""

    def __init__(
        self, path: Path, shop: Shop, given: Corrections, *, name: str, exported_at: datetime
    ) -> None:
        file = File(path)
        self.is_json = file.is_json
        reader = (
            Objects(file.objects()) if file.is_json else Table(file, corrected_titles(shop, given))
        )
        self.samples, self._notes = reader.samples, reader.notes
        self.source = source_for(shop, reader.titles, given)
        mapping = self.source.mapping
        columns = by_content(reader.titles, reader.samples, mapping["columns"]) | mapping["columns"]
        self.layout = lay_out(reader.titles, columns)
        self.checker = Checker(
            hints(reader.titles, "statuses") | meanings(shop) | given.statuses,
            date_order=given.date_order,
            decimal_mark=given.decimal_mark,
            remembered=mapping,
            usual_mark="." if file.is_json or file.is_workbook or self._writes_points() else "",
        )
        records: PackedList[OrderRecord] = PackedList()
        if not self._lacks_columns():
            records = self.checker.check(reader.drafts(lambda keys: lay_out(keys, columns)))
        self.refusals = self.checker.refusals
        self.tally = tally_of(records, shop, self.source)
        as_of = min(max(exported_at, self.tally.latest or exported_at), timezone.now())
        self.forecast = forecast(shop, records, as_of)
        self.checked = Checked(
            records,
            reader.titles,
            new_source_name(shop, self.layout.format, name),
            list(self.tally.unknown_words),
            as_of,
            len(self.refusals),
            self.forecast.is_old,
        )

    def notes(self) -> list[str]:
        notes = list(self._notes)
        if self.checker.rounded:
            notes.append(
                _("Phone or tracking numbers that a spreadsheet has rounded were left out.")
            )
        if missing := self.tally.missing:
            note = _("Not found for any order: %(fields)s. If the file has them, say where.")
            notes.append(note % {"fields": some_of([FIELDS[name] for name in missing])})
        if taken := self.forecast.taken:
            note = _(
                "These orders are left out, as another customer’s order has the same number: "
                "%(numbers)s. Import them into another shop, or delete the stored ones first."
            )
            notes.append(note % {"numbers": some_of(taken)})
        if connected := self.forecast.connected:
            note = _(
                "These orders come from the connected shop, so the file only adds customer "
                "details that they lack: %(numbers)s. Change them in the shop."
            )
            notes.append(note % {"numbers": some_of(connected)})
        if excerpts := self.forecast.excerpts:
            note = _(
                "The file lists only some items of these orders, so their other items stay as "
                "they are: %(numbers)s."
            )
            notes.append(note % {"numbers": some_of(excerpts)})
        if self.tally.orders and Shop.objects.filter(is_demo=True).exists():
            notes.append(
                _(
                    "These orders take the place of the demo shop. The rules and delivery options "
                    "that you set on it pass to your own shop."
                )
            )
        return notes

    def questions(self) -> dict[str, str]:
        """What must be answered before anything is written, by the correction that answers it."""
        questions = {}
        if self._lacks_columns():
            questions["columns"] = _(
                "Which columns hold the order number and the status? The titles are: %(titles)s."
            ) % {"titles": ", ".join(filter(None, self.layout.titles[:60]))}
        if example := self.checker.date_order.open_example:
            questions["date_order"] = _(
                "Does the day or the month come first in “%(example)s”? The file does not say."
            ) % {"example": example}
        if example := self.checker.decimal_mark.open_example:
            questions["decimal_mark"] = _(
                "Does “%(example)s” have decimals or thousands? The file does not say."
            ) % {"example": example}
        return questions

    def sample(self, place: int) -> str:
        """The first value in a column."""
        return next((row[place][:60] for row in self.samples if any(row[place : place + 1])), "")

    def _writes_points(self) -> bool:
        return self.layout.format in ("voiceapp", "Shopify")

    def _lacks_columns(self) -> bool:
        fields = self.layout.places.keys()
        return bool(self.layout.titles) and (
            "number" not in fields or fields <= _NOT_ENOUGH_FOR_AN_ORDER
        )


def export_date(name: str, modified_at: datetime) -> datetime:
    """When a file was exported. Copying changes its time, so an earlier day in its name wins."""
    days = re.findall(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)", name)
    with suppress(ValueError):
        if len(days) == 1:  # two are the period that it covers
            day = date(*map(int, days[0]))
            return min(modified_at, timezone.make_aware(datetime.combine(day, time.max)))
    return modified_at


def outcome(counts: Counter[str]) -> str:
    """What `save_orders` did, as a sentence."""
    labels = {
        "created": _("new"),
        "updated": _("updated"),
        "unchanged": _("unchanged"),
        "older": _("older than what we have"),
        "held": _("left as they were, as their changes were not confirmed"),
        "other_customer": _("left out, as another customer has that number"),
        "connected": _("left as the connected shop has them"),
        "no_order": _("refunds left out, as their order is not here"),
        "erased": _("of erased customers, left out"),
        "early": _("parcels kept until their order comes"),
    }
    parts = [f"{counts[name]} {label}" for name, label in labels.items() if counts[name]]
    return _("Imported: %(counts)s.") % {"counts": ", ".join(parts) or _("no orders")}
