"""Tools that leave a problem, or a request for an invoice, with staff."""

from contextlib import suppress
from typing import Annotated, Literal, Unpack

from django.utils.translation import gettext as _

from orders import progress
from orders.access import lookup, without_number
from orders.agent_tools.drafts import Draft, case_tool
from orders.agent_tools.parameters import Items, WhichOrder, Words
from orders.agent_tools.query import Query
from orders.models import Case, Order, Status
from orders.models.order import ON_THE_WAY, SENT, UNSENT
from orders.speech import descriptions, facts, refusals
from tools.language import packs
from tools.registry import ToolContext, ToolError, parameter

Kind = Case.Kind
Problem = Annotated[
    Literal["delivery_problem", "item_problem", "payment"],
    parameter(
        "delivery_problem: a parcel is late, lost, or marked delivered but not received. "
        "item_problem: an item is damaged, faulty, wrong or missing. "
        "payment: a wrong charge, or a refund that has not come.",
        ask=packs.by_language("labels.questions.problem"),
    ),
]


@case_tool()
def report_problem(
    context: ToolContext,
    kind: Problem,
    words: Words = "",
    items: Items = "",
    **which: Unpack[WhichOrder],
) -> Draft:
    """Report a problem with a delivery, an item or a payment to the shop's team. This passes it on:
    never promise a refund, a replacement or a date.
    """
    return problem(Kind(kind), Query(context, which, words, items))


@case_tool()
def request_invoice(context: ToolContext, words: Words = "", **which: Unpack[WhichOrder]) -> Draft:
    """Ask the shop's team to send or correct an order's invoice. This passes a request on."""
    return problem(Kind.INVOICE, Query(context, which, words))


def problem(kind: Kind, query: Query) -> Draft:
    if query.lacks_number:
        return _without_number(kind, query)
    if kind == Kind.ITEM_PROBLEM:
        return _with_an_item(query, query.order(SENT))
    if kind == Kind.DELIVERY_PROBLEM:
        return _with_the_delivery(query, query.order((*UNSENT, *SENT)))
    order = query.order(Status.values)
    if kind == Kind.INVOICE:
        wish = _("You would like an invoice for order %(number)s.")
        return Draft(kind, query, order, wish % {"number": order.number})
    if query.is_about("refund_progress"):
        fact = facts.refund(order, to_owner=lookup.owns(query.context, order))
        wish = _("I can ask our team about the refund for order %(number)s.")
    else:
        fact, wish = "", _("I can report a payment problem with order %(number)s.")
    return Draft(kind, query, order, _with_sympathy(fact, wish % {"number": order.number}))


def _with_the_delivery(query: Query, order: Order) -> Draft:
    titles = query.choice(order).titles
    if query.is_about("not_arrived") and progress.has_arrived(order):
        wish = _("I can report that order %(number)s has not reached you.")
    elif order.status in UNSENT + ON_THE_WAY and not progress.has_arrived(order):
        wish = _("I can ask our team to chase order %(number)s.")
    else:
        wish = _("I can report a problem with the delivery of order %(number)s.")
    if titles and len(titles) < order.lines.count():
        wish = _("I can report a problem with the delivery of %(items)s, from order %(number)s.")
    wish %= {"number": order.number, "items": descriptions.some_of(titles)}
    fact = facts.when(order, titles)
    if progress.has_arrived(order):
        fact = _("According to our records: %(fact)s") % {"fact": fact}
    return Draft(Kind.DELIVERY_PROBLEM, query, order, _with_sympathy(fact, wish), titles)


def _with_an_item(query: Query, order: Order) -> Draft:
    titles = query.chosen(order).titles
    if titles:
        wish = _("I can report a problem with %(items)s, from order %(number)s.")
    else:
        wish = _("I can report a problem with an item from order %(number)s.")
    wish %= {"number": order.number, "items": descriptions.some_of(titles)}
    # What seems to be missing may only be in a later parcel.
    may_follow = descriptions.is_split(order) and not progress.has_arrived(order)
    is_explained = order.status in UNSENT or (may_follow and not query.is_about("fault"))
    fact = facts.when(order, titles) if is_explained else ""
    return Draft(Kind.ITEM_PROBLEM, query, order, _with_sympathy(fact, wish), titles)


def _without_number(kind: Kind, query: Query) -> Draft:
    """It reads the same whether or not an order is found, so the caller learns nothing by it."""
    if not (contact := query.given("email") or query.given("phone")):
        raise refusals.contact_needed()
    order = None
    if kind == Kind.DELIVERY_PROBLEM and query.given("postcode") and without_number.is_allowed():
        details = {name: query.given(name) for name in ("email", "phone", "postcode")}
        with suppress(ToolError):
            order = without_number.latest_open(query.context, **details)
    wish = _("I can ask our team to find your order, and to get back to you on %(contact)s.")
    wish %= {"contact": contact}
    wish = wish if kind == Kind.INVOICE else _with_sympathy(wish)
    return Draft(kind, query, order, wish, contact=contact, may_name_order=False)


def _with_sympathy(*sentences: str) -> str:
    return " ".join(filter(None, [_("I'm sorry about that."), *sentences]))
