"""Finding orders by whatever a customer gives staff."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from django.db.models import Q, Value
from django.db.models.functions import Replace

from orders import numbers
from orders.importing.synonyms import words
from orders.models import Order, Shipment

_PHONE = re.compile(r"\+?(?:[ ().-]*\d){7,15}")
_PHONE_DIGITS = 9  # its end is the same with or without a country code
_LONGEST = 100


def matching(term: str) -> Any:
    """The ids. An email address is found by an index, and the rest by reading every order."""
    term = term[:_LONGEST].replace("\0", "")
    if "@" in term:
        return Order.objects.filter(customer__email=term.lower()).values("pk")
    code = term.replace(" ", "")
    found = Q(core=numbers.core(term)) | Q(bare_postcode__iexact=code)
    if _PHONE.fullmatch(term):
        digits = re.sub(r"\D", "", term)[-_PHONE_DIGITS:]
        found |= Q(phone__regex="[^0-9]*".join(digits))
    elif not re.search(r"\d", term) and (name := words(term)):
        found |= Q(*(Q(name__iregex=_with_any_accents(word)) for word in name))
    orders = Order.objects.alias(bare_postcode=Replace("postcode", Value(" "))).filter(found)
    parcels = Shipment.objects.filter(tracking_number__in={term, code, code.upper(), code.lower()})
    return orders.values("pk").union(parcels.order_by().values("order"))


def _with_any_accents(word: str) -> str:
    return "".join(f"[{letter}{_accented()[letter]}]" for letter in word)


@cache
def _accented() -> defaultdict[str, str]:
    """The Latin letters that each plain one stands for."""
    letters: defaultdict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, range(0xC0, 0x180))):
        letters[unicodedata.normalize("NFD", letter)[0].lower()] += letter
    return letters
