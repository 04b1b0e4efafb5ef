"""Tools that leave a matter with staff, and need no order and no proof."""

import re
from contextlib import suppress
from typing import Annotated, Unpack

from django.utils.translation import gettext as _
from pydantic import StringConstraints

from orders.access import lookup
from orders.agent_tools.drafts import Draft, case_tool
from orders.agent_tools.parameters import WhichOrder, Words
from orders.agent_tools.query import Query
from orders.models import Case, Order
from orders.wording import matters
from tools import spoken
from tools.language import packs
from tools.registry import ToolContext, ToolError, parameter
from voiceapp.desk import phones
from voiceapp.desk.agent_tools import contacts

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
        "A phone number or email address to reach the caller on, if they gave one. "
        "If they were asked and will give none, say so here.",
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
    **which: Unpack[WhichOrder],
) -> Draft:
    """Leave any matter with the shop's team, in the caller's own words. It needs no order and no
    proof, but pass any that were given. An urgent one is passed on at once: ask for a missing proof
    afterwards, and give it to add_to_request. Never promise what the team will do.
    """
    query = Query(context, which, words)
    is_to_come = not query.words or matters.is_whole("announcement", query.words)
    if is_to_come and not urgent:
        raise _asking_for("words", context)
    order, reach = _proved_order(query), _contact(query, contact)
    wish = _with_contact(_("I can leave your message with our team, in your own words."), reach)
    if not (reach or urgent or (order and (order.email or order.phone))):
        if not contact.strip():
            raise _asking_for("contact", context)
        wish = " ".join([wish, _("With no way to reach you, they won't be able to reply.")])
    if not reach or re.search(r"\b[A-Z][a-z]+\b", contact[1:]):
        query = Query(context, which, words, contact)  # it has more of the message, or their name
    return Draft(Case.Kind.QUESTION, query, order, wish, name=name, contact=reach, urgent=urgent)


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
        (True, True): _("You would like a copy of your personal data, and to have it erased."),
    }
    asked = query.asks_for("erasure"), query.asks_for("copy")
    wish = _with_contact(
        wishes.get(asked, _("You have a request about your personal data.")), reach
    )
    return Draft(Case.Kind.DATA_REQUEST, query, None, wish, name=name, contact=reach, urgent=True)


def _proved_order(query: Query) -> Order | None:
    """A proof that is missing or wrong never holds a message back."""
    if not query.number:
        return lookup.only_discussed(query.context)
    with suppress(ToolError):
        return query.numbered_order()
    return None


def _contact(query: Query, given: str) -> str:
    """What they gave, or else how they came to us."""
    context = query.context
    emails = spoken.find("email", given, context.language)
    found = emails[0].value if emails else phones.heard(given, context.language)
    if found := found or contacts.mentioned(query):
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
