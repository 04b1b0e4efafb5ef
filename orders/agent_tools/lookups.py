"""Tools that tell a caller about their orders."""

from typing import Unpack

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders import numbers, progress
from orders.access import lookup, without_number
from orders.agent_tools.freshness import fresh
from orders.agent_tools.parameters import WhichOrder, Words
from orders.agent_tools.query import Query
from orders.models import Case, Order, Shipment, Status, TrackingService
from orders.models.order import ON_THE_WAY, UNSENT
from orders.speech import case_news, descriptions, facts, policies, refusals
from tools.registry import Json, ToolContext, ToolError, tool

IN_PROGRESS = UNSENT + ON_THE_WAY


@tool
def check_order(context: ToolContext, words: Words = "", **which: Unpack[WhichOrder]) -> Json:
    """Tell the caller where an order is, with facts for follow-up questions: its carrier, dates,
    total, items, refunds and earlier requests. Call it at once with whatever the caller has given:
    it says if it needs the number or a proof, and can find an order by an item.
    """
    query = Query(context, which, words)
    if query.lacks_number:
        return _without_number(query)
    told_before = lookup.discussed(context)
    before = after = said = ""
    if query.number:
        order = query.numbered_order(or_closest=True)
        said = lookup.heard("order-number", query.number, context.language)
        is_exact = numbers.fits(said, order.number) or query.number == refusals.with_shop(order)
        if not is_exact and order not in query.own_orders_with_item():
            before = _("I heard %(said)s, and the closest I have is %(number)s.")
            before %= {"said": said, "number": order.number}
    else:
        order, after = _likeliest(query, told_before)
    lookup.remember(context, [order])
    unlisted = query.unlisted_in(order := fresh(order))
    answer = _answer(query, order, asks_again=order in told_before and not unlisted)
    answer["summary"] = f"{before} {answer['summary']} {after}".strip()
    if after and query.is_about("tracking"):  # a fact is said alone, and this one needs its order
        opening = _("I have order %(number)s.") % {"number": order.number}
        answer["facts"]["tracking"] = f"{opening} {answer['facts']['tracking']} {after}"
    if unlisted:
        answer["summary"] = f"{_cannot_see(unlisted, query, order)} {answer['summary']}"
        del answer["facts"]  # said alone, one would pass for a fact about that product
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


def _likeliest(query: Query, discussed: list[Order]) -> tuple[Order, str]:
    """The order meant by "my order", and a sentence on any others that it might have been."""
    if having := query.own_orders_meant() or query.with_item(discussed):
        having.sort(key=lambda order: (order not in discussed, order.status not in IN_PROGRESS))
        others = _("You have another order with that item. For that one, give me its number.")
        return having[0], others if len(query.with_item(having)) > 1 else ""
    theirs = lookup.orders_of_call(query.context.call_id, query.context.email)
    is_same = discussed and descriptions.is_split(discussed[0]) and query.is_about("other_parcel")
    if discussed and query.is_about("another_order") and not is_same:
        theirs = theirs.exclude(pk=discussed[0].pk)
    elif discussed:
        return discussed[0], ""
    if query.is_about("tracking") and (tracked := _with_tracking(theirs)):
        others = _("Another of your orders has tracking too. For that one, give me its number.")
        return tracked[0], others if tracked[1:] else ""
    in_progress = list(theirs.filter(status__in=IN_PROGRESS)[:2])
    order = in_progress[0] if in_progress else theirs.first()
    if not order:
        raise refusals.number_needed()
    others = _("That is your latest order in progress. For another, give me its number.")
    return order, others if len(in_progress) > 1 else ""


def _cannot_see(name: str, query: Query, order: Order) -> str:
    if lookup.owns(query.context, order) and not query.own_orders_with_item():
        notice = _("I couldn't match “%(name)s” to an item's name in your recent orders.")
        return notice % {"name": name}
    notice = _("I couldn't match “%(name)s” to an item's name in order %(number)s.")
    return notice % {"name": name, "number": order.number}


def _with_tracking(orders: QuerySet[Order]) -> list[Order]:
    """The latest two that are on their way, or else that are not."""
    tracked = orders.filter(shipments__tracking_number__gt="").distinct()
    return list(tracked.filter(status__in=IN_PROGRESS)[:2] or tracked[:2])


