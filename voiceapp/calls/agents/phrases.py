"""What we say ourselves, as opposed to what a provider says."""

from functools import partial

import numpy as np
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tools.kinds.base import Tool
from tools.spoken.markup import without_markup
from voiceapp.calls.models import Agent
from voiceapp.calls.tool_runs import consent
from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.conversation.script import Holding, Script

APOLOGY = gettext_lazy("I'm sorry, we have a technical problem, and I can't go on with this call.")
MAY_WE_RECORD = gettext_lazy("May we record this call, to improve our service? Say yes or no.")
PLACE_IN_QUEUE = gettext_lazy("You are number %(place)d in the queue. Please stay on the line.")
PLEASE_HOLD = gettext_lazy("Please hold for a member of our team.")
NOBODY_CAME = gettext_lazy("I'm sorry, nobody is free. Would you like us to call you back?")
OPERATOR_JOINED = gettext_lazy("A member of our team has joined the call.")
AGENT_IS_BACK = gettext_lazy("This is the AI assistant again. Is there anything else I can do?")
LEAVE_A_NUMBER = gettext_lazy("Type your phone number, and we will call you back.")
WE_WILL_CALL = gettext_lazy("We will call you back. Goodbye.")
GOODBYE = gettext_lazy("Thank you for calling. Goodbye.")
RESTARTING = gettext_lazy("I'm sorry, I have to end this call. Please call again in a moment.")

# These are needed just when no provider can render them, so their audio ships in sounds/.
SHIPPED = {
    "apology": APOLOGY,
    "please_hold": PLEASE_HOLD,
    "operator_joined": OPERATOR_JOINED,
    "leave_a_number": LEAVE_A_NUMBER,
    "we_will_call": WE_WILL_CALL,
    "goodbye": GOODBYE,
}


def greeting(agent: Agent) -> str:
    if own := agent.greeting.get(translation.get_language()):
        return without_markup(own)
    if settings.SHOP_NAME:
        text = _("Hello, I'm the AI assistant of %(shop)s. How can I help?")
        return text % {"shop": settings.SHOP_NAME}
    return _("Hello, I'm the shop's AI assistant. How can I help?")


def script_for(tools: dict[str, Tool]) -> Script:
    """The turn machine's phrases, in the active language."""
    language = translation.get_language() or settings.LANGUAGE_CODE
    usual = Holding(
        _("One moment, please."),
        [_("I'm still checking."), _("Thanks for waiting."), _("Bear with me a little longer.")],
    )
    return Script(
        holding=usual,
        holding_by_tool={
            name: Holding(
                without_markup(tool.config.start_phrase.get(language, "")) or usual.start,
                [*map(without_markup, tool.config.waiting_phrases.get(language, [])), *usual.later],
                # The first call for a change only gets its read-back, which takes no time.
                slow=tool.config.slow and not tool.spec.changes_things,
            )
            for name, tool in tools.items()
        },
        hold_sound=HOLD_SOUND,
        still_there=_("Are you still there?"),
        idle_goodbye=_("I can't hear you, so I'll hang up. Goodbye."),
        time_is_up=_("We have reached the time limit for a call. Please call again. Goodbye."),
        say_again=_("Sorry, the line cut out. Could you say that again?"),
        stuck=_("Sorry, I'm not getting anywhere with that. Could you put it another way?"),
        yes=_("Yes"),
        no=_("No"),
        asks=partial(consent.asks, language=language),
    )


def _chime() -> bytes:
    """Two soft tones that fade. It is short, as an answer may have to queue behind it."""
    t = np.arange(round(0.3 * SAMPLE_RATE)) / SAMPLE_RATE
    chord = np.sin(2 * np.pi * 440 * t) + 0.6 * np.sin(2 * np.pi * 660 * t)
    envelope = np.minimum(t / 0.02, 1) * (1 - t / t[-1]) ** 2
    return (1600 * chord * envelope).astype("<i2").tobytes()


HOLD_SOUND = _chime()
