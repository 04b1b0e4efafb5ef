"""Tools that tell a caller about their orders."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders import numbers
from orders.access import lookup
from orders.agent_tools.parameters import Email, OrderNumber, PhoneDigits, Postcode, Total
from orders.models import Order
from orders.models.order import ON_THE_WAY, UNSENT
from orders.speech import descriptions, refusals
from tools.registry import Json, ToolContext, ToolError, tool


@tool
def check_order(
    context: ToolContext,
    order_number: OrderNumber = "",
    postcode: Postcode = "",
    phone_digits: PhoneDigits = "",
    email: Email = "",
    total: Total = "",
) -> Json:
    """Tell the caller where an order is: its status, dates, carrier and items. Call it at once
    with whatever the caller has given: it says if it needs the number or a proof.
    """
    before = after = said = ""
    if order_number.strip():
        proofs = {
            "postcode": postcode,
            "phone_digits": phone_digits,
            "email": email,
            "total": total,
        }
        order = lookup.find_order(context, order_number, proofs, or_closest=True)
        said = lookup.heard("order-number", order_number, context.language)
        if not numbers.fits(said, order.number) and order_number != refusals.with_shop(order):
            before = _("I heard %(said)s, and the closest I have is %(number)s.")
            before %= {"said": said, "number": order.number}
    else:
        order, after = _likeliest(context)
    answer = descriptions.describe(
        order, to_owner=lookup.owns(context, order), call_id=context.call_id
    )
    answer["summary"] = f"{before} {answer['summary']} {after}".strip()
    return answer | {"heard": said} if before else answer


@tool(role="lists_orders")
def list_orders(context: ToolContext) -> Json:
    """List the caller's latest orders, with the status of each."""
    theirs = lookup.orders_of_call(context.call_id, context.email)
    latest = list(theirs[: descriptions.MOST_TOLD])
    if not latest:
        raise _nothing_to_list(context)
    count = theirs.count()
    if not context.email:
        opening = _("As you are not signed in, I can only list the orders that we have checked.")
    elif count > len(latest):
        opening = _("You have %(count)d orders. Here are the latest.")
    else:
        opening = ngettext("You have %(count)d order.", "You have %(count)d orders.", count)
    sentences = [opening % {"count": count}, *map(descriptions.headline, latest)]
    return {
        "summary": " ".join([*sentences, descriptions.staleness(latest)]).strip(),
        "orders": [descriptions.brief(order) for order in latest],
        "orders_total": count,
    }


def _likeliest(context: ToolContext) -> tuple[Order, str]:
    """The order meant by "my order", and a sentence on any others that it might have been."""
    if discussed := lookup.discussed(context):
        return discussed[0], ""
    theirs = lookup.orders_of_call(context.call_id, context.email)
    in_progress = list(theirs.filter(status__in=UNSENT + ON_THE_WAY)[:2])
    order = in_progress[0] if in_progress else theirs.first()
    if not order:
        raise refusals.number_needed()
    lookup.remember(context, [order])
    others = _("That is your latest order in progress. For another, give me its number.")
    return order, others if len(in_progress) > 1 else ""


def _nothing_to_list(context: ToolContext) -> ToolError:
    if context.email:
        code, reason = "no_orders", _("I can't see any orders on your account.")
    else:
        code = "needs_sign_in"
        reason = _("I can only list orders for customers who are signed in on our website.")
    offer = _("Shall I look one up by its number?")
    return ToolError(f"{reason} {offer}", code=code, offer="check_order")