def _answer(query: Query, order: Order, *, asks_again: bool) -> Json:
    to_owner = lookup.owns(query.context, order)
    cases = list(lookup.cases_told(query.context, order))
    choice = query.choice(order)
    latest = _case_about([c for c in cases if query.names(c)] or cases, choice.mentioned)
    told = facts.of(order, to_owner=to_owner, case=latest, titles=choice.titles)
    _fit_to_the_question(told, query, order, latest, asks_again=asks_again)
    is_news = latest and (
        not latest.closed_at or timezone.now() - latest.closed_at < lookup.NEWS_FOR
    )
    opening, kind, question = _next_step(query, order, told, asks_again=asks_again)
    if (choice.mentioned or choice.is_part) and not opening and descriptions.is_split(order):
        opening = f"{descriptions.headline(order)} {told['when']}"
    answered = lookup.outcomes_told(query.context, order).first()
    news = told["case"] if is_news else ""
    if latest and news not in opening and _is_anothers(latest, query):
        news = _("From an earlier call: %(news)s") % {"news": news}
    if answered:
        lookup.note_told(query.context, answered)
    if answered and answered != latest:
        news = told["case"] = f"{case_news.outcome(answered)} {news}".strip()
    matter = kind or ("" if opening else "delivery_problem")
    if answered and answered.is_about(matter) and (query.is_about("news") or not asks_again):
        kind = ""  # staff have just said what became of that
        if query.is_about("news") and progress.has_arrived(order):
            opening = _("I have order %(number)s.") % {"number": order.number}
    answer = descriptions.describe(
        order, to_owner=to_owner, news="" if news in opening else news, opening=opening
    )
    answer["facts"] = told
    if not opening and not (kind and asks_again) and _can_be_tracked(order):
        # It offers to chase the parcel in its turn, if the carrier's news calls for that.
        question = _("Shall I ask the carrier where it was last scanned?")
        return answer | _offer("track_parcel", question, query, order_number=order.number)
    waiting = [case for case in cases if case.state == Case.State.OPEN]
    if not kind or any(c.is_about(kind) or c.call_id == query.context.call_id for c in waiting):
        return answer
    arguments = {"kind": kind, "order_number": order.number}
    return answer | _offer("report_problem", question, query, **arguments)


def _fit_to_the_question(
    told: dict[str, str], query: Query, order: Order, case: Case | None, *, asks_again: bool
) -> None:
    """Some questions mean more than the fact that they seem to ask for."""
    is_refunded = order.refunds.exists()
    may_mean_it = is_refunded and (asks_again or query.is_about("refund"))
    if may_mean_it and lookup.owns(query.context, order):
        told["total"] += f" {facts.refund(order, to_owner=True)}"  # "How much was it?" is of either
    if is_refunded and query.is_about("future"):
        cause = "cancellation" if order.status == Status.CANCELLED else ""
        delay = policies.refund_time(cause, is_made=True)
        told["refund"] += "" if delay in told["refund"] else f" {delay}"
    if query.is_about("charged"):
        unseen = _("I can't see what was taken from your card.")
        told |= {name: f"{unseen} {told[name]}" for name in ("total", "refund")}
    if query.is_about("sending") and not settings.EMAIL_SERVER:  # and so no tool sends the link
        told["tracking"] += " " + _("I can't email it to you.")
    if case and case.state == Case.State.OPEN and query.is_about("future"):
        told["case"] += " " + _("I can't say how long they will need.")
        if progress.has_arrived(order):  # so "When will I get it?" is of what was asked for
            told["when"] = told["case"]


def _is_anothers(case: Case, query: Query) -> bool:
    """It is still open, and the caller might take it for something that this call has sent."""
    return not case.closed_at and case.call_id != query.context.call_id


def _case_about(cases: list[Case], titles: list[str]) -> Case | None:
    """The latest on an item that is named, or else on the order. An edit is on the order."""
    having = [each for each in cases if set(each.items) & set(titles)]
    others = [c for c in cases if not (titles and c.items) or c.kind == Case.Kind.ORDER_EDIT]
    return next(iter(having or others), None)


