"""Tools that ask the shop to change an order. Each drafts a request."""

from dataclasses import replace
from typing import Unpack

from django.utils.translation import gettext as _

from orders import progress
from orders.agent_tools.drafts import Draft, case_tool
from orders.agent_tools.parameters import Items, NewAddress, Reason, WhichOrder, Words
from orders.agent_tools.problems import problem, with_the_delivery
from orders.agent_tools.query import Query, titles_of
from orders.models import Case, Order, Status
from orders.models.order import ON_THE_WAY, SENT, UNSENT
from orders.speech import descriptions, policies, refusals
from orders.wording.items import Choice, choose
from orders.wording.matters import is_about, last_asked
from tools import spoken
from tools.language.sentences import sentences
from tools.registry import ToolContext, ToolError

Kind = Case.Kind

# With an unknown status we cannot say no, so staff decide.
CHANGEABLE = (*UNSENT, Status.UNKNOWN)
RETURNABLE = (*SENT, Status.UNKNOWN)


@case_tool()
def request_cancellation(
    context: ToolContext, words: Words = "", items: Items = "", **which: Unpack[WhichOrder]
) -> Draft:
    """Ask the shop to cancel a whole order that has not been shipped. This passes a request on:
    never say that the order is cancelled, unless its answer does.
    """
    query = Query(context, which, words, items)
    return _another_matter(query, "cancellation") or _cancellation(query)


@case_tool()
def request_address_change(
    context: ToolContext,
    new_address: NewAddress = "",
    words: Words = "",
    **which: Unpack[WhichOrder],
) -> Draft:
    """Ask the shop to send an order that has not been shipped to another address. This passes a
    request on: never say that the address is changed, unless its answer does. As a proof,
    `postcode` is the old one.
    """
    query = Query(context, which, words)
    order = query.order(CHANGEABLE)
    if query.is_about("billing_address"):
        raise refusals.for_staff(_("Only our team can change a billing address."), query.words)
    if order.status not in CHANGEABLE:
        consequence = _("So I can't ask for its address to be changed.")
        raise refusals.for_staff(f"{descriptions.headline(order)} {consequence}", query.words)
    address = " ".join(new_address.replace("\0", "").split()).rstrip(".")
    # "Send it to my office" is no address, and nor is a postcode alone.
    if len(address.split()) < 3 or not any(map(str.isdigit, address)):
        message = _("What is the new address, with its town and postcode?")
        raise ToolError(message, code="needs_address", ask=["new_address"])
    wish = _("You would like order %(number)s sent to %(detail)s.")
    wish %= {"number": order.number, "detail": address}
    return Draft(Kind.ADDRESS_CHANGE, query, order, wish, detail=address)


@case_tool()
def request_order_edit(
    context: ToolContext, words: Words = "", items: Items = "", **which: Unpack[WhichOrder]
) -> Draft:
    """Ask the shop to remove, add or change an item before an order is shipped, or to follow
    delivery instructions. This passes a request on: never say that the order is changed.
    """
    query = Query(context, which, words, items)
    if query.wish("instruction"):
        return edit(query, query.order((*CHANGEABLE, *ON_THE_WAY)))
    is_missed = _is_only_missed(query)
    return edit(query, query.order((*CHANGEABLE, *SENT) if is_missed else CHANGEABLE))


@case_tool()
def request_return(
    context: ToolContext, reason: Reason = "", items: Items = "", **which: Unpack[WhichOrder]
) -> Draft:
    """Ask the shop to take back all or part of an order. This passes a request on: never say that
    the return is accepted or refunded.
    """
    query = Query(context, which, reason, items)
    return _another_matter(query, "return") or _return(query)


@case_tool()
def request_exchange(
    context: ToolContext, words: Words = "", items: Items = "", **which: Unpack[WhichOrder]
) -> Draft:
    """Ask the shop to exchange an item for another size, colour or model. This passes a request
    on: never say that the exchange is accepted.
    """
    query = Query(context, which, words, items)
    wanted = last_asked(query.said, "exchange", "change", "refund")
    if wanted == "refund" and not query.is_about("condition"):
        return _return(query)
    if query.is_about("fault") and not (wanted or query.wish("replacement")):
        return problem(Kind.ITEM_PROBLEM, query)
    return _exchange(query)


