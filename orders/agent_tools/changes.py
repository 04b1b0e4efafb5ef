"""Tools that ask the shop to change an order. They file a request, and never say it is done."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.access import lookup
from orders.agent_tools.parameters import (
    Email,
    NewAddress,
    OrderNumber,
    PhoneDigits,
    Postcode,
    Reason,
    Total,
)
from orders.cases.filing import already_filed, file_case
from orders.models import Case, Order, Status
from orders.models.order import ON_THE_WAY, UNSENT
from orders.speech import descriptions, refusals
from orders.speech.dates import local_day
from tools.masking import mask
from tools.registry import Json, ToolContext, ToolError, tool

Kind = Case.Kind

# With an unknown status we cannot say no, so staff decide.
_POSSIBLE = {
    Kind.CANCELLATION: (*UNSENT, Status.UNKNOWN),
    Kind.ADDRESS_CHANGE: (*UNSENT, Status.UNKNOWN),
    Kind.RETURN: (*ON_THE_WAY, Status.DELIVERED, Status.UNKNOWN),
}
# Many shops never learn when a parcel arrived. We then allow it this long, generously.
_SINCE_SHIPPED = timedelta(days=7)
_SINCE_PLACED = timedelta(days=30)


def _read_back(kind: Kind) -> Callable[..., str]:
    def question(context: ToolContext, **arguments: str) -> str:
        order, detail = _checked(kind, context, **arguments)
        if already_filed(order, kind, detail, lookup.owns(context, order)):
            message = _(
                "That request for order %(number)s has already been passed on. "
                "To add to it, you can ask for a person."
            )
            raise ToolError(message % {"number": order.number}, code="already_requested")
        texts = {
            Kind.CANCELLATION: _("You would like to cancel order %(number)s."),
            Kind.ADDRESS_CHANGE: _("You would like order %(number)s sent to %(detail)s."),
            Kind.RETURN: _("You would like a return or refund for order %(number)s."),
        }
        wish = texts[kind] % {"number": order.number, "detail": detail}
        return " ".join([wish, _("Shall I pass that request on?")])

    return question


@tool(read_back=_read_back(Kind.CANCELLATION))
def request_cancellation(
    context: ToolContext,
    order_number: OrderNumber = "",
    postcode: Postcode = "",
    phone_digits: PhoneDigits = "",
    email: Email = "",
    total: Total = "",
) -> Json:
    """Ask the shop to cancel an order that has not been shipped. This passes a request on: never
    say that the order is cancelled.
    """
    return _file(Kind.CANCELLATION, **locals())


@tool(read_back=_read_back(Kind.ADDRESS_CHANGE))
def request_address_change(
    context: ToolContext,
    order_number: OrderNumber = "",
    new_address: NewAddress = "",
    postcode: Postcode = "",
    phone_digits: PhoneDigits = "",
    email: Email = "",
    total: Total = "",
) -> Json:
    """Ask the shop to send an order that has not been shipped to another address. This passes a
    request on: never say that the address is changed. As a proof, `postcode` is the old one.
    """
    return _file(Kind.ADDRESS_CHANGE, **locals())


@tool(read_back=_read_back(Kind.RETURN))
def request_return(
    context: ToolContext,
    order_number: OrderNumber = "",
    reason: Reason = "",
    postcode: Postcode = "",
    phone_digits: PhoneDigits = "",
    email: Email = "",
    total: Total = "",
) -> Json:
    """Ask the shop to take back all or part of an order. This passes a request on: never say that
    the return is accepted or refunded.
    """
    return _file(Kind.RETURN, **locals())


def _file(kind: Kind, context: ToolContext, **arguments: str) -> Json:
    order, detail = _checked(kind, context, **arguments)
    request = file_case(
        kind,
        order=order,
        detail=detail,
        identity_confirmed=lookup.owns(context, order),
        call_id=context.call_id,
        run_id=context.run_id,
    )
    summary = _(
        "I have passed on your request for order %(number)s. Our team still has to confirm it."
    )
    return {
        "summary": summary % {"number": order.number},
        "status": "passed_on",
        "request": request.kind,
        "order_number": order.number,
    }


def _checked(
    kind: Kind,
    context: ToolContext,
    order_number: str = "",
    new_address: str = "",
    reason: str = "",
    **proofs: str,
) -> tuple[Order, str]:
    """The order and the request's detail, if the caller may ask this and the order allows it."""
    if order_number.strip():
        order = lookup.find_order(context, order_number, proofs)
    else:
        order = _only_order(context, kind)
    if obstacle := _obstacle(order, kind):
        raise refusals.for_a_person(obstacle, "not_possible")
    # A reason may be the caller's whole sentence, proof included.
    detail = new_address or mask(reason, context.language, list(filter(None, proofs.values())))
    detail = " ".join(detail.replace("\0", "").split()).rstrip(".")
    # "My office" is no address, and nor is a postcode alone.
    if kind == Kind.ADDRESS_CHANGE and len(detail.split()) < 3:
        message = _("What is the new address, with its town and postcode?")
        raise ToolError(message, code="needs_address", ask=["new_address"])
    return order, detail


def _only_order(context: ToolContext, kind: Kind) -> Order:
    """Never the latest of several: a look-up between read-back and yes could swap the order."""
    orders = lookup.discussed(context)
    if not orders:
        theirs = lookup.orders_of_call(context.call_id, context.email)
        few = refusals.MOST_OFFERED
        orders = list(theirs.filter(status__in=_POSSIBLE[kind])[:few] or theirs[:1])
    if not orders:
        raise refusals.number_needed()
    if len(orders) > 1:
        raise refusals.which_order(orders)
    lookup.remember(context, orders)
    return orders[0]


def _obstacle(order: Order, kind: Kind) -> str:
    if order.status not in _POSSIBLE[kind]:
        consequences = {
            Kind.CANCELLATION: _("So I can't ask for it to be cancelled."),
            Kind.ADDRESS_CHANGE: _("So I can't ask for its address to be changed."),
            Kind.RETURN: _("So I can't ask for a return."),
        }
        return f"{descriptions.headline(order)} {consequences[kind]}"
    return _closed_window(order) if kind == Kind.RETURN else ""


def _closed_window(order: Order) -> str:
    days, arrived_at = order.shop.return_window_days, _arrival(order)
    if not days:
        return _("I can't take return requests.")
    if not arrived_at or timezone.localdate() <= local_day(arrived_at) + timedelta(days):
        return ""
    closed = _("Order %(number)s is past our return window of %(days)d days.")
    return closed % {"number": order.number, "days": days}


def _arrival(order: Order) -> datetime | None:
    """When the last parcel arrived. With nothing to go by, the window is for staff to judge."""
    if order.status not in (Status.SHIPPED, Status.DELIVERED):
        return None
    known = [
        parcel.delivered_at or (parcel.shipped_at and parcel.shipped_at + _SINCE_SHIPPED)
        for parcel in descriptions.parcels_of(order)
    ]
    return max(filter(None, known), default=order.placed_at and order.placed_at + _SINCE_PLACED)
