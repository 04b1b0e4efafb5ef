"""Tools that leave a matter with staff, and need no order and no proof."""

from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import StringConstraints

from orders.access import lookup
from orders.agent_tools.drafts import CHANGES, Draft, case_tool
from orders.agent_tools.parameters import Words
from orders.agent_tools.query import Query
from orders.cases.filing import add_to_case, cases_of_call
from orders.models import Case
from orders.speech import facts, refusals
from tools import spoken
from tools.language import packs
from tools.registry import Json, ToolContext, ToolError, parameter, tool
from tools.results import NEXT_STEP
from voiceapp.desk import phones

Urgent = Annotated[
    bool, parameter("True only for an injury, a danger, a legal threat or a chargeback.")
]
Name = Annotated[
    str,
    StringConstraints(max_length=200),
    parameter(
        "The caller's name, if they gave it.",
        format="text",
        ask=packs.by_language("labels.questions.name"),
    ),
]
Contact = Annotated[
    str,
    StringConstraints(max_length=400),
    parameter(
        "A phone number or email address to reach the caller on, if they gave one.",
        format="text",
        ask=packs.by_language("labels.questions.contact"),
    ),
]


@case_tool(role="message")
def leave_message(
    context: ToolContext,
    words: Words = "",
    urgent: Urgent = False,
    name: Name = "",
    contact: Contact = "",
) -> Draft:
    """Leave any matter with the shop's team, in the caller's own words. It needs no order and no
    proof. An urgent one is passed on at once. Never promise what the team will do.
    """
    query = Query(context, {}, words)
    if not (query.words or urgent):
        raise _asking_for("words", context)
    discussed = lookup.discussed(context)
    order = discussed[0] if len(discussed) == 1 else None
    reach = _contact(query, contact)
    if not (reach or contact.strip() or urgent or (order and (order.email or order.phone))):
        raise _asking_for("contact", context)
    wish = _with_contact(_("I can leave your message with our team, in your own words."), reach)
    return Draft(Case.Kind.QUESTION, query, order, wish, name=name, contact=reach, urgent=urgent)


@tool(role="adds_words")
def add_to_request(context: ToolContext, words: Words) -> Json:
    """Add a detail, a wish or a question that you cannot answer to the request that this call has
    just passed on to the shop's team. It needs no read-back.
    """
    query = Query(context, {}, words)
    case = cases_of_call(context.call_id).filter(state=Case.State.OPEN)
    if not (latest := case.exclude(kind=Case.Kind.OUTCOME_UNKNOWN).first()):
        raise refusals.for_staff(_("I have no open request to add that to."), query.words)
    names_a_fault = latest.kind == Case.Kind.ITEM_PROBLEM and query.is_about("fault")
    titles = query.choice(latest.order).titles if latest.order and names_a_fault else []
    # The shop may be acting on the request already, so staff must see this at once.
    is_taken_back = latest.kind in CHANGES and query.is_about("second_thoughts")
    urgent = is_taken_back or spoken.is_urgent(words)
    add_to_case(
        latest,
        context.call_id,
        words=query.words,
        items=titles,
        contact=_mentioned(query),
        urgent=urgent,
    )
    if is_taken_back:
        summary = _(
            "The request has already gone, and I can't take it back. "
            "I have added what you said, and marked it as urgent for our team."
        )
    elif query.words.endswith("?"):
        summary = _("I can't answer that myself, so I have added your question for our team.")
    else:
        summary = _("I have added that to the request, for our team to read.")
    return {"summary": summary, "facts": {NEXT_STEP: facts.next_step(latest)}}


@case_tool()
def request_data(
    context: ToolContext, words: Words = "", name: Name = "", contact: Contact = ""
) -> Draft:
    """Pass on a caller's request to get a copy of their personal data, or to have it erased. It
    needs no order and no proof. Never say that anything has been erased or sent.
    """
    query = Query(context, {}, words)
    if not (reach := _contact(query, contact)):
        raise _asking_for("contact", context)
    wishes = {
        (True, False): _("You would like your personal data erased."),
        (False, True): _("You would like a copy of your personal data."),
    }
    asked = query.is_about("erasure"), query.is_about("copy")
    wish = _with_contact(
        wishes.get(asked, _("You have a request about your personal data.")), reach
    )
    return Draft(Case.Kind.DATA_REQUEST, query, None, wish, name=name, contact=reach, urgent=True)


def _mentioned(query: Query) -> str:
    """A contact among their words, where only a whole phone number cannot be an order's."""
    language = query.context.language
    numbers = (each.value for each in spoken.find("phone", query.said, language))
    whole = (
        each for each in numbers if each.startswith(("0", "+")) and phones.heard(each, language)
    )
    emails = (each.value for each in spoken.find("email", query.said, language))
    return next(emails, "") or next(whole, "")


def _contact(query: Query, given: str) -> str:
    """What they gave, or else how they came to us."""
    context = query.context
    emails = spoken.find("email", given, context.language)
    found = emails[0].value if emails else phones.heard(given, context.language)
    if found := found or _mentioned(query):
        return found
    calling_number = context.address if context.address.startswith("+") else ""
    return context.email or calling_number or _given_earlier(context)


def _given_earlier(context: ToolContext) -> str:
    cases = Case.objects.filter(call_id=context.call_id).exclude(call_id="").exclude(contact="")
    return cases.values_list("contact", flat=True).first() or ""


def _with_contact(wish: str, contact: str) -> str:
    if not contact:
        return wish
    return " ".join([wish, _("Our team can reach you on %(contact)s.") % {"contact": contact}])


def _asking_for(name: str, context: ToolContext) -> ToolError:
    question = packs.read(context.language, f"labels.questions.{name}")
    return ToolError(question, code=f"needs_{name}", ask=[name])
