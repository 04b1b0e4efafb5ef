"""The demo shop's customers, orders and delivery options, dated from today."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from orders.models import Status
from orders.store.records import (
    ContentRecord,
    LineRecord,
    OrderRecord,
    RefundRecord,
    ShipmentRecord,
)
from tools.language import packs


class Buyer(NamedTuple):
    name: str
    address: str
    postcode: str
    phone: str  # From the ranges that each country keeps for fiction.

    @property
    def email(self) -> str:
        return f"{self.name.split()[0].lower()}@example.com"


class Story(NamedTuple):
    """What became of an order. Times are in days from today."""

    status: Status
    placed: int
    shipped: int | None = None
    due: int | None = None
    refunded: int | None = None


BUYERS = [
    Buyer("Priya Shah", "14 Sample Street, London", "SW1A 1AA", "+44 7700 900123"),
    Buyer("Camille Martin", "8 rue de l'Exemple, Paris", "75011", "+33 6 39 98 48 21"),
    Buyer("Jordan Lee", "250 Sample Avenue, Beverly Hills", "90210", "+1 310 555 0134"),
    Buyer("Oliver Grant", "3 Sample Lane, Manchester", "M1 1AE", "+44 7700 900456"),
    Buyer("Hugo Bernard", "21 quai de l'Exemple, Lyon", "69002", "+33 6 39 98 17 62"),
    Buyer("Maya Tremblay", "77 Sample Road, Ottawa", "K1A 0B1", "+1 613 555 0178"),
    Buyer("Sam Rivera", "9 Sample Place, New York", "10014", "+1 212 555 0192"),
    Buyer("Noor Visser", "5 Voorbeeldstraat, Amsterdam", "1012 AB", ""),
]
GOODS = {
    "Linen tablecloth": "48.00",
    "Ceramic teapot": "32.50",
    "Wool blanket": "79.00",
    "Oak chopping board": "24.90",
    "Desk lamp": "56.00",
    "Scented candle": "14.00",
    "Cast iron pan": "42.00",
}
CARRIERS = ["DHL", "UPS", "FedEx"]

NAME = "Demo shop"
KEY_TERMS = ["CMD"]  # Without the hint, a recogniser may write "C and D".
FIRST_NUMBER = 1001
# The first forty are history: most delivered, and the oldest past the return window.
SETBACKS = {
    7: Story(Status.CANCELLED, -73, -72, -69, refunded=-72),
    18: Story(Status.RETURNED, -51, -50, -47),
    29: Story(Status.REFUNDED, -29, -28, -25, refunded=-3),
    38: Story(Status.READY_TO_COLLECT, -11),
}
STORIES = [
    *(
        SETBACKS.get(n, Story(Status.DELIVERED, 2 * n - 87, 2 * n - 86, 2 * n - 83))
        for n in range(40)
    ),
    Story(Status.SHIPPED, -8, -7, -2),  # CMD-1041 is late.
    Story(Status.SHIPPED, -3, -1, 2),
    Story(Status.PROCESSING, -2, due=4),
    Story(Status.PARTLY_SHIPPED, -2, -1, 3),
    Story(Status.OUT_FOR_DELIVERY, -2, -1, 0),
    Story(Status.ON_HOLD, -1),
    Story(Status.PENDING, -1),
    Story(Status.PROCESSING, -1, due=5),
]


def _names(label: str) -> dict[str, object]:
    names = packs.by_language(f"labels.demo.{label}")
    return {"name": names.pop(settings.LANGUAGE_CODE), "name_by_language": names}


DELIVERY_OPTIONS = [
    {
        **_names("standard_delivery"),
        "min_days": 3,
        "max_days": 5,
        "weekdays": "012345",
        "from_time": time(8),
        "until_time": time(18),
    },
    {
        **_names("express_delivery"),
        "min_days": 1,
        "max_days": 1,
        "order_by": time(14),
    },
]


def orders() -> Iterator[OrderRecord]:
    for index, story in enumerate(STORIES):
        buyer, lines = BUYERS[index % len(BUYERS)], _lines(index)
        total = sum((Decimal(GOODS[line.title]) for line in lines), Decimal())
        yield OrderRecord(
            number=f"CMD-{FIRST_NUMBER + index}",
            status=story.status,
            total=total,
            currency="EUR",
            placed_at=_day(story.placed),
            expected_on=None if story.due is None else _day(story.due).date(),
            email=buyer.email,
            lines=lines,
            shipments=tuple(_parcels(index, story)),
            refunds=() if story.refunded is None else (RefundRecord(total, _day(story.refunded)),),
            **buyer._asdict(),
        )


def _lines(index: int) -> tuple[LineRecord, ...]:
    goods = list(GOODS.items())
    chosen = (goods[(index + 3 * step) % len(goods)] for step in range(1 + index % 2))
    return tuple(LineRecord(title, price=Decimal(price)) for title, price in chosen)


def _parcels(index: int, story: Story) -> Iterator[ShipmentRecord]:
    if story.shipped is None or story.due is None or story.status == Status.CANCELLED:
        return
    arrived = story.status in (Status.DELIVERED, Status.RETURNED, Status.REFUNDED)
    is_part = story.status == Status.PARTLY_SHIPPED
    packed = _lines(index)[:1] if is_part else _lines(index)
    yield ShipmentRecord(
        carrier=CARRIERS[index % len(CARRIERS)],
        tracking_number=f"DEMO{FIRST_NUMBER + index}",
        status=Status.DELIVERED if arrived else Status.SHIPPED if is_part else story.status,
        shipped_at=_day(story.shipped),
        expected_on=_day(story.due).date(),
        delivered_at=_day(story.due) if arrived else None,
        quantity=1 if is_part else None,
        contents=tuple(ContentRecord(line.title) for line in packed),
    )


def _day(from_today: int) -> datetime:
    morning = timezone.localtime().replace(hour=10, minute=0, second=0, microsecond=0)
    return morning + timedelta(from_today)
