"""News that has only some of an order's rows, as an export of what was shipped today does.

Its status is true of those items, and says nothing of the others.
"""

from dataclasses import replace

from orders.importing.synonyms import words
from orders.models import Status
from orders.models.order import SENT, TAKEN_OFF, UNSENT
from orders.store.records import LineRecord, OrderRecord, ShipmentRecord, holding

_NOT_ALL_SENT = (*UNSENT, Status.PARTLY_SHIPPED, Status.UNKNOWN)


def is_excerpt(ours: OrderRecord, news: OrderRecord) -> bool:
    """With another total, the items that it leaves out may have been removed."""
    is_same_total = None in (ours.total, news.total) or ours.total == news.total
    return is_same_total and leaves_out_items(ours, news)


def leaves_out_items(ours: OrderRecord, news: OrderRecord) -> bool:
    if not news.has_item_rows or ours.lines == news.lines:
        return False
    places = _places(ours, news)
    return bool(places) and any(
        line.quantity for place, line in enumerate(ours.lines) if place not in places
    )


def completed(ours: OrderRecord, news: OrderRecord) -> OrderRecord:
    """The news, as an account of the whole order."""
    if not is_excerpt(ours, news):
        return news
    is_taken_off = news.status in TAKEN_OFF and ours.status not in TAKEN_OFF
    told = {
        place: ours.lines[place]._replace(quantity=0 if is_taken_off else line.quantity)
        for place, line in zip(_places(ours, news), news.lines, strict=True)
    }
    lines = tuple(told.get(place, line) for place, line in enumerate(ours.lines))
    status, word, parcels = ours.status, ours.status_word, ours.shipments
    if news.status in SENT and ours.status in _NOT_ALL_SENT:
        status, word = Status.PARTLY_SHIPPED.value, ""
        parcels = _with_sent(ours, news, [line for line in told.values() if line.quantity])
    elif news.status in SENT and ours.status in SENT:
        parcels = _with_news(parcels, news.shipments)
    elif news.status in (*UNSENT, *SENT) and ours.status != Status.PARTLY_SHIPPED:
        status, word, parcels = news.status, news.status_word, news.shipments
    packed = sum(item.quantity for parcel in parcels for item in parcel.contents)
    if status == Status.PARTLY_SHIPPED and packed >= sum(line.quantity for line in lines):
        status, word = Status.SHIPPED.value, ""
    return replace(news, lines=lines, status=status, status_word=word, shipments=parcels)


def _places(ours: OrderRecord, news: OrderRecord) -> list[int]:
    """Where each of its lines is among ours. Empty if one is new, as the order was then edited."""
    places: list[int] = []
    for line in news.lines:
        free = (place for place in range(len(ours.lines)) if place not in places)
        place = max(free, key=lambda each: _likeness(ours.lines[each], line), default=None)
        if place is None or not _likeness(ours.lines[place], line):
            return []
        places.append(place)
    return places


def _likeness(one: LineRecord, other: LineRecord) -> int:
    """One source may add a variant to a title."""
    if one.sku and other.sku:
        return 2 * (one.sku == other.sku)
    short, long = sorted((set(words(one.title)), set(words(other.title))), key=len)
    return (short <= long) + (short == long) if short else 0


def _with_sent(
    ours: OrderRecord, news: OrderRecord, lines: list[LineRecord]
) -> tuple[ShipmentRecord, ...]:
    """Items that nothing tells apart from those sent before are counted with them."""
    if len(news.shipments) > 1 or any(parcel.contents for parcel in news.shipments):
        return _with_news(ours.shipments, news.shipments)
    new, titles = next(iter(news.shipments), ShipmentRecord()), {line.title for line in lines}
    parcels = list(ours.shipments)
    for place, old in enumerate(parcels):
        others = [item for item in old.contents if item.title not in titles]
        is_alike = (old.tracking_number, old.shipped_at) == (new.tracking_number, new.shipped_at)
        if is_alike or len(others) < len(old.contents):
            parcels[place] = holding(new, [*others, *lines])
            return tuple(parcels)
    return (*parcels, holding(new, lines))


def _with_news(
    ours: tuple[ShipmentRecord, ...], news: tuple[ShipmentRecord, ...]
) -> tuple[ShipmentRecord, ...]:
    """Only a tracking number says which of several parcels the news is of."""
    if len(ours) < 2 and not any(parcel.tracking_number for parcel in ours):
        return news
    tracked = {parcel.tracking_number: parcel for parcel in news if parcel.tracking_number}
    known = [tracked.pop(parcel.tracking_number, parcel) for parcel in ours]
    return (*known, *tracked.values())
