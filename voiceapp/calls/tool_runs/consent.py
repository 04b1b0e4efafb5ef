"""Whether the caller has said yes: to a change, or to being recorded. The history decides."""

from collections.abc import Sequence

from tools import spoken
from tools.definitions.spec import ToolSpec
from tools.language import packs
from tools.language.sentences import sentences
from tools.results import Done, Error, NeedsConfirmation, Result
from tools.spoken import verbatim
from voiceapp.conversation.history import Heard, Item, ToolUse, before_last_turn, heard_last


def asks(heard: Heard, question: str, language: str) -> bool:
    """Whatever else a model says first could change what a yes means."""
    check = verbatim.is_all_of if heard.by_model else verbatim.ends_with
    return check(heard.text, question, language)


def said_yes_to(question: str, history: Sequence[Item], language: str) -> bool:
    return bool(spoken.answer(_reply_to([question], history, language), language, question))


def agreed(history: Sequence[Item], read_back: str, language: str) -> bool:
    """The caller said yes to it, counting only what came after the tool last asked."""
    for at, item in reversed(list(enumerate(history))):
        match item:
            case ToolUse(result=NeedsConfirmation() as asked) if asked.read_back == read_back:
                reply = _reply_to([read_back, asked.question], history[at:], language)
                check = spoken.agrees_to_report if asked.is_report else spoken.answer
                return bool(check(reply, language, read_back))
    return False


def took_offer(history: Sequence[Item], spec: ToolSpec, asked: Result, language: str) -> bool:
    """A yes to "Shall I ask our team to chase it?" needs no second one, as it is only a report."""
    if not (isinstance(asked, NeedsConfirmation) and asked.is_report) or asked.has_particulars:
        return False
    tool = spec.name
    offers: list[str] = []
    for item in history:
        match item:
            case ToolUse(name=name, result=Done()) if name == tool:
                offers = []  # they are spent
            case ToolUse(result=Done(offer=name, offer_question=words)) if name == tool:
                offers.append(words)
            case ToolUse(result=Error(offer=name, message=words)) if name == tool:
                offers += sentences(words)[-1:]
    if spec.role == "message":
        offers.append(packs.read(language, "wording.phrases.offer_message"))
    return spoken.agrees_to_report(_reply_to(offers, history, language), language)


def _reply_to(wordings: Sequence[str], history: Sequence[Item], language: str) -> str:
    """The caller's last turn, if it came on a question's button or just after hearing it all."""
    before, reply = before_last_turn(history)
    if not (reply and reply.final):
        return ""
    heard = heard_last(before)
    is_asked = reply.answers in wordings or any(asks(heard, each, language) for each in wordings)
    return reply.text if is_asked else ""


def awaits_transcript(history: Sequence[Item]) -> bool:
    """A model may act on the caller's words before we have their transcript."""
    _before, reply = before_last_turn(history)
    return reply is not None and not reply.final
