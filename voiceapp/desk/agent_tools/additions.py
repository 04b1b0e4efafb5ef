"""The tool that adds to a request which staff already have, or tells them that it is withdrawn."""

import re
from functools import partial
from typing import Unpack

from django.utils.translation import gettext as _

from orders.access import lookup
from orders.agent_tools.drafts import CHANGES
from orders.agent_tools.parameters import WhichOrder, Words
from orders.agent_tools.query import Query
from orders.cases.filing import add_to_case, cases_of_call, tie_to_order
from orders.models import Case, Status
from orders.speech import case_news, policies, refusals
from orders.wording import items, matters
from tools.language import packs
from tools.language.sentences import last_question
from tools.registry import Json, ToolContext, tool
from tools.results import NEXT_STEP
from voiceapp.desk.agent_tools import contacts


@tool(role="adds_words")
def add_to_request(context: ToolContext, words: Words, **which: Unpack[WhichOrder]) -> Json:
    """Add a detail, a wish or a question that you cannot answer to the request that this call has
    just passed on to the shop's team, or an order and its proof if it went without them. Also use
    it when a caller takes back a cancellation, a return or another change, from this call or an
    earlier one. It needs no read-back.
    """
    query = Query(context, which, words)
    case = _case_meant(query)
    is_change = case.kind in CHANGES  # on which the shop may be acting
    withdraws = query.is_about("second_thoughts" if is_change else "no_longer_needed")
    withdraws &= is_change or not query.is_about("still_wanted")
    names_a_fault = case.kind == Case.Kind.ITEM_PROBLEM and query.is_about("fault")
    corrects = is_change and query.is_about("correction")
    add_to_case(
        case,
        context.call_id,
        words=query.words,
        items=query.choice(case.order).titles if case.order and names_a_fault else [],
        contact=contacts.mentioned(query),
        urgent=query.is_urgent or corrects or (withdraws and is_change),
        withdraws=withdraws,
    )
    if query.number and _lacks_an_order(case, context):
        return _with_its_order(case, query)
    favour = packs.read(context.language, "wording.patterns.asking_us")
    is_question = query.words.endswith("?") and not re.search(rf"(?i)\b(?:{favour})", query.said)
    if withdraws and not is_change:
        summary = _("All right. I have told our team that you no longer need it.")
    elif withdraws:
        summary = _(
            "The request has already gone, and I can't take it back. "
            "I have added what you said, and marked it as urgent for our team."
        )
    elif corrects:
        summary = _("I have added that correction, and marked it as urgent for our team.")
    elif is_question and _asks_for_a_refund(query) and case.kind not in Case.UNTOLD:
        summary = f"{case_news.refund_outlook(case)} {_('I have added your question for them.')}"
    elif is_question and (rule := _rule_on_its_cost(case, query)):
        summary = f"{rule} {_('I have added your question for our team.')}"
    elif is_question and query.is_about("checking"):
        summary = _(
            "Our team has your request with all that you said, and still has to confirm it."
        )
    elif is_question:
        summary = _("I can't answer that myself, so I have added your question for our team.")
    else:
        summary = _("I have added that to the request, for our team to read.")
    return {"summary": summary, "facts": {NEXT_STEP: case_news.next_step(case)}}


def _asks_for_a_refund(query: Query) -> bool:
    return matters.is_about("refund", last_question(query.said))


def _rule_on_its_cost(case: Case, query: Query) -> str:
    """An exchange may be free where a return is not."""
    is_asked = case.kind == Case.Kind.EXCHANGE and query.is_about("cost")
    rule = policies.exchanges() if is_asked else ""
    return rule and _("Our rules say: %(rule)s") % {"rule": rule}


def _lacks_an_order(case: Case, context: ToolContext) -> bool:
    """As far as the caller knows: one who gave no number is not told if their order was found."""
    is_theirs = case.call_id == context.call_id and case.kind not in Case.UNTOLD
    return is_theirs and case.order not in lookup.discussed(context)


def _with_its_order(case: Case, query: Query) -> Json:
    """It asks for a proof, if the order needs one."""
    order = query.numbered_order()
    tied = tie_to_order(case, order, identity_confirmed=lookup.owns(query.context, order))
    if tied.call_id == query.context.call_id:
        summary = _("Thank you. I have added order %(number)s to the request.")
        summary %= {"number": order.number}
    else:
        summary = case_news.joined(tied)
    told = {NEXT_STEP: case_news.next_step(tied)}
    return {"summary": summary, "order_number": order.number, "facts": told}


def _fit(query: Query, case: Case) -> tuple[bool, ...]:
    """Of a call's cases, the words are for one whose item or kind they name, or else the latest."""
    has_item = bool(case.items and items.choose(case.items, query.said).mentioned)
    return has_item, query.names(case), bool(case.items) and query.is_about("correction")


def _case_meant(query: Query) -> Case:
    own = cases_of_call(query.context.call_id).exclude(kind=Case.Kind.OUTCOME_UNKNOWN)
    case = max(own.filter(state=Case.State.OPEN), key=partial(_fit, query), default=None)
    if not case and (query.number or query.is_about("second_thoughts")):
        told = lookup.cases_told(query.context, query.order(Status.values))
        case = told.filter(kind__in=CHANGES, state=Case.State.OPEN).first()
    if not case:
        raise refusals.for_staff(_("I can't see an open request about that."), query.words)
    return case
