"""A made-up outdoor shop. Each call has a customer of its own, so no call affects another."""

import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from orders.store.records import (
    ContentRecord,
    LineRecord,
    OrderRecord,
    RefundRecord,
    ShipmentRecord,
)


class Product(NamedTuple):
    title: str
    word: str  # what a caller calls it, which is also in its title
    price: Decimal


class Story(NamedTuple):
    """What became of an order. Times are in days from today."""

    status: str
    placed: int
    shipped: int | None = None
    due: int | None = None
    parcel: str = "delivered"
    refunded: int | None = None
    split: bool = False  # what the caller asks about comes after the rest
    case: tuple[str, str] | None = None  # the kind and state of one from an earlier call


class Country(NamedTuple):
    currency: str
    carriers: list[str]
    postcodes: list[str]
    phone: str  # from the ranges kept for fiction
    street: str
    new_street: str
    new_town: str


STORIES = {
    "pending": Story("pending", -1),
    "preparing": Story("processing", -1, due=5),
    "held": Story("on_hold", -6),
    "stuck": Story("processing", -16, due=-9),
    "shipped": Story("shipped", -4, -2, 3, "shipped"),
    "out": Story("out_for_delivery", -4, -2, 0, "out_for_delivery"),
    "late": Story("shipped", -13, -11, -6, "shipped"),
    "failed": Story("shipped", -7, -5, -1, "failed"),
    "split": Story("shipped", -8, -6, 4, "shipped", split=True),
    "delivered": Story("delivered", -8, -6, -3),
    "old": Story("delivered", -130, -128, -125),
    "cancelled": Story("cancelled", -9),
    "returned": Story("returned", -32, -30, -27),
    "refunded": Story("refunded", -25, -23, -20, refunded=-4),
    "return_open": Story("delivered", -14, -12, -9, case=("return", "open")),
    "cancellation_declined": Story(
        "shipped", -4, -2, 3, "shipped", case=("cancellation", "declined")
    ),
}
GOODS = {
    "boots": ("Ridgeway Walking Boots", "Chaussures de randonnée Ridgeway", "chaussures", "119"),
    "jacket": ("Stormline Waterproof Jacket", "Veste imperméable Stormline", "veste", "145"),
    "tent": ("Two-Person Dome Tent", "Tente dôme deux places", "tente", "189"),
    "stove": ("Compact Gas Stove", "Réchaud à gaz compact", "réchaud", "38.50"),
    "flask": ("Steel Vacuum Flask 1L", "Gourde isotherme 1 L", "gourde", "24.50"),
    "socks": ("Merino Socks", "Chaussettes en mérinos", "chaussettes", "16"),
    "rucksack": ("Fell 35 Rucksack", "Sac à dos Fell 35", "sac", "84"),
    "torch": ("Rechargeable Head Torch", "Lampe frontale rechargeable", "lampe", "29.90"),
    "gloves": ("Thermal Gloves", "Gants thermiques", "gants", "22"),
    "fleece": ("Half-Zip Fleece, Green", "Polaire demi-zip verte", "polaire", "49"),
    "compass": ("Baseplate Compass", "Boussole plaquette", "boussole", "18"),
    "hammock": ("Travel Hammock", "Hamac de voyage", "hamac", "44"),
}
COUNTRIES = {
    "en": Country(
        "GBP",
        ["Evri", "Royal Mail", "DPD"],
        ["LS6 2QT", "BS3 4NA", "EH9 1JN", "CF24 3AA", "NR2 3RB"],
        "07700 900{0:03}",
        "6 Specimen Terrace",
        "27 Larch Close",
        "York YO10 4DP",
    ),
    "fr": Country(
        "EUR",
        ["Colissimo", "Chronopost", "GLS"],
        ["38000", "44100", "67200", "31400", "59800"],
        "06 39 98 4{0:03}",
        "6 allée du Modèle",
        "27 rue des Mélèzes",
        "35700 Rennes",
    ),
}
# Their lengths share no factor, so the first 110 customers all differ.
FIRST_NAMES = ["Ada", "Bruno", "Carys", "Dev", "Elise", "Farid", "Ines", "Joel", "Kira", "Luc"]
SURNAMES = ["Abel", "Blanc", "Costa", "Doyle", "Evans", "Faure", "Gill", "Ho", "Ito", "Kay", "Roy"]
RETURN_WINDOW_DAYS = 45


def product(key, language):
    english, french, french_word, price = GOODS[key]
    names = {"en": (english, key), "fr": (french, french_word)}
    return Product(*names[language], Decimal(price))


def faq(language):
    return Path(__file__).with_name(f"faq.{language}.md")


def faq_answers():
    lines = [line for code in COUNTRIES for line in faq(code).read_text("utf-8").splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def day(from_today):
    return datetime.now(UTC).replace(hour=0, minute=1) + timedelta(from_today)


def orders_of(customer, language, story, items, others):
    """A customer's order with these goods, and an old one with something else."""
    chance = random.Random(customer)
    spare = [key for key in GOODS if key not in [*items, *(others or [])]]
    chance.shuffle(spare)
    if others is None:
        others = spare[1 : 1 + chance.randint(1, 2)]
    number = 52000 + 137 * customer
    return (
        _order(number, customer, language, story, items, others),
        _order(number - 40000, customer, language, STORIES["old"], spare[:1], []),
    )


def _order(number, customer, language, story, items, others):
    country = COUNTRIES[language]
    first, last = FIRST_NAMES[customer % len(FIRST_NAMES)], SURNAMES[customer % len(SURNAMES)]
    goods = [product(key, language) for key in sorted([*items, *others])]
    total = sum(each.price for each in goods)

    def parcel(keys, status, due):
        return ShipmentRecord(
            carrier=country.carriers[customer % len(country.carriers)],
            tracking_number=f"TRK{7 * number + due}",
            status=status,
            shipped_at=day(story.shipped),
            expected_on=day(due).date(),
            delivered_at=day(due) if status == "delivered" else None,
            contents=tuple(ContentRecord(product(key, language).title) for key in keys),
        )

    parcels = []
    if story.split:
        parcels = [parcel(items, story.parcel, story.due), parcel(others, "delivered", -2)]
    elif story.shipped is not None:
        parcels = [parcel([*items, *others], story.parcel, story.due)]
    return OrderRecord(
        number=f"FH-{number}",
        status=story.status,
        total=total,
        currency=country.currency,
        placed_at=day(story.placed),
        expected_on=None if story.due is None else day(story.due).date(),
        name=f"{first} {last}",
        email=f"{first}.{last}@example.com".lower(),
        phone=country.phone.format(customer),
        address=country.street,
        postcode=country.postcodes[customer % len(country.postcodes)],
        lines=tuple(LineRecord(each.title, price=each.price) for each in goods),
        shipments=tuple(parcels),
        refunds=() if story.refunded is None else (RefundRecord(total, day(story.refunded)),),
    )
