"""Whether the caller has agreed to a change. It is judged from our own record of the call."""

import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from tools import spoken
from tools.results import NeedsConfirmation
from voiceapp.conversation.history import Item, Message, ToolUse

# Room for a transcript's spelling, and for a yes that clips the last word or two.
SHARE_TO_BE_SAID = 0.85
# The read-back must be about the last thing said, or the yes may answer something else.
SLACK_CHARS = 20


def agreed(history: Sequence[Item], read_back: str, language: str) -> bool:
    """The caller's latest turn is a yes, given to this read-back."""
    messages = _since(history, read_back)
    turns = [at for at, each in enumerate(messages) if each.role == "caller" and _counts(each)]
    if not turns:
        return False
    reply = messages[turns[-1]]
    if not reply.final or spoken.answer(reply.text, language, read_back) is not True:
        return False
    before = messages[turns[-2] + 1 if len(turns) > 1 else 0 : turns[-1]]
    if reply.answers == read_back:
        return True
    said = " ".join(each.text for each in before if each.role == "agent")
    return not any(each.fixed for each in before) and _ends_with(said, read_back, language)


def awaits_transcript(history: Sequence[Item]) -> bool:
    """A model may act on the caller's words before we have their transcript."""
    turns = (item for item in reversed(history) if isinstance(item, Message))
    latest = next((turn for turn in turns if turn.role == "caller"), None)
    return latest is not None and not latest.final


def _since(history: Sequence[Item], read_back: str) -> list[Message]:
    messages: list[Message] = []
    for item in reversed(history):
        match item:
            case Message():
                messages.append(item)
            case ToolUse(result=NeedsConfirmation(_, text)) if text == read_back:
                return messages[::-1]
    return []


def _counts(turn: Message) -> bool:
    """A finished turn with no words, such as a cough, answers nothing."""
    return bool(turn.text) or not turn.final


def _ends_with(said: str, read_back: str, language: str) -> bool:
    wanted, ending = _normalised(read_back, language), _normalised(said, language)
    ending = ending[-len(wanted) - SLACK_CHARS :]
    if _numbers(wanted) - _numbers(ending):
        return False
    return LCSseq.similarity(wanted, ending) >= SHARE_TO_BE_SAID * len(wanted)


def _normalised(text: str, language: str) -> str:
    """The same whether a code is written whole or spelled out."""
    return spoken.plain(text, language).replace(" ", "")


def _numbers(text: str) -> Counter[str]:
    return Counter(re.findall(r"\d+", text))
