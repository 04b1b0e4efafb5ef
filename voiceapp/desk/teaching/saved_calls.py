"""Saved test calls, typed to the built-in engine's rules.

Each is one turn. It has no session, speech or record, and of the tools that it chooses only a
search of our own documents is run. So it files, sends and changes nothing.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tools import lessons, running
from tools.documents import taught
from tools.documents.excerpt import without_yes
from tools.documents.keywords import wording
from tools.kinds.base import Tool
from tools.kinds.file_search import FileSearch
from tools.models import Lesson
from tools.registry import ToolContext
from tools.results import Done, Error
from voiceapp.calls.agents.profile import setup_for
from voiceapp.calls.models import Agent
from voiceapp.conversation.events import ToolChosen, ToolRequested
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.dialogue.policy import Dialogue
from voiceapp.providers.builtin.dialogue.response import parts_of
from voiceapp.providers.builtin.dialogue.state import State


@dataclass(frozen=True)
class SavedCall:
    agent: Agent
    language: str
    turn: str
    tool: str
    lesson: Lesson | None = None  # none for a tool's first example


@dataclass(frozen=True)
class Result:
    call: SavedCall
    tool: str  # that was chosen
    said: str  # unless that depends on a tool that was not run
    has_passed: bool


def has_our_documents(tool: Tool) -> bool:
    return tool.spec.knows is not None


class Engine:
    """One agent in one language, with the lessons that are in force when it is made."""

    def __init__(self, agent: Agent, language: str) -> None:
        self.agent, self.language = agent, language
        self.setup, toolbox = setup_for(agent, "builtin", language)
        self.tools = toolbox.tools

    @cached_property
    def _dialogue(self) -> Dialogue:
        return Dialogue(self.setup)

    def example_calls(self) -> Iterator[SavedCall]:
        """Words can be added only to a request that is under way."""
        for spec in (each for each in self.setup.tools if each.role != "adds_words"):
            for example in spec.examples.get(self.language, [])[:1]:
                yield SavedCall(self.agent, self.language, example, spec.name)

    def make(self, call: SavedCall) -> Result:
        state = self._dialogue.after(State(), Message("caller", call.turn))
        parts = list(parts_of(state))
        tool = next((each.name for each in parts if isinstance(each, ToolChosen)), "")
        said = " ".join(each for each in parts if isinstance(each, str))
        request = next((each for each in parts if isinstance(each, ToolRequested)), None)
        if request and has_our_documents(self.tools[tool]):
            said = self._search(self.tools[tool], request)
        return Result(call, tool, said, tool == call.tool and self._is_right(said, call.lesson))

    def _search(self, tool: Tool, request: ToolRequested) -> str:
        context = ToolContext(language=self.language)
        match running.run(tool, context, json.loads(request.arguments)):
            case Done(summary=words) | Error(message=words):
                return words
        return ""

    def _is_right(self, said: str, lesson: Lesson | None) -> bool:
        if not (lesson and lesson.has_answer):
            return True
        hit = taught.hit_of(lesson, FileSearch(self.tools[lesson.tool].config).collections)
        return bool(hit and (without_yes(hit.excerpt) or hit.excerpt).casefold() in said.casefold())


def run_all(in_force: Sequence[Lesson]) -> list[Result]:
    """A call for each wording of each lesson, and for the first example of each tool.

    It raises `ModelMissing` if a language's embedder has not been downloaded.
    """
    with lessons.supposing(in_force):
        engines = [Engine(agent, code) for agent in Agent.objects.all() for code in agent.languages]
        results = [each.make(call) for each in engines for call in each.example_calls()]
        for lesson, turn in _expected(in_force):
            results += _result_of(lesson, turn, engines)
        return results


def _expected(in_force: Sequence[Lesson]) -> list[tuple[Lesson, str]]:
    """A wording that a later lesson has taken is expected of that one alone, once it is saved."""
    latest = {
        (lesson.language, wording(turn), bool(lesson.pk)): (lesson, turn)
        for lesson in in_force
        for turn in lesson.questions
    }
    return list(latest.values())


def _result_of(lesson: Lesson, turn: str, engines: list[Engine]) -> Iterator[Result]:
    """With the first agent that can use it. If its tool is gone, it fails."""
    speaking = [each for each in engines if each.language == lesson.language]
    able = [each for each in speaking if lesson.tool in each.tools]
    for engine in (able or speaking)[:1]:
        yield engine.make(SavedCall(engine.agent, lesson.language, turn, lesson.tool, lesson))
