"""The policy that needs no language model: it plays the history through the dialogue's rules."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from tools.spoken import FORMATS
from voiceapp.conversation.events import Event, TurnUnderstood
from voiceapp.conversation.history import Item, Message, ToolUse, snapshot
from voiceapp.providers import terms
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin import model_pool
from voiceapp.providers.builtin.dialogue.interpreter import Interpreter
from voiceapp.providers.builtin.dialogue.moves import Moves
from voiceapp.providers.builtin.dialogue.outcomes import Outcomes
from voiceapp.providers.builtin.dialogue.response import parts_of
from voiceapp.providers.builtin.dialogue.rules import Rules
from voiceapp.providers.builtin.dialogue.state import Request, State
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.explaining import explain
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.parameters import Parameter
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for
from voiceapp.providers.builtin.understanding.training import classifier_for

MAX_TURN_CHARS = 2000

T = TypeVar("T")
Step = Message | list[ToolUse]


class Sentence(NamedTuple):
    text: str
    by_rules: bool = False


class Dialogue:
    """The state after each step of a call, for one agent in one language. Making one blocks."""

    def __init__(self, setup: Setup) -> None:
        understanding, self.tools = Understanding(setup.tools, setup.language), Toolset(setup.tools)
        moves = Moves(self.tools, understanding.phrasebook)
        self.interpreter = Interpreter(understanding, self.tools, setup.languages)
        self.understanding = understanding
        self.rules = Rules(moves, self.interpreter.arguments, setup.languages)
        self.outcomes = Outcomes(moves)

    def after(self, state: State, step: Step) -> State:
        match step:
            case Message("caller", text, answers=read_back, distorted=distorted, spoken=spoken):
                state = replace(state, is_distorted=state.is_distorted or distorted)
                state = replace(state, is_spoken=state.is_spoken or spoken)
                turn = self.interpreter.turn(state, text, on_button=bool(read_back))
                return self.rules.caller_said(state, turn)
            case Message("agent"):
                return self.rules.agent_said(state, step)
            case Message(_, text):
                return replace(state, hint=self.interpreter.hint(text) or state.hint)
            case _:
                return self.outcomes.tools_called(state, step)


class RulePolicy:
    """Reads the history and decides. It keeps no state that the history cannot give back."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        # Each step and the state after it, only to save playing them again.
        self._played: list[tuple[Step, State]] = []
        self._tried = self._played  # the same, or else for a turn that may not be over
        self._playing = threading.Lock()
        self._is_trained = False

    @cached_property
    def _dialogue(self) -> Dialogue:
        return Dialogue(self.setup)

    async def warm(self) -> None:
        """Train while the greeting plays, so that the first reply is as quick as the rest."""
        await self.follow(())

    async def close(self) -> None:
        """The call is over."""

    async def reply(self, history: Sequence[Item]) -> AsyncIterator[Sentence | Event]:
        parts = list(parts_of(await self.follow(history)))
        if self.setup.explains and (reasons := await asyncio.to_thread(self._explain)):
            yield TurnUnderstood(reasons)
        for part in parts or [phrasebook_for(self.setup.language).say("how_can_i_help")]:
            yield Sentence(part, by_rules=True) if isinstance(part, str) else part

    def awaited(self) -> list[Parameter]:
        """The values just asked for, as of the last reply: playing new steps would block."""
        return [p for _, state in self._played[-1:] for p in self._dialogue.tools.awaited(state)]

    def expected_formats(self) -> Sequence[str]:
        return [each.format for each in self.awaited() if each.format in FORMATS]

    def expected_terms(self, caller_terms: Sequence[str] = ()) -> Sequence[str]:
        """Words for the recogniser to listen for, the likeliest first, as of the last reply."""
        setup = replace(self.setup, caller_terms=caller_terms)
        for _, state in self._played[-1:]:
            if state.requests:
                tools, first = self._dialogue.tools, state.requests[0]
                choices = tools.specs[first.tool].spoken_choices()
                asked = [choice for name in first.asked for choice in choices.get(name, ())]
                return terms.sayable(asked) + terms.ranked(setup, [tools.specs[first.tool]])
        return terms.ranked(setup)

    async def follow(self, history: Sequence[Item]) -> State:
        """The state at the end of this history."""
        return await self._once_trained(partial(self._play, snapshot(history)))

    async def ignores(self, hint: str) -> bool:
        return not await self._once_trained(partial(self._request_in, hint))

    async def foresee(self, history: Sequence[Item]) -> State:
        """As `follow`, for a history that may not come true: what is expected stays as it is."""
        return await self._once_trained(partial(self._play, snapshot(history), is_final=False))

    async def _once_trained(self, job: Callable[[], T]) -> T:
        if not self._is_trained:
            await model_pool.load(partial(classifier_for, self.setup.tools, self.setup.language))
            self._is_trained = True
        return await asyncio.to_thread(job)

    def _explain(self) -> str:
        """The step that was last followed, if it is the caller's."""
        with self._playing:
            match [(None, State()), *self._played][-2:]:
                case [(_, before), (Message("caller", text, answers=read_back), _)]:
                    turn = self._dialogue.interpreter.turn(before, text, on_button=bool(read_back))
                    return explain(turn, self._dialogue.understanding)
            return ""

    def _meeting(self, step: Step, state: State) -> State:
        """The state to which a step is applied."""
        return state

    def _request_in(self, hint: str) -> Request | None:
        with self._playing:
            return self._dialogue.interpreter.hint(hint)

    def _play(self, history: Sequence[Item], *, is_final: bool = True) -> State:
        with self._playing:
            dialogue, state, played = self._dialogue, State(), []
            earlier = iter(self._tried)
            for step in _steps(history):
                same_step, after = next(earlier, (None, state))
                if same_step != step:
                    earlier, after = iter(()), dialogue.after(self._meeting(step, state), step)
                played.append((step, state := after))
            self._tried = played
            if is_final:
                self._played = played
            return state


def _steps(history: Sequence[Item]) -> Iterator[Step]:
    """Tools called together are one step, as is a turn or an answer said in two parts."""
    for role, group in groupby(history, lambda item: getattr(item, "role", None)):
        run = list(group)
        messages = [item for item in run if isinstance(item, Message)]
        if role == "caller":
            text = " ".join(each.text.strip() for each in messages).replace("’", "'")
            yield Message(
                "caller",
                text[-MAX_TURN_CHARS:],
                answers=messages[-1].answers,
                spoken=any(each.spoken for each in messages),
                distorted=any(each.distorted for each in messages),
            )
        elif messages:
            yield from (a for a, b in pairwise(messages) if not _goes_on(a, b))
            yield messages[-1]
        else:
            yield [item for item in run if isinstance(item, ToolUse)]


def _goes_on(first: Message, second: Message) -> bool:
    return first.interrupted and first.by_rules and second.by_rules
