"""Whether two accounts that share an order number are of the same customer."""

import re
from datetime import timedelta
from typing import NamedTuple

from orders import numbers
from orders.emails import mailbox
from orders.importing.synonyms import words
from orders.store.records import OrderRecord
from tools.language import packs

_PHONE_DIGITS = 8  # its end is the same with or without a country code
_SAME_DAY = timedelta(hours=36)  # a bare date, against a time in another zone
_NO_NAME = re.compile(packs.pattern("orders.no_name"))


class Person(NamedTuple):
    email: str = ""
    phone: str = ""
    name: str = ""
    postcode: str = ""


def is_same(one: Person, other: Person) -> bool | None:
    """None if nothing can be compared. One detail that agrees makes the others corrections."""
    if one == other and mailbox(one.email):
        return True
    email, phone, name, postcode = _agreements(one, other)
    # Neighbours share a postcode, so it cannot outweigh a name.
    if name is None and postcode:
        return True
    verdicts = {email, phone, name} - {None}
    return any(verdicts) if verdicts else None


def is_another_customers(ours: OrderRecord, news: OrderRecord) -> bool:
    """People's details are corrected and items are swapped, but seldom most of them at once."""
    if ours.external_id and ours.external_id == news.external_id:
        return False  # the shop has given its order to someone else
    one, other = (Person(r.email, r.phone, r.name, r.postcode) for r in (ours, news))
    day = _is_same_day(ours, news)
    if one == other and day is not False:
        return False
    _email, _phone, name, _postcode = person = _agreements(one, other)
    purchase = (day, _share_an_item(ours, news))
    against = (*person, *purchase).count(False)
    if is_same(one, other) is False:
        return name is False or against > 1 or not all(purchase)
    if False not in purchase or (True in person and False not in person):
        return False
    return against > max((*person, *purchase).count(True), 1)


def phone_key(phone: str) -> str:
    """Blank for what is typed to get past a form, such as 0000000000."""
    digits = re.sub(r"\D", "", phone)[-_PHONE_DIGITS:]
    return "" if len(set(digits)) < 2 or digits in "01234567890" else digits


def _agreements(one: Person, other: Person) -> tuple[bool | None, ...]:
    return (
        _agree(mailbox(one.email), mailbox(other.email)),
        _agree(phone_key(one.phone), phone_key(other.phone)),
        _is_same_name(one.name, other.name),
        _agree(numbers.spelled(one.postcode), numbers.spelled(other.postcode)),
    )


def _is_same_day(one: OrderRecord, other: OrderRecord) -> bool | None:
    if not (one.placed_at and other.placed_at):
        return None
    return abs(one.placed_at - other.placed_at) < _SAME_DAY


def _share_an_item(one: OrderRecord, other: OrderRecord) -> bool | None:
    """One source may add a variant to a title."""
    if not (one.lines and other.lines):
        return None
    if {line.sku for line in one.lines} & {line.sku for line in other.lines} - {""}:
        return True
    ours, theirs = ([set(words(line.title)) for line in each.lines] for each in (one, other))
    return any(a <= b or b <= a for a in ours for b in theirs)


def _agree(one: str, other: str) -> bool | None:
    return one == other if one and other else None


def _is_same_name(one: str, other: str) -> bool | None:
    """In any order, and with words left out or cut to an initial: "A. Byron" is "BYRON Ada"."""
    short, long = sorted((words(one), words(other)), key=lambda name: len("".join(name)))
    if not short or any(_NO_NAME.fullmatch(" ".join(name)) for name in (short, long)):
        return None
    return set(short) <= {*long, *(word[0] for word in long)}
