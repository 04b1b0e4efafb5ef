"""Proofs that an order is the caller's. Each is compared with its own kind only."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from orders import numbers
from orders.emails import mailbox
from orders.models import Order, Shop, Source
from orders.rules import shops_with_orders
from orders.store.records import OrderRecord
from tools.language import packs

_NO_POSTCODE = re.compile(r"0*|X+|9{5,}|\D*")
_WITH_COUNTRY_OR_TOWN = re.compile(r"(?:FR?|BE?|LU?|DE?|CH)?(\d{4,5})(?:\D{3,})?")
_EXTENSION = re.compile(rf"(?i)(?<=\d)\W*{packs.pattern('orders.extensions')}")


def _postcode(text: str) -> str:
    code = numbers.spelled(text)
    if found := _WITH_COUNTRY_OR_TOWN.fullmatch(code):  # "B-1000", "75011 Paris"
        code = found[1]
    if code.isdigit():
        # Few people know the end of a ZIP+4, and spreadsheets drop leading zeros.
        code = (code[:5] if len(code) == 9 else code).lstrip("0")
    return "" if _NO_POSTCODE.fullmatch(code) else code


def _phone_digits(text: str) -> str:
    digits = re.sub(r"\D", "", text)
    return digits[-4:] if len(digits) >= 4 else ""


def _total(text: str) -> str:
    with suppress(InvalidOperation):
        if (amount := Decimal(text)).is_finite() and 0 < amount < 10**12:
            return f"{amount:.3f}"
    return ""


# By the tools' parameter names. Each gives the form that is compared: blank for a placeholder.
COMPARABLE: dict[str, Callable[[str], str]] = {
    "postcode": _postcode,
    "phone_digits": _phone_digits,
    "email": mailbox,
    "total": _total,
}


def proofs_of(order: Order | OrderRecord, shop: Shop, source: Source | None) -> dict[str, str]:
    """What would prove this order."""
    phone = re.sub(r"\D", "", _EXTENSION.split(order.phone)[0])
    is_a_phone = len(phone) >= 7 and len(set(phone[-7:])) > 1
    proofs = {
        "postcode": shop.postcode_is_proof and _postcode(order.postcode),
        "phone_digits": shop.phone_is_proof and is_a_phone and phone[-4:],
        "email": shop.email_is_proof and mailbox(order.email),
    }
    if source and source.total_is_proof and not any(proofs.values()):
        proofs["total"] = _total(str(order.total))
    return {kind: value for kind, value in proofs.items() if isinstance(value, str) and value}


def enabled_proofs() -> list[str]:
    """The kinds that any shop with orders takes. What is asked must not depend on the order."""
    rows = shops_with_orders().values_list(
        "postcode_is_proof", "phone_is_proof", "email_is_proof", "sources__total_is_proof"
    )
    enabled = [any(column) for column in zip(*rows, strict=True)] or [True, True, True, False]
    return [kind for kind, is_on in zip(COMPARABLE, enabled, strict=True) if is_on]
