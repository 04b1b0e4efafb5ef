"""Whether two accounts that share an order number are of the same customer."""

import re
from typing import NamedTuple

from orders import numbers
from orders.emails import mailbox
from orders.importing.synonyms import words

_PHONE_DIGITS = 8  # its end is the same with or without a country code


class Person(NamedTuple):
    email: str = ""
    phone: str = ""
    name: str = ""
    postcode: str = ""


def is_same(one: Person, other: Person) -> bool | None:
    """None if nothing can be compared. One detail that agrees makes the others corrections."""
    if one == other:
        return any(one) or None
    names = _is_same_name(one.name, other.name)
    verdicts = {
        names,
        _agree(mailbox(one.email), mailbox(other.email)),
        _agree(*(re.sub(r"\D", "", each.phone)[-_PHONE_DIGITS:] for each in (one, other))),
    } - {None}
    # Neighbours share a postcode, so it cannot outweigh a name.
    if names is None and _agree(numbers.spelled(one.postcode), numbers.spelled(other.postcode)):
        return True
    return any(verdicts) if verdicts else None


def _agree(one: str, other: str) -> bool | None:
    return one == other if one and other else None


def _is_same_name(one: str, other: str) -> bool | None:
    """In any order, and with words left out or cut to an initial: "A. Byron" is "BYRON Ada"."""
    short, long = sorted((words(one), words(other)), key=lambda name: len("".join(name)))
    if not short:
        return None
    return set(short) <= {*long, *(word[0] for word in long)}
