"""Importing a file: reading all of it first, telling what was found, and only then writing."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from orders import numbers
from orders.access.proofs import proofs_of
from orders.importing.checking import Checker
from orders.importing.columns import by_content, lay_out
from orders.importing.files import File
from orders.importing.objects import Objects
from orders.importing.packed_list import PackedList
from orders.importing.synonyms import title_key
from orders.importing.tables import Table
from orders.models import Shop, Source, Status
from orders.store.records import OrderRecord
from orders.store.status_words import learn, meanings
from orders.store.writing import BATCH, save_orders

_SAME_SOURCE_SHARE = 0.7  # of two files' titles
_NOT_ENOUGH_FOR_AN_ORDER = {"number", "name", "item_title", "item_sku", "item_price", "currency"}


@dataclass
class Corrections:
    """What the manager has told us. It is remembered for files with the same columns."""

    columns: dict[str, str] = field(default_factory=dict)  # a title's field, or blank to skip it
    statuses: dict[str, str] = field(default_factory=dict)  # a word's status
    date_order: str = ""
    decimal_mark: str = ""
    total_is_proof: bool | None = None


@dataclass
class Tally:
    orders: int = 0
    unprovable: int = 0
    unknown_words: Counter[str] = field(default_factory=Counter)
    latest: datetime | None = None  # placed


class Import:
    """A file that has been read and checked. Nothing is written until `write`."""

    def __init__(self, path: Path, shop: Shop, corrections: Corrections | None = None) -> None:
        self.shop, self.given = shop, corrections or Corrections()
        file = File(path)
        sources = list(shop.sources.filter(kind=Source.Kind.FILE))
        corrected = [title for each in sources for title in each.mapping.get("columns", {})]
        reader: Objects | Table
        if file.is_json:
            reader = Objects(file.objects())
        else:
            reader = Table(file, [*corrected, *self.given.columns])
        self.is_json, self.samples = file.is_json, reader.samples
        self.source = self._source(sources, reader.titles)
        mapping = self.source.mapping
        columns = by_content(reader.titles, reader.samples, mapping["columns"]) | mapping["columns"]
        self.layout = lay_out(reader.titles, columns)
        self.source.name = self.source.name or self.layout.format
        self.checker = Checker(
            meanings(shop) | self.given.statuses,
            date_order=mapping["date_order"],
            decimal_mark=mapping["decimal_mark"],
            usual_mark="." if file.is_json or file.is_workbook or self._writes_points() else "",
        )
        self.records: PackedList[OrderRecord] = PackedList()
        if not self._lacks_columns():
            self.records = self.checker.check(reader.drafts(lambda keys: lay_out(keys, columns)))
        self.refusals = self.checker.refusals
        self.tally = _tally(self.records, shop, self.source)
        self.notes = reader.notes
        if self.checker.rounded:
            self.notes.append(
                _("Phone or tracking numbers that a spreadsheet has rounded were left out.")
            )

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

    def count_known(self) -> int:
        """How many of its orders we already have."""
        keys = (numbers.key(record.number) for record in self.records if not record.parcels_only)
        batches = iter(lambda: list(islice(keys, BATCH)), [])
        return sum(self.shop.orders.filter(key__in=batch).count() for batch in batches)

    def write(
        self, exported_at: datetime, on_progress: Callable[[int], None] = lambda percent: None
    ) -> Counter[str]:
        """Save the orders that were not refused, and remember the corrections."""
        as_of = min(max(exported_at, self.tally.latest or exported_at), timezone.now())
        self.source.name = self.source.name or _("Files like this one")
        self.source.save()
        learn(self.shop, self.given.statuses, self.tally.unknown_words)
        return save_orders(self.shop, self._counted(on_progress), source=self.source, as_of=as_of)

    def _counted(self, on_progress: Callable[[int], None]) -> Iterator[OrderRecord]:
        step = max(BATCH, len(self.records) // 50)
        for place, record in enumerate(self.records):
            if place % step == 0:
                on_progress(100 * place // len(self.records))
            yield record

    def _source(self, sources: list[Source], titles: list[str]) -> Source:
        """The source of earlier files with nearly these titles, with the new corrections added."""
        keys = set(map(title_key, titles))

        def likeness(source: Source) -> float:
            theirs = set(source.mapping.get("titles", []))
            return len(keys & theirs) / (len(keys | theirs) or 1)

        source = max(sources, key=likeness, default=None)
        if not source or likeness(source) < _SAME_SOURCE_SHARE:
            source = Source(shop=self.shop)
        earlier, given = source.mapping, asdict(self.given)
        taken = set(self.given.columns.values()) - {""}
        kept = {title: f for title, f in earlier.get("columns", {}).items() if f not in taken}
        source.mapping = {
            "titles": sorted(keys),
            "columns": kept | self.given.columns,
            **{
                name: given[name] or earlier.get(name, "")
                for name in ("date_order", "decimal_mark")
            },
        }
        if self.given.total_is_proof is not None:
            source.total_is_proof = self.given.total_is_proof
        return source

    def _writes_points(self) -> bool:
        return self.layout.format in ("voiceapp", "Shopify")

    def _lacks_columns(self) -> bool:
        fields = self.layout.places.keys()
        return bool(self.layout.titles) and (
            "number" not in fields or fields <= _NOT_ENOUGH_FOR_AN_ORDER
        )


def _tally(records: Iterable[OrderRecord], shop: Shop, source: Source) -> Tally:
    tally = Tally()
    for record in records:
        if record.parcels_only:
            continue
        tally.orders += 1
        tally.unprovable += not proofs_of(record, shop, source)
        if record.status == Status.UNKNOWN and record.status_word:
            tally.unknown_words[record.status_word] += 1
        if record.placed_at:
            tally.latest = max(record.placed_at, tally.latest or record.placed_at)
    return tally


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
        "held": _("not moved back"),
        "other_customer": _("left out, as another customer has that number"),
        "no_order": _("refunds left out, as their order is not here"),
        "erased": _("of erased customers, left out"),
        "early": _("parcels kept until their order comes"),
    }
    parts = [f"{counts[name]} {label}" for name, label in labels.items() if counts[name]]
    return _("Imported: %(counts)s.") % {"counts": ", ".join(parts) or _("no orders")}
