"""Rows with a negative amount or quantity, which is how a ledger lists refunds."""

import re

from orders.importing.drafts import Draft, Texts
from orders.importing.goods import is_charge
from orders.importing.synonyms import status_key, status_words
from orders.models import Status
from tools.language import packs

_NEGATIVE = re.compile(r"(?:\D*[-−]|\().*[1-9]|(?=.*[1-9]).*\d[-−]$")
_MARK = packs.pattern("orders.refund_marks")
_SUFFIXED = re.compile(rf"(?i)(.*\d)[-_ ./]?{_MARK}[-_ ./]?\d{{0,2}}")
_PREFIXED = re.compile(rf"(?i){_MARK}[-_ ./]?(.+)")


def is_negative(row: Draft) -> bool:
    return bool(_amount(row) or (row.items and _takes_back(row)))


def without_suffix(number: str) -> str:
    """The order that the refund "504-R-1" is of."""
    return found[1] if (found := _SUFFIXED.fullmatch(number)) else number


def without_prefix(number: str) -> str:
    """The order that "R-504" may be of, unless credit notes have a series of their own."""
    return found[1] if (found := _PREFIXED.fullmatch(number)) else number


def is_refund(row: Draft, sales: list[Draft]) -> bool:
    """For a negative row. A discount is one too, but is another line on the day of the sale."""
    if not (row.items and sales):
        return True
    if row.values.get("placed_at") not in {None, *(sale.values.get("placed_at") for sale in sales)}:
        return True
    sold = {item.get("title") for sale in sales for item in sale.items}
    return not is_charge(item := row.items[0]) and (_takes_back(row) or item.get("title") in sold)


def refunds_of(row: Draft, order: Draft | None = None) -> list[Texts]:
    if row.refunds:
        return row.refunds
    item = row.items[0] if row.items else {}
    refund = {
        "refunded_amount": _amount(row) or item.get("price"),
        "quantity": None if _amount(row) else item.get("quantity"),
        "refunded_at": row.values.get("placed_at"),
        "currency": row.values.get("currency"),
    }
    # Most ledgers repeat the order's status, which says nothing of the refund.
    word = row.values.get("status", "")
    is_unpaid = status_words("order").get(status_key(word)) in (Status.PENDING, Status.CANCELLED)
    if is_unpaid and not (order and order.values.get("status") == word):
        refund["refund_status"] = word
    return [{name: text for name, text in refund.items() if text}]


def addition(*rows: Draft) -> Draft:
    """Refunds on their own, to be added to an order that is stored."""
    first = rows[0]
    number = without_suffix(first.values.get("number", ""))
    refunds = [refund for row in rows for refund in refunds_of(row)]
    return Draft(
        first.line, {"number": number}, refunds=refunds, parcels_only=True, sheet=first.sheet
    )


def _amount(row: Draft) -> str:
    text = row.values.get("total") or row.values.get("net_total")
    return text if text and _NEGATIVE.match(text[:100]) else ""


def _takes_back(row: Draft) -> bool:
    return all(_NEGATIVE.match(item.get("quantity", "")[:100]) for item in row.items)
