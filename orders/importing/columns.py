"""What each column of a table, or key of a JSON object, means."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from orders.importing import nested
from orders.importing.synonyms import (
    Synonyms,
    formats,
    looked_up,
    ranked,
    spellings,
    title_key,
    title_keys,
    title_words,
)
from orders.importing.values import currency
from tools.language import packs

FIELDS = {
    "number": _("Order number"),
    "status": _("Status"),
    "fulfilment": _("Shipping status"),
    "payment": _("Payment status"),
    "status_word": _("The shop's word for the status"),
    "payment_method": _("Payment method"),
    "cancellation": _("Cancellation status"),
    "cancelled_at": _("Date cancelled"),
    "total": _("Order total"),
    "current_total": _("Order total after items were removed"),
    "net_total": _("Net sales, read only for refunds"),
    "currency": _("Currency"),
    "placed_at": _("Date placed"),
    "paid_at": _("Date paid"),
    "updated_at": _("Date last changed"),
    "email": _("Email address"),
    "phone": _("Phone"),
    "postcode": _("Postcode"),
    "name": _("Customer's name"),
    "first_name": _("First name"),
    "last_name": _("Last name"),
    "address": _("Address"),
    "address_2": _("Address, second line"),
    "city": _("Town"),
    "country": _("Country"),
    "carrier": _("Carrier"),
    "tracking_number": _("Tracking number"),
    "tracking_url": _("Tracking link"),
    "shipped_at": _("Date shipped"),
    "expected_on": _("Date expected"),
    "delivered_at": _("Date delivered"),
    "delivery_date": _("Date delivered or, until then, expected"),
    "refunded_amount": _("Amount refunded"),
    "refunded_at": _("Date refunded"),
    "refund_status": _("Refund status"),
    "refunded": _("Refunded: an amount, a date, or yes or no"),
    "item_title": _("Item"),
    "item_quantity": _("Item's quantity"),
    "item_sku": _("Item's SKU"),
    "item_price": _("Item's unit price"),
    "item_ships": _("Item needs shipping"),
    "item_fulfilment": _("Item's shipping status"),
    "items": _("List of items"),
    "shipments": _("List of parcels"),
    "refunds": _("List of refunds"),
    "external_id": _("Id in the shop's system"),
}
# Where the preferred column is blank, the next is read: a billing postcode, say.
_WITH_FALLBACKS = frozenset({"email", "phone", "postcode", "name", "items", "carrier", "currency"})
_NEVER_ALL_BLANK = ("number", "status", "total", "placed_at")
_AMOUNTS = ("total", "item_price", "refunded_amount")
_BEFORE_CURRENCY = packs.words("orders.before_currency")
_NUMBERED_ITEM = re.compile(r"lineitem\d+|(?:product)?item\d+name")

Places = dict[str, list[int]]


@dataclass(frozen=True)
class Layout:
    titles: tuple[str, ...]
    format: str  # blank when the columns are only guessed
    places: Places  # each field's columns, best first

    @property
    def is_ours(self) -> bool:
        return self.format == "voiceapp"

    def field_at(self, place: int) -> str:
        return next((field for field, places in self.places.items() if place in places), "")

    def title_of(self, field: str) -> str:
        return self.titles[self.places[field][0]] if field in self.places else field


def lay_out(titles: Sequence[str], corrections: Mapping[str, str]) -> Layout:
    """`corrections` gives titles their fields. A blank field leaves that column out."""
    name = _format_of(titles)
    guessed = guess("columns", tuple(titles), name)
    told = {**hints(titles, "columns"), **corrections}
    corrected = {title_key(title): field for title, field in told.items()}
    chosen = {i: corrected[key] for i, t in enumerate(titles) if (key := title_key(t)) in corrected}
    places: Places = {}
    for field in FIELDS:
        theirs = [place for place, choice in chosen.items() if choice == field]
        ours = [place for place in guessed.get(field, []) if place not in chosen]
        if found := theirs + ours if field in _WITH_FALLBACKS else theirs or ours[:1]:
            places[field] = found
    return Layout(tuple(titles), name, places)


def by_content(
    titles: Sequence[str], samples: list[list[str]], corrections: Mapping[str, str]
) -> dict[str, str]:
    """The fields of titles such as "State", which is a status in one file and Texas in the next."""
    taken = {*lay_out(titles, corrections).places} - {"number"} | {*corrections.values()}
    found = {}
    fields = packs.read(settings.LANGUAGE_CODE, "orders.by_content")
    for field, (place, title) in product(fields, enumerate(titles)):
        rule = f"orders.by_content.{field}"
        if field not in taken and title_key(title) in map(title_key, packs.words(f"{rule}.titles")):
            cells = [row[place] for row in samples if any(row[place : place + 1])]
            fitting = filter(re.compile(packs.pattern(f"{rule}.values"), re.I).fullmatch, cells)
            if len(list(fitting)) * 2 > len(cells):
                found[title] = field
    return found | _unfilled(titles, samples)


def _unfilled(titles: Sequence[str], samples: list[list[str]]) -> dict[str, str]:
    """An empty column gives way to the next that could hold its field."""
    guessed = {} if _format_of(titles) else guess("columns", tuple(titles))
    empty: dict[str, str] = {}
    for field in _NEVER_ALL_BLANK:
        places = guessed.get(field, [])
        filled = (n for n, at in enumerate(places) if any(any(r[at : at + 1]) for r in samples))
        empty |= {titles[place]: "" for place in places[: next(filled, 0)]}
    return empty


def split_currency(title: str) -> tuple[str, str]:
    """A title such as "Total (EUR)" or "montant_eur" without its currency, and that currency."""
    *rest, last = title_words(title.replace("(", " ").replace("[", " ")) or [""]
    if rest and last != "all" and (code := currency(last)):
        return " ".join(word for word in rest if word not in _BEFORE_CURRENCY), code
    return title, currency(title.rstrip(")] ")[-1:]) or ""


@lru_cache(maxsize=1000)
def guess(section: str, titles: tuple[str, ...], format: str = "") -> Places:
    """Every column that each field could be read from, best first."""
    synonyms = _synonyms(section, format)
    matches, further = [], []
    for place, title in enumerate(titles):
        if nested.IN_LIST not in title and (found := _named_by(title, section, synonyms)):
            matches.append((found[1], place, found[0]))
        elif section == "columns" and not format and (deep := nested.field_of(title, synonyms)):
            further.append((deep[1], place, deep[0]))
    places: Places = {}
    for _rank, place, field in [*sorted(matches), *sorted(further)]:
        places.setdefault(field, []).append(place)
    if further and "postcode" in places:
        places["postcode"].sort(key=lambda place: not nested.is_of_delivery(titles[place]))
    if "number" not in places and format and "external_id" in places:
        places["number"] = places.pop("external_id")
    return places


def _named_by(title: str, section: str, synonyms: Synonyms) -> tuple[str, int] | None:
    if found := looked_up(title, synonyms):
        return found
    if section != "columns":
        return looked_up(nested.without_value_key(title), synonyms)
    if _NUMBERED_ITEM.fullmatch(run_together := title_keys(title)[1]):
        return "items", len(synonyms) + int(re.sub(r"\D", "", run_together))
    if (found := looked_up(split_currency(title)[0], synonyms)) and found[0] in _AMOUNTS:
        return found
    return looked_up(nested.without_container(title), synonyms)


@cache
def _synonyms(section: str, format: str) -> Synonyms:
    own = formats()[format].get("columns", {}) if format else {}
    known: Synonyms = {}
    for field, synonyms in (*own.items(), *ranked(section).items()):
        for synonym in spellings(synonyms):
            for key in title_keys(synonym):
                known.setdefault(key, (field, len(known)))
    return known


def hints(titles: Sequence[str], kind: str) -> dict[str, str]:
    """What the system with these titles means by some of its "columns" or "statuses"."""
    found = (formats()[name].get("hints", {}).get(kind) for name in _systems(titles))
    return next(filter(None, found), {})


def _format_of(titles: Sequence[str]) -> str:
    return next((name for name in _systems(titles) if "hints" not in formats()[name]), "")


def _systems(titles: Sequence[str]) -> Iterator[str]:
    present = {key for title in titles for key in title_keys(title)}
    for name, format in formats().items():
        is_marked = any(present.issuperset(map(title_key, mark)) for mark in format["marks"])
        if is_marked and present.isdisjoint(map(title_key, spellings(format.get("unless", [])))):
            yield name