def _another_matter(query: Query, own: str) -> Draft | None:
    """Cancelling or returning is never read back to a caller who spoke of something else."""
    if query.is_about("earlier_case"):
        raise refusals.for_staff(_("Only our team can withdraw an earlier request."), query.words)
    if own == "return" and query.is_about("no_refund") and query.is_about("fault"):
        return problem(Kind.ITEM_PROBLEM, query)
    if own == "return" and query.is_about("exchange") and not query.is_about("refund"):
        return _exchange(query)
    if own == "cancellation" and is_about(own, query.wish("instruction")):
        return edit(query, query.order(CHANGEABLE))  # "cancel the express delivery"
    if query.is_about(own):
        return None
    if query.is_about("refund_progress") or query.is_about("payment"):
        return problem(Kind.PAYMENT, query)
    if query.is_about("invoice"):
        return problem(Kind.INVOICE, query)
    if query.is_about("refund"):
        is_lost = own == "return" and query.is_about("not_arrived")
        return problem(Kind.DELIVERY_PROBLEM, query) if is_lost else None
    if query.wants_a_change:
        return _exchange(query)
    if query.wish("addition") or query.wish("instruction"):
        return edit(query, query.order(CHANGEABLE))
    return None


def _cancellation(query: Query) -> Draft:
    order = query.order((*CHANGEABLE, Status.PARTLY_SHIPPED))
    choice = query.choice(order)
    if order.status == Status.PARTLY_SHIPPED:
        is_named = choice.mentioned and not choice.is_everything
        return _removal(query, order) if is_named else _rest_of(query, order)
    if order.status not in CHANGEABLE:
        raise _too_late(query, order, _("So I can't ask for it to be cancelled."))
    is_one_of_several = query.is_about("only_one") and len(titles_of(order)) > 1
    if query.answer or choice.is_part or choice.mentioned or is_one_of_several:
        _check_extent(query, order)
        return _removal(query, order)
    return _whole_cancellation(query, order)


def _check_extent(query: Query, order: Order) -> None:
    """In "The lamp has not come. Cancel it", "it" may be the lamp or its order."""
    choice = query.choice(order)
    if query.answer or choice.is_part or not 0 < len(choice.titles) < len(titles_of(order)):
        return
    asking = [each for each in sentences(query.said) if is_about("removal", each)]
    is_named = any(choose(choice.titles, each).mentioned for each in asking)
    if choice.in_a_story or (asking and not is_named):
        question = _("Would you like to cancel the whole order, or only %(items)s?")
        raise ToolError(question % {"items": _named(choice)}, code="which_items", ask=["items"])


def _whole_cancellation(query: Query, order: Order) -> Draft:
    wish = _("You would like to cancel order %(number)s.") % {"number": order.number}
    return Draft(Kind.CANCELLATION, query, order, _with_condition(query, wish))


def _with_condition(query: Query, wish: str) -> str:
    is_conditional = query.is_about("only_if")
    return f"{wish} {_('That is on the condition that you gave.')}" if is_conditional else wish


def _rest_of(query: Query, order: Order) -> Draft:
    """Of a partly shipped order, only what is still in the shop can be cancelled."""
    if rest := list(descriptions.unshipped(order)):
        wish = _("You would like to cancel %(items)s, which has not left, from order %(number)s.")
    else:
        wish = _("You would like to cancel the part of order %(number)s that has not left.")
    draft = _about_items(Kind.ORDER_EDIT, query, order, Choice(rest), wish)
    return replace(draft, preface=descriptions.headline(order))


