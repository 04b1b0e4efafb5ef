"""The agent's ways of bringing in a person, now or later."""

from typing import Annotated

from django.utils.translation import gettext as _

from orders.access import lookup
from orders.agent_tools.parameters import Words
from orders.speech import case_news
from orders.speech.refusals import MOST_QUOTED
from tools import spoken
from tools.language import packs
from tools.masking import mask
from tools.registry import Json, ToolContext, ToolError, parameter, tool
from tools.results import NEXT_STEP
from voiceapp.calls.models import Call
from voiceapp.desk import inbox, phones
from voiceapp.desk.live import availability

Reason = Annotated[str, parameter("What the caller wants, in one sentence, for the colleague.")]
Phone = Annotated[
    str,
    parameter(
        "The number to ring.",
        format="phone",
        ask=packs.by_language("labels.questions.phone"),
    ),
]


@tool(role="person")
def transfer_to_operator(context: ToolContext, reason: Reason = "", words: Words = "") -> Json:
    """Puts the caller through to a person. Use it when they ask for one, or you cannot help."""
    is_open = availability.is_open()
    putting_through = _("I'll put you through to a colleague.")
    if is_open and availability.available_operators().exists():
        return {"summary": putting_through, "to": "queue"}
    call = _call(context)
    if call and call.channel == Call.Channel.PHONE and call.agent.transfer_number:
        return {"summary": putting_through, "to": "phone"}
    if is_open:
        why = _("Nobody is free just now, but you can leave a message.")
    else:
        why = _("Our team is away at this hour, but you can leave a message.")
    matter = mask(words or reason, context.language)[:MOST_QUOTED]
    raise ToolError(
        " ".join([why, _("Would you like us to call you back?")]),
        code="nobody_free",
        offer="request_callback",
        offer_arguments={"words": matter} if matter else None,
    )


def _read_number_back(context: ToolContext, phone: Phone, words: Words = "") -> str:
    return _("We'll call you back on %(phone)s. Is that right?") % {"phone": _heard(context, phone)}


@tool(read_back=_read_number_back, role="callback")
def request_callback(context: ToolContext, phone: Phone, words: Words = "") -> Json:
    """Takes the caller's phone number and what it is about, so that a person can ring them back."""
    if (call := _call(context)) is None:
        raise ToolError(_("A callback can only be asked for during a call."), code="no_call")
    number = _heard(context, phone)
    about = {"order": lookup.only_discussed(context), "urgent": spoken.is_urgent(words)}
    case = inbox.file_callback(call, number, words=words, **about)
    summary = _("Thank you. I have asked a colleague to call you back.")
    return {"summary": summary, "facts": {NEXT_STEP: case_news.next_step(case)}}


def _call(context: ToolContext) -> Call | None:
    """None when a tool is being tried out."""
    return Call.objects.filter(pk=context.call_id).first() if context.call_id else None


def _heard(context: ToolContext, phone: str) -> str:
    if number := phones.heard(phone, context.language):
        return number
    message = _("That doesn't sound like a whole phone number. What number should we call?")
    raise ToolError(message, code="bad_number", ask=["phone"])