def _can_be_tracked(order: Order) -> bool:
    has_number = any(parcel.tracking_number for parcel in progress.awaited(order))
    return has_number and not order.shop.is_demo and TrackingService.objects.exists()


def _next_step(
    query: Query, order: Order, told: dict[str, str], *, asks_again: bool
) -> tuple[str, str, str]:
    """What to say in place of the status, the kind of problem to offer to report, and the offer."""
    is_missed, is_owed = query.is_about("not_arrived"), progress.awaits_refund(order)
    is_made = order.refunds.exists() or order.status == Status.REFUNDED
    asks_after_refund = query.is_about("refund_progress") or (is_owed and query.is_about("refund"))
    asks_after_refund |= order.status == Status.REFUNDED and query.is_about("money")
    question = _("Shall I ask our team about the refund?")
    if asks_after_refund:
        opening = _("I have order %(number)s.") % {"number": order.number}
        is_disputed = asks_again and not query.said.endswith("?")
        kind = "payment" if is_missed or is_disputed or not is_made else ""
        return f"{opening} {told['refund']}", kind, question
    if is_owed and order.status == Status.RETURNED:
        return "", "payment", question
    if order.status == Status.ON_HOLD or (
        order.status == Status.CANCELLED and query.is_about("why")
    ):
        return "", "delivery_problem", _("Shall I ask our team to look into it?")
    if progress.has_arrived(order):
        is_faulty = query.is_about("fault")
        if not (asks_again or is_missed or is_faulty):
            return "", "", ""
        opening = _("Here is what our records show for order %(number)s.") % {
            "number": order.number
        }
        if is_faulty:
            question = _("Shall I report the problem to our team?")
            return f"{opening} {told['when']}", "item_problem", question
        question = _("If it has not reached you, I can report that to our team. Shall I?")
        return f"{opening} {told['when']}", "delivery_problem", question
    if descriptions.is_ready_to_collect(order) and asks_again:
        opening = _("Order %(number)s is waiting to be collected, and is not on its way to you.")
        return opening % {"number": order.number}, "", ""
    has_no_date = order.status in IN_PROGRESS and not progress.due_dates(order)
    if progress.needs_chasing(order) or (has_no_date and (asks_again or is_missed)):
        return "", "delivery_problem", _("Shall I ask our team to chase it?")
    return "", "", ""


def _without_number(query: Query) -> Json:
    if not without_number.is_allowed():
        raise refusals.for_staff(_("I need the order number for that."), query.words)
    email, phone, postcode = map(query.given, ("email", "phone", "postcode"))
    if not (email or phone):
        raise refusals.contact_needed()
    if not postcode:
        raise refusals.postcode_needed()
    order = without_number.latest_open(query.context, email=email, phone=phone, postcode=postcode)
    if not order:
        raise refusals.no_open_order(query.words, contact=email or phone)
    order = fresh(order)
    told = facts.without_number(order)
    status = _("I found your latest open order. Its status is: %(status)s.")
    is_labelled = descriptions.has_only_labels(order)
    word = Shipment.State.LABEL_MADE.label if is_labelled else order.get_status_display()
    sentences = [status % {"status": word.lower()}, told["when"]]
    summary = " ".join([*sentences, descriptions.staleness([order])]).strip()
    answer = {"summary": summary, "status": order.status, "facts": told}
    if not progress.needs_chasing(order) or order.cases.filter(call_id=query.context.call_id):
        return answer
    question = _("Shall I ask our team to chase it?")
    return answer | _offer("report_problem", question, query, kind="delivery_problem")


def _offer(name: str, question: str, query: Query, **arguments: str) -> Json:
    if query.words:
        arguments["words"] = query.words[: refusals.MOST_QUOTED]
    return {"offer": name, "offer_question": question, "offer_arguments": arguments}


def _nothing_to_list(context: ToolContext) -> ToolError:
    if context.email:
        code, reason = "no_orders", _("I can't see any orders on your account.")
    else:
        code = "needs_sign_in"
        reason = _("I can only list orders for customers who are signed in on our website.")
    offer = _("Shall I look one up by its number?")
    return ToolError(f"{reason} {offer}", code=code, offer="check_order")
