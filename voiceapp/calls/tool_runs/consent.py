"""Whether the caller has said yes: to a change, or to being recorded. The history decides."""

from collections.abc import Sequence

from tools import spoken
from tools.results import NeedsConfirmation
from tools.spoken import verbatim
from voiceapp.conversation.history import Heard, Item, ToolUse, before_last_turn, heard_last


def asks(heard: Heard, question: str, language: str) -> bool:
    """Whatever else a model says first could change what a yes means."""
    check = verbatim.is_all_of if heard.by_model else verbatim.ends_with
    return check(heard.text, question, language)


def said_yes_to(question: str, history: Sequence[Item], language: str) -> bool:
    """The caller's last turn is a yes: on the question's button, or just after hearing it all."""
    before, reply = before_last_turn(history)
    if not (reply and reply.final and spoken.answer(reply.text, language, question)):
        return False
    return reply.answers == question or asks(heard_last(before), question, language)


def agreed(history: Sequence[Item], read_back: str, language: str) -> bool:
    """As `said_yes_to`, counting only what came after the tool last asked."""
    for at, item in reversed(list(enumerate(history))):
        match item:
            case ToolUse(result=NeedsConfirmation(_, text)) if text == read_back:
                return said_yes_to(read_back, history[at:], language)
    return False


def awaits_transcript(history: Sequence[Item]) -> bool:
    """A model may act on the caller's words before we have their transcript."""
    _before, reply = before_last_turn(history)
    return reply is not None and not reply.final
