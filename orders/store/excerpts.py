"""News that has only some of an order's rows or units, as an export of what was shipped today does.

Its status is true of those units, and says nothing of the others.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from orders.models import Status
from orders.models.order import PARCEL_STATES, SENT, TAKEN_OFF, UNSENT
from orders.store.lines import Pair, paired, taken_off, updated
from orders.store.records import ContentRecord, LineRecord, OrderRecord, ShipmentRecord, holding

Parcels = tuple[ShipmentRecord, ...]
_NOT_ALL_SENT = (*UNSENT, Status.PARTLY_SHIPPED, Status.UNKNOWN)


def is_excerpt(ours: OrderRecord, news: OrderRecord) -> bool:
    """With another total, what it leaves out may have been removed."""
    has_totals = None not in (ours.total, news.total)
    if has_totals and ours.total != news.total:
        return False
    if not has_totals and news.status in ("", *UNSENT):  # a lower quantity is then an edit
        return leaves_out_items(ours, news)
    pairs = _pairs(ours, news)
    return any(updated(line, row).quantity > (row.quantity if row else 0) for line, row in pairs)


def leaves_out_items(ours: OrderRecord, news: OrderRecord) -> bool:
    return any(line.quantity and not row for line, row in _pairs(ours, news))


def undoes_a_refund(ours: OrderRecord, news: OrderRecord) -> bool:
    pairs = _pairs(ours, news)
    return any(line.is_refunded and not updated(line, row).is_refunded for line, row in pairs)


def completed(ours: OrderRecord, news: OrderRecord) -> OrderRecord:
    """The news, as an account of the whole order."""
    if not is_excerpt(ours, news):
        return _with_what_is_off(ours, news)
    pairs = _pairs(ours, news)
    lines = tuple(updated(line, row) for line, row in pairs)
    told = [ContentRecord(line.title, row.quantity) for line, row in pairs if row and row.quantity]
    status, word, parcels = ours.status, ours.status_word, ours.shipments
    if news.status in SENT and ours.status in _NOT_ALL_SENT:
        status, word = Status.PARTLY_SHIPPED.value, ""
        parcels = _with_sent(ours, news, told)
    elif news.status in SENT and ours.status in SENT:
        is_known_by_contents = not _tracked(news.shipments) and _packed(parcels)
        parcels = _with_sent(ours, news, told) if is_known_by_contents else _with_news(ours, news)
    elif news.status in (*UNSENT, *SENT) and ours.status != Status.PARTLY_SHIPPED:
        status, word, parcels = news.status, news.status_word, news.shipments
    if status == Status.PARTLY_SHIPPED and _packed(parcels).total() >= _counted(lines).total():
        status, word = Status.SHIPPED.value, ""
    return replace(news, lines=lines, status=status, status_word=word, shipments=parcels)


def _pairs(ours: OrderRecord, news: OrderRecord) -> list[Pair]:
    if not news.has_item_rows or ours.lines == news.lines:
        return []
    if news.status in TAKEN_OFF and ours.status not in (news.status, Status.REFUNDED):
        return paired(ours.lines, (taken_off(row, news.status) for row in news.lines))
    return paired(ours.lines, news.lines)


def _with_what_is_off(ours: OrderRecord, news: OrderRecord) -> OrderRecord:
    """Rows for all that is still on an order do not undo what was taken off it."""
    if all(line.quantity and not line.taken_off for line in ours.lines) or not _pairs(ours, news):
        return news
    lines = []
    for line, row in paired(ours.lines, news.lines):
        if row:
            lines.append(updated(line, row) if row.quantity == line.quantity else row)
        elif not line.quantity:
            lines.append(line)
    return replace(news, lines=tuple(lines))


def _with_sent(ours: OrderRecord, news: OrderRecord, items: list[ContentRecord]) -> Parcels:
    """The items are in a parcel that we know, or a further one, or one that corrects another."""
    if len(news.shipments) > 1 or any(parcel.contents for parcel in news.shipments):
        return _with_news(ours, news)
    new = _in_state(next(iter(news.shipments), ShipmentRecord()), news.status)
    parcels, sent = list(ours.shipments), _counted(items)
    holders = [p for p in parcels if sent.keys() & _packed([p]).keys()]
    known = [p for p in parcels if _is_alike(p, new, has_items=p in holders)]
    has_room = sent <= _counted(ours.lines) - _packed(parcels)
    if not (candidates := known or ([] if has_room else holders)):
        return (*parcels, holding(new, items))
    old = candidates[0]
    others = [item for item in old.contents if item.title not in sent]
    new = new._replace(tracking_number=new.tracking_number or old.tracking_number)
    parcels[parcels.index(old)] = holding(new, [*others, *items])
    return tuple(parcels)


def _is_alike(old: ShipmentRecord, new: ShipmentRecord, *, has_items: bool) -> bool:
    """Whether nothing tells them apart."""
    if old.tracking_number and new.tracking_number:
        return old.tracking_number == new.tracking_number
    if has_items:
        return old.shipped_at == new.shipped_at or not (old.shipped_at and new.shipped_at)
    return (old.tracking_number, old.shipped_at) == (new.tracking_number, new.shipped_at)


def _with_news(ours: OrderRecord, news: OrderRecord) -> Parcels:
    """Only a tracking number says which of several parcels the news is of."""
    if len(ours.shipments) < 2 and not _tracked(ours.shipments):
        return news.shipments
    tracked = {p.tracking_number: _in_state(p, news.status) for p in _tracked(news.shipments)}
    known = [tracked.pop(parcel.tracking_number, parcel) for parcel in ours.shipments]
    return (*known, *tracked.values())


def _in_state(parcel: ShipmentRecord, status: str) -> ShipmentRecord:
    return parcel._replace(status=parcel.status or PARCEL_STATES.get(status, ""))


def _tracked(parcels: Parcels) -> list[ShipmentRecord]:
    return [parcel for parcel in parcels if parcel.tracking_number]


def _packed(parcels: Iterable[ShipmentRecord]) -> Counter[str]:
    return _counted(item for parcel in parcels for item in parcel.contents)


def _counted(items: Iterable[LineRecord | ContentRecord]) -> Counter[str]:
    return sum((Counter({item.title: item.quantity}) for item in items), Counter())
