"""The latest open order of an email address or phone number, given with its postcode.

It unlocks only the status and dates. The number stays untold, as it would complete a full proof.
"""

import re

from django.db.models import F

from orders.access.guess_limits import Guesses
from orders.access.lookup import heard
from orders.access.proofs import COMPARABLE, proofs_of
from orders.models import Order
from orders.models.order import ON_THE_WAY, UNSENT
from orders.rules import shops_with_orders
from orders.speech import refusals
from orders.store.database import locked
from tools.registry import ToolContext

# A phone number is compared by its end, which is the same with or without a country code.
PHONE_DIGITS = 8


def is_allowed() -> bool:
    return shops_with_orders().filter(finds_without_number=True).exists()


def latest_open(context: ToolContext, *, email: str, phone: str, postcode: str) -> Order | None:
    """None counts as a wrong proof, whether the details are wrong or no order is open."""
    code = COMPARABLE["postcode"](heard("postcode", postcode, context.language))
    email = COMPARABLE["email"](heard("email", email, context.language)) if email else ""
    phone = "" if email else _ending(heard("phone", phone, context.language))
    order = _find(email, phone, code) if code and (email or len(phone) == PHONE_DIGITS) else None
    with locked("proofs"):
        guesses = Guesses(context, f"contact {email or phone}")
        if guesses.are_spent():
            raise refusals.too_many_tries()
        if not order:
            guesses.add({"postcode": code})
    return order


def _find(email: str, phone: str, postcode: str) -> Order | None:
    orders = Order.objects.filter(shop__finds_without_number=True, status__in=UNSENT + ON_THE_WAY)
    if email:
        orders = orders.filter(customer__email=email)
    else:  # shops punctuate both in any way, so the database can only narrow them down
        orders = orders.filter(postcode__icontains=postcode[:2], phone__regex=r"\D*".join(phone))
    newest = F("placed_at").desc(nulls_last=True), "-pk"
    for order in orders.select_related("shop", "source").order_by(*newest):
        proofs = proofs_of(order, order.shop, order.source)
        is_theirs = "email" in proofs if email else proofs.get("phone_digits") == phone[-4:]
        if is_theirs and proofs.get("postcode") == postcode:
            return order
    return None


def _ending(phone: str) -> str:
    return re.sub(r"[^0-9]", "", phone)[-PHONE_DIGITS:]
