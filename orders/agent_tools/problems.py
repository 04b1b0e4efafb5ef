"""The draft of a problem, or of a request for an invoice, whichever tool the caller reached."""

from contextlib import suppress

from django.utils.translation import gettext as _

from orders import progress
from orders.access import lookup, without_number
from orders.agent_tools.drafts import Draft
from orders.agent_tools.query import Query, titles_of
from orders.models import Case, Order, Status
from orders.models.order import SENT, UNSENT
from orders.speech import descriptions, facts, refusals
from tools import spoken
from tools.registry import ToolError

Kind = Case.Kind


def problem(kind: Kind, query: Query) -> Draft:
    is_on_an_item = query.is_about("fault") or query.is_about("part_missing")
    is_undelivered = (
        kind == Kind.ITEM_PROBLEM and query.is_about("not_arrived") and not is_on_an_item
    )
    if query.lacks_number:
        return _without_number(Kind.DELIVERY_PROBLEM if is_undelivered else kind, query)
    if kind == Kind.ITEM_PROBLEM:
        order = query.order(SENT)
        if is_undelivered and len(titles_of(order)) == 1:
            return _whatever_is_awaited(query, order)
        if order.status == Status.RETURNED and not query.is_about("fault"):
            return _with_the_payment(query, order)
        has_some = progress.has_arrived(order) or descriptions.is_split(order)
        is_awaited = query.is_about("not_arrived") and not (has_some or query.is_about("fault"))
        return (_whatever_is_awaited if is_awaited else _with_an_item)(query, order)
    if kind == Kind.DELIVERY_PROBLEM:
        return _whatever_is_awaited(query, query.order((*UNSENT, *SENT)))
    order = query.order(Status.values)
    if kind == Kind.INVOICE:
        return _invoice(query, order)
    return _with_the_payment(query, order)


def _invoice(query: Query, order: Order) -> Draft:
    """An address in their words is masked, so the one that it should go to is kept apart."""
    found = spoken.find("email", query.said, query.context.language)
    emails = (each.value for each in found if each.value != order.email.lower())
    if email := next(emails, "") if query.is_about("forwarding") else "":
        wish = _("You would like an invoice for order %(number)s, sent to %(email)s.")
    else:
        wish = _("You would like an invoice for order %(number)s.")
    wish %= {"number": order.number, "email": email}
    return Draft(Kind.INVOICE, query, order, wish, contact=email)


def _whatever_is_awaited(query: Query, order: Order) -> Draft:
    """ "Nothing has come" may be said of a refund or a return label, as well as of a parcel."""
    is_ended = order.status in (Status.CANCELLED, Status.RETURNED, Status.REFUNDED)
    is_on_money = query.is_about("refund_progress") or (is_ended and query.is_about("money"))
    if is_on_money and (is_ended or progress.awaits_refund(order)):
        return _with_the_payment(query, order)
    if is_ended or (progress.has_arrived(order) and query.is_about("earlier_request")):
        wish = _("I can ask our team to look into order %(number)s.") % {"number": order.number}
        fact = descriptions.headline(order) if is_ended else ""
        return Draft(Kind.QUESTION, query, order, wish, preface=_sympathy(fact))
    choice = query.choice(order)
    is_on_an_item = choice.titles and not (choice.in_passing or query.is_about("the_delivery"))
    if progress.has_arrived(order) and is_on_an_item and not query.is_about("not_arrived"):
        return _with_an_item(query, order)
    return with_the_delivery(query, order)


def _with_the_payment(query: Query, order: Order) -> Draft:
    if query.is_about("refund_progress") or order.status in (Status.RETURNED, Status.REFUNDED):
        fact = facts.refund(order, to_owner=lookup.owns(query.context, order))
        wish = _("I can ask our team about the refund for order %(number)s.")
    else:
        fact, wish = "", _("I can report a payment problem with order %(number)s.")
    wish %= {"number": order.number}
    return Draft(Kind.PAYMENT, query, order, wish, preface=_sympathy(fact))


def with_the_delivery(query: Query, order: Order) -> Draft:
    has_arrived, choice = progress.has_arrived(order), query.choice(order)
    # In one parcel that is still to come, an item only says which order is meant.
    is_apart = descriptions.is_split(order) or (has_arrived and not choice.in_passing)
    titles = choice.titles if is_apart and not choice.is_everything else []
    if titles and len(titles) < order.lines.count():
        wish = _("I can report a problem with the delivery of %(items)s, from order %(number)s.")
    elif has_arrived and query.is_about("not_arrived"):
        wish = _("I can report that order %(number)s has not reached you.")
    elif has_arrived:
        wish = _("I can report a problem with the delivery of order %(number)s.")
    elif query.is_about("refund"):
        wish = _("I can ask our team to chase order %(number)s, or to refund it.")
    else:
        wish = _("I can ask our team to chase order %(number)s.")
    wish %= {"number": order.number, "items": descriptions.some_of(titles)}
    is_held = order.status == Status.ON_HOLD
    fact = descriptions.headline(order) if is_held else facts.when(order, titles)
    if has_arrived:
        fact = _("According to our records: %(fact)s") % {"fact": fact}
    is_on_its_way = descriptions.is_split(order) and not (
        has_arrived or progress.needs_chasing(order)
    )
    preface = _in_parcels(fact) if is_on_its_way else _sympathy(fact)
    return Draft(Kind.DELIVERY_PROBLEM, query, order, wish, titles, preface=preface)


def _with_an_item(query: Query, order: Order) -> Draft:
    titles = query.chosen(order).titles
    if titles:
        wish = _("I can report a problem with %(items)s, from order %(number)s.")
    else:
        wish = _("I can report a problem with an item from order %(number)s.")
    wish %= {"number": order.number, "items": descriptions.some_of(titles)}
    # What seems to be missing may only be in a later parcel.
    may_follow = descriptions.is_split(order) and not progress.has_arrived(order)
    if may_follow and not query.is_about("fault"):
        preface = _in_parcels(facts.when(order, titles))
    else:
        preface = _sympathy(facts.when(order, titles) if order.status in UNSENT else "")
    return Draft(Kind.ITEM_PROBLEM, query, order, wish, titles, preface=preface)


def _without_number(kind: Kind, query: Query) -> Draft:
    """The caller learns no more by it than `check_order` would tell for the same details."""
    if not (contact := query.given("email") or query.given("phone")):
        raise refusals.contact_needed()
    order = None
    if kind == Kind.DELIVERY_PROBLEM and without_number.is_allowed():
        if not query.given("postcode"):
            raise refusals.postcode_needed()
        details = {name: query.given(name) for name in ("email", "phone", "postcode")}
        with suppress(ToolError):
            order = without_number.latest_open(query.context, **details)
    if order:
        wish = _("I can ask our team to chase it, and to get back to you on %(contact)s.")
        found = _("I found your latest open order.")
        preface = f"{found} {facts.when(order, in_detail=False)}"
    else:
        wish = _("I can ask our team to find your order, and to get back to you on %(contact)s.")
        preface = "" if kind == Kind.INVOICE else _sympathy()
    wish %= {"contact": contact}
    return Draft(kind, query, order, wish, preface=preface, contact=contact, may_name_order=False)


def _in_parcels(fact: str) -> str:
    return " ".join([_("Your order is coming in separate parcels."), fact])


def _sympathy(fact: str = "") -> str:
    return " ".join([_("I'm sorry about that."), fact]).strip()
