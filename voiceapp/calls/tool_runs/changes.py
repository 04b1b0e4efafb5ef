"""One call's changes: which have been read back, which agreed to, and which made."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID, uuid5

import orjson
from django.utils import translation
from django.utils.translation import gettext as _

from tools.kinds.base import Tool
from tools.results import Failed, Json, Refused, Result
from voiceapp.calls.tool_runs import consent
from voiceapp.conversation.history import Item

TRANSCRIPT_WAIT_S = 3.0


@dataclass(frozen=True)
class Change:
    tool: Tool
    arguments: Json

    @property
    def key(self) -> str:
        spelled = orjson.dumps(self.arguments, option=orjson.OPT_SORT_KEYS).decode()
        return self.tool.spec.name + spelled


@dataclass(frozen=True)
class Question:
    change: Change
    read_back: str
    language: str


class Changes:
    def __init__(self, call_id: UUID, history: Sequence[Item]) -> None:
        self._call_id, self._history = call_id, history
        self._questions: list[Question] = []
        self._made: list[tuple[Change, Result]] = []
        self.transcribed = asyncio.Event()  # set whenever a turn of the caller's becomes final

    def result_if_made(self, change: Change) -> Result | None:
        """Asking again is a retry, unless the same tool has made another change since.

        One whose outcome is unknown is never made again.
        """
        by_tool = [each for each in self._made if each[0].tool.spec.name == change.tool.spec.name]
        for place, (made, result) in enumerate(reversed(by_tool)):
            if made.key == change.key and (place == 0 or isinstance(result, Failed)):
                return result
        return None

    def idempotency_key(self, change: Change) -> UUID:
        """A change that failed keeps its key when it is tried again."""
        return uuid5(self._call_id, f"{len(self._made)} {change.key}")

    def made(self, change: Change, result: Result) -> None:
        self._made.append((change, result))

    def asked(self, change: Change, read_back: str, language: str) -> None:
        """Only the latest change that has a given read-back can be the one that a yes is for."""
        self._questions = [
            *(
                q
                for q in self._questions
                if read_back != q.read_back and change.key != q.change.key
            ),
            Question(change, read_back, language),
        ]

    async def take_yes(self, change: Change) -> bool:
        """Whether the caller has agreed to this change. A read-back serves once."""
        question = next((each for each in self._questions if each.change.key == change.key), None)
        if question is None:
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(TRANSCRIPT_WAIT_S):
                while consent.awaits_transcript(self._history):
                    self.transcribed.clear()
                    await self.transcribed.wait()
        if question not in self._questions:  # another took it during the wait
            return False
        self._questions.remove(question)
        return self._agreed(question)

    def was_offered(self, change: Change, asked: Result, language: str) -> bool:
        """Whether the caller has just said yes to an offer that makes its read-back needless."""
        return consent.took_offer(self._history, change.tool.spec, asked, language)

    def agreed_but_not_made(self) -> list[Change]:
        return [question.change for question in self._questions if self._agreed(question)]

    def _agreed(self, question: Question) -> bool:
        return consent.agreed(self._history, question.read_back, question.language)


def refusal_to_say(tool: Tool, result: Result, language: str) -> str:
    """What the caller must hear of a change that was refused, failed or may not have been made.

    A missing value or a bad argument is no refusal: the model asks for it, or tries again.
    """
    if not (tool.spec.changes_things and isinstance(result, Refused | Failed)):
        return ""
    if result.code == "bad_arguments":
        return ""
    with translation.override(language):
        return result.message or _("I'm afraid that could not be done.")