def _removal(query: Query, order: Order) -> Draft:
    choice, rest = query.chosen(order), descriptions.unshipped(order)
    if rest and not rest.keys() & choice.titles:
        gone = _("We have shipped %(items)s.") % {"items": _named(choice)}
        consequence = _("So I can't ask for it to be cancelled.")
        raise _too_late(query, order, f"{gone} {consequence}")
    if order.status == Status.PARTLY_SHIPPED and choice.titles == titles_of(order):
        return _rest_of(query, order)
    is_all = choice.titles == titles_of(order) and not choice.counts
    if choice.titles and is_all:
        has_several = any(line.quantity > 1 for line in order.lines.all())
        is_muddled = choice.titles[1:] and not (query.answer or choice.is_everything)
        if is_muddled and not query.asks_for("cancellation"):
            raise refusals.which_items(choice.titles, is_unknown=False)
        if not choice.is_part:
            return _whole_cancellation(query, order)
        choice = Choice() if has_several else choice
    if choice.titles and is_all:
        wish = _("You would like to remove %(items)s, which is all that I see in order %(number)s.")
    elif choice.titles:
        wish = _("You would like to remove %(items)s from order %(number)s, and keep the rest.")
    else:
        wish = _("You would like to remove part of order %(number)s, and keep the rest.")
    return _about_items(Kind.ORDER_EDIT, query, order, choice, wish)


def _is_only_missed(query: Query) -> bool:
    """They say that it has not come, and ask nothing about its items."""
    return query.is_about("not_arrived") and not _names_an_edit(query)


def _names_an_edit(query: Query) -> bool:
    return bool(query.is_about("removal") or query.wants_a_change or query.wish("addition"))


def edit(query: Query, order: Order) -> Draft:
    is_instructed = query.wish("instruction") and not progress.has_arrived(order)
    if order.status in SENT and _is_only_missed(query) and not is_instructed:
        return with_the_delivery(query, order)
    if progress.has_arrived(order) and query.is_about("fault"):
        return problem(Kind.ITEM_PROBLEM, query)
    if progress.has_arrived(order) and query.is_about("return"):
        return _return(query)
    if progress.has_arrived(order) and query.choice(order).mentioned and not _names_an_edit(query):
        return problem(Kind.ITEM_PROBLEM, query)  # a fault, in words that we do not know
    instruction, addition = query.wish("instruction"), query.wish("addition")
    # A carrier may still take an instruction, and part of a split order is still in the shop.
    is_on_its_way = order.status in SENT and not progress.has_arrived(order)
    is_possible = order.status in (*CHANGEABLE, Status.PARTLY_SHIPPED)
    if not (is_possible or (instruction and is_on_its_way)):
        raise _too_late(query, order, _("So I can't ask for it to be changed."))
    replacement = query.wish("replacement")
    is_a_change = replacement or query.wants_a_change
    choice = Choice()
    if instruction:
        wish = _("Your delivery instruction for order %(number)s is: %(wanted)s.")
    elif query.is_about("removal") and not (addition or is_a_change):
        if query.is_about("cancellation"):
            _check_extent(query, order)
        return _removal(query, order)
    elif addition and not query.is_about("removal"):
        wish = _("You would like to add %(wanted)s to order %(number)s.")
    elif not (choice := query.chosen(order)).titles:
        wish = _("You would like a change to order %(number)s, as you described.")
    elif (replacement or addition) and not (query.is_about("removal") and choice.titles[1:]):
        wish = _("You would like to change %(items)s to %(wanted)s, in order %(number)s.")
    else:
        wish = _("You would like to change %(items)s in order %(number)s, as you described.")
    wanted = instruction or replacement or addition
    draft = _about_items(Kind.ORDER_EDIT, query, order, choice, wish, wanted)
    caution = _("I can't promise that our team or the carrier will allow it.")
    return replace(draft, preface=caution) if instruction and is_on_its_way else draft


def _return(query: Query) -> Draft:
    order = query.order(RETURNABLE)
    if order.status not in RETURNABLE:
        reason = " ".join([descriptions.headline(order), _("So I can't ask for a return.")])
        if order.status not in UNSENT:
            raise refusals.for_staff(reason, query.words)
        question = _("Shall I ask for a cancellation instead?")
        raise _instead(query, order, reason, question, "request_cancellation")
    if progress.needs_chasing(order) and query.is_about("refund") and not query.is_about("return"):
        return with_the_delivery(query, order)
    _check_window(query, order)
    choice = query.chosen(order)
    if choice.titles:
        wish = _("You would like a return or refund for %(items)s, from order %(number)s.")
    elif choice.is_part:
        wish = _("You would like a return or refund for part of order %(number)s.")
    else:
        wish = _("You would like a return or refund for order %(number)s.")
    wish %= {"number": order.number, "items": _named(choice)}
    detail, rule = query.words.rstrip("."), _rule_against(query, choice)
    return Draft(Kind.RETURN, query, order, wish, choice.titles, detail, preface=rule)


