"""Reading orders from JSON. An object's keys are flattened, and then read as a table's titles."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from django.utils.translation import gettext as _

from orders import numbers
from orders.importing import columns, refund_rows, woocommerce
from orders.importing.columns import Layout, guess
from orders.importing.drafts import Draft, Place, Refusal
from orders.importing.gathering import gather
from orders.importing.goods import with_only_goods
from orders.importing.joining import person_of
from orders.importing.nested import flattened, within_lists
from orders.importing.parts import listed, parcels_in
from orders.importing.rows import ITEM_FIELDS, RowReader
from orders.importing.values import text_of
from orders.store.identity import Person, is_same
from tools.language import packs

_OF_ORDERS = packs.listed("orders.wrappers")
_WRAPPERS = [*_OF_ORDERS, "data", "results", "payload", "fulfillment"]
_LEVELS = 4
# Shopify names the parcels of order #1001 "#1001.1" or "#1001-F1".
_PARCEL_NAME = re.compile(r"(.+)(?:\.|-F)\d+")


class Objects:
    def __init__(self, values: Iterable[Any]) -> None:
        self.notes: list[str] = []
        orders = (order for value in values for order in _unwrapped(value))
        first = list(islice(orders, 20))
        self.orders = chain(first, orders)
        flat = [_flat(each) for each in first if _is_an_order(each)]
        self.titles = list(dict.fromkeys(title for order in flat for title in order))
        self.samples = [[text_of(order.get(title)) for title in self.titles] for order in flat]

    def drafts(self, lay_out: Callable[[list[str]], Layout]) -> Iterator[Draft | Refusal]:
        layout = lay_out(self.titles)
        is_a_table = (
            not ITEM_FIELDS.keys().isdisjoint(layout.places) and "items" not in layout.places
        )
        drafts = self._drafts(lay_out, is_a_table)
        if is_a_table:
            drafts = gather(drafts, layout, self.notes)
        else:
            drafts = _one_customer_a_number(_refunds_last(drafts, layout))
        return (with_only_goods(draft, layout) for draft in drafts)

    def _drafts(
        self, lay_out: Callable[[list[str]], Layout], is_a_table: bool
    ) -> Iterator[Draft | Refusal]:
        @lru_cache(maxsize=100)
        def reader(titles: tuple[str, ...]) -> RowReader:
            return RowReader(lay_out(list(titles)))

        # Objects may leave keys out, so they are read by the first ones' keys and their own.
        usual = dict.fromkeys(self.titles, "")
        for place, order in enumerate(self.orders, 1):
            if _is_an_order(order):
                flat = usual | _flat(order)
                draft = reader(tuple(flat)).draft(place, list(flat.values()))
                draft.fingerprint = hash(repr(flat)) if is_a_table else 0
                if flat.get("fulfillment_status", "") is None:  # Shopify's word for nothing sent
                    draft.values.setdefault("fulfilment", "unfulfilled")
                if "meta_data" in order:
                    draft.values |= woocommerce.fulfilment_of(order)
                    draft.parcels += [] if draft.parcels else woocommerce.plugin_parcels(order)
                yield draft
            elif isinstance(order, dict):
                name = _PARCEL_NAME.fullmatch(text_of(order.get("name")))
                values = {"number": name[1]} if name else {}
                yield Draft(place, values, parcels=parcels_in(order), parcels_only=True)
            else:
                yield Refusal(Place("", place), _("it is not a JSON object"))


def _flat(order: dict[str, Any]) -> dict[str, Any]:
    """With the fields that some systems keep in a list, such as the address of a first delivery."""
    flat = flattened(order)
    if not (lists := _unread_lists(tuple(flat))):
        return flat
    inner = dict(within_lists({title: flat[title] for title in lists}))
    titles = tuple(inner)
    named = (titles[place] for places in guess("columns", titles).values() for place in places)
    return flat | {title: inner[title] for title in named}


@lru_cache(maxsize=100)
def _unread_lists(titles: tuple[str, ...]) -> list[str]:
    """The keys that may hold one: none in a format that we know."""
    layout = columns.lay_out(titles, {})
    return [] if layout.format else [t for at, t in enumerate(titles) if not layout.field_at(at)]


def _refunds_last(drafts: Iterable[Draft | Refusal], layout: Layout) -> Iterator[Draft | Refusal]:
    """An order with a negative total is a refund, and may be listed before the order it is of."""
    refunds = []
    for draft in drafts:
        if isinstance(draft, Draft) and not layout.is_ours and refund_rows.is_negative(draft):
            refunds.append(refund_rows.addition(draft))
        else:
            yield draft
    yield from refunds


def _one_customer_a_number(drafts: Iterable[Draft | Refusal]) -> Iterator[Draft | Refusal]:
    """A list may repeat an order, as a log of its changes does, but not for someone else."""
    people: dict[str, str] = {}  # joined, to take less memory. No text that was read has a tab
    for draft in drafts:
        if isinstance(draft, Draft) and (number := draft.values.get("number")):
            person = person_of(draft)
            first = people.setdefault(numbers.key(number), "\t".join(person))
            if is_same(Person(*first.split("\t")), person) is False:
                reason = _("its number, %(number)s, is also another customer’s")
                draft.faults = [Refusal(draft.place, reason % {"number": number[:70]})]
        yield draft


def _is_an_order(value: Any) -> bool:
    """As against a Shopify fulfilment, which is one parcel of an order."""
    return isinstance(value, dict) and not value.keys() >= {"order_id", "tracking_company", "name"}


def _unwrapped(value: Any, levels: int = _LEVELS) -> Iterator[Any]:
    for each in listed(value):
        if levels and isinstance(each, dict) and (inner := _contents(each)) is not None:
            yield from _unwrapped(inner, levels - 1)
        else:
            yield each


def _contents(envelope: dict[str, Any]) -> Any:
    """What an object wraps, or None if it is itself an order."""
    if "id" in envelope or "number" in envelope:
        return None
    for key in _WRAPPERS:
        if isinstance(envelope.get(key), dict | list):
            return None if _is_only_a_part(key, envelope) else envelope[key]
    if "number" in guess("columns", tuple(envelope)) or "name" in envelope:
        return None
    lists = [part for part in envelope.values() if isinstance(part, list)]
    deeper = [p for path, p in flattened(envelope).items() if path.split(".")[-1] in _OF_ORDERS]
    return lists[0] if len(lists) == 1 else next((p for p in deeper if isinstance(p, list)), None)


def _is_only_a_part(key: str, value: dict[str, Any]) -> bool:
    """Whether there is more of an order beside a key that may also wrap a whole one."""
    beside = flattened({name: part for name, part in value.items() if name != key})
    fields = guess("columns", tuple(path for path, part in beside.items() if text_of(part)))
    if key in _OF_ORDERS:
        is_alone = not isinstance(value[key], dict) or columns.lay_out([*value[key]], {}).format
        return not is_alone and not {"email", "postcode"}.isdisjoint(fields)
    return "number" in fields and (key == "fulfillment" or len(fields) > 1)
