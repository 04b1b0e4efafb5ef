"""The draft of a problem, or of a request for an invoice, whichever tool the caller reached."""

from contextlib import suppress

from django.utils.translation import gettext as _

from orders import progress
from orders.access import lookup, without_number
from orders.agent_tools.drafts import Draft
from orders.agent_tools.query import Query
from orders.models import Case, Order, Status
from orders.models.order import ON_THE_WAY, SENT, UNSENT
from orders.speech import descriptions, facts, refusals
from tools.registry import ToolError

Kind = Case.Kind


def problem(kind: Kind, query: Query) -> Draft:
    if query.lacks_number:
        return _without_number(kind, query)
    if kind == Kind.ITEM_PROBLEM:
        return _with_an_item(query, query.order(SENT))
    if kind == Kind.DELIVERY_PROBLEM:
        order = query.order((*UNSENT, *SENT))
        if query.is_about("refund_progress") and progress.awaits_refund(order):
            return _with_the_payment(query, order)
        return with_the_delivery(query, order)
    order = query.order(Status.values)
    if kind == Kind.INVOICE:
        wish = _("You would like an invoice for order %(number)s.")
        return Draft(kind, query, order, wish % {"number": order.number})
    return _with_the_payment(query, order)


def _with_the_payment(query: Query, order: Order) -> Draft:
    if query.is_about("refund_progress"):
        fact = facts.refund(order, to_owner=lookup.owns(query.context, order))
        wish = _("I can ask our team about the refund for order %(number)s.")
    else:
        fact, wish = "", _("I can report a payment problem with order %(number)s.")
    return Draft(Kind.PAYMENT, query, order, _with_sympathy(fact, wish % {"number": order.number}))


def with_the_delivery(query: Query, order: Order) -> Draft:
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
    if kind == Kind.DELIVERY_PROBLEM and without_number.is_allowed():
        if not query.given("postcode"):
            raise refusals.postcode_needed()
        details = {name: query.given(name) for name in ("email", "phone", "postcode")}
        with suppress(ToolError):
            order = without_number.latest_open(query.context, **details)
    wish = _("I can ask our team to find your order, and to get back to you on %(contact)s.")
    wish %= {"contact": contact}
    wish = wish if kind == Kind.INVOICE else _with_sympathy(wish)
    return Draft(kind, query, order, wish, contact=contact, may_name_order=False)


def _with_sympathy(*sentences: str) -> str:
    return " ".join(filter(None, [_("I'm sorry about that."), *sentences]))