def _rule_against(query: Query, choice: Choice) -> str:
    """Staff decide, but the caller should know what the shop has said of such an item."""
    rule = "" if query.is_about("fault") else policies.against_returning(choice.titles)
    return rule and _("Our rules say: %(rule)s") % {"rule": rule}


def _exchange(query: Query) -> Draft:
    order = query.order((*RETURNABLE, *UNSENT))
    if order.status in UNSENT:
        return edit(query, order)
    if order.status not in RETURNABLE:
        reason = " ".join([descriptions.headline(order), _("So I can't ask for an exchange.")])
        raise refusals.for_staff(reason, query.words)
    _check_window(query, order)
    choice, wanted = query.chosen(order), query.wish("replacement")
    if not choice.titles:
        wish = _("You would like to exchange an item from order %(number)s.")
    elif wanted:
        wish = _("You would like to exchange %(items)s, from order %(number)s, for %(wanted)s.")
    else:
        wish = _("You would like to exchange %(items)s, from order %(number)s.")
    draft = _about_items(Kind.EXCHANGE, query, order, choice, wish, wanted)
    return replace(draft, preface=_rule_against(query, choice))


def _about_items(
    kind: Kind, query: Query, order: Order, choice: Choice, wish: str, wanted: str = ""
) -> Draft:
    """Staff get the very sentence that the caller agreed to."""
    wish %= {"number": order.number, "items": _named(choice), "wanted": wanted}
    wish = _with_condition(query, wish)
    return Draft(kind, query, order, wish, choice.titles, detail=wish)


def _named(choice: Choice) -> str:
    names = [f"{choice.counts.get(title, '')} {title}".strip() for title in choice.titles]
    return descriptions.some_of(names, refusals.MOST_ITEMS_OFFERED)


def _check_window(query: Query, order: Order) -> None:
    if not (days := order.shop.return_window_days):
        reason = _("I can't take return requests.")
    elif progress.is_past_return_window(order):
        reason = _("Order %(number)s is past our return window of %(days)d days.")
        reason %= {"number": order.number, "days": days}
    else:
        return
    if query.is_about("fault") or spoken.is_urgent(query.said):
        question = _("Shall I report the problem to our team?")
        raise _instead(query, order, reason, question, "report_problem", kind=Kind.ITEM_PROBLEM)
    raise refusals.for_staff(reason, query.words)


def _too_late(query: Query, order: Order, consequence: str) -> ToolError:
    reason = f"{descriptions.headline(order)} {consequence}"
    if progress.has_arrived(order) and query.is_about("not_arrived") and not query.wants_a_change:
        question = _("If it has not reached you, I can report that to our team. Shall I?")
        kind = Kind.DELIVERY_PROBLEM
        return _instead(query, order, reason, question, "report_problem", kind=kind)
    can_go_back = order.shop.return_window_days and not progress.is_past_return_window(order)
    if order.status not in SENT or not can_go_back or query.wish("addition"):
        return refusals.for_staff(reason, query.words)
    if query.wants_a_change:
        question = _("Shall I ask for an exchange instead?")
        return _instead(query, order, reason, question, "request_exchange")
    if not query.said or query.is_about("removal") or query.is_about("cancellation"):
        question = _("Shall I ask for a return instead?")
        return _instead(query, order, reason, question, "request_return")
    return refusals.for_staff(reason, query.words)


def _instead(
    query: Query, order: Order, reason: str, question: str, tool: str, **more: str
) -> ToolError:
    words = {"reason" if tool == "request_return" else "words": query.words}
    return refusals.with_offer(reason, question, tool, order_number=order.number, **words, **more)
