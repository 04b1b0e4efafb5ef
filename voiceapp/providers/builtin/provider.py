"""The built-in engine as one more provider: it listens, asks its policy, and says the answer."""

import asyncio
import time
from collections.abc import Callable, Sequence

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from tools.results import Json
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import Item, Message, agent_messages, snapshot
from voiceapp.providers.base import Capabilities, Provider, ProviderError, Setup
from voiceapp.providers.builtin import model_pool, models
from voiceapp.providers.builtin.dialogue.policy import RulePolicy
from voiceapp.providers.builtin.dialogue.response import parts_of
from voiceapp.providers.builtin.fit import fit_of
from voiceapp.providers.builtin.hearing.echo import Echo
from voiceapp.providers.builtin.hearing.end_of_turn import Fit
from voiceapp.providers.builtin.hearing.listener import Listener
from voiceapp.providers.builtin.hearing.utterance import Utterance
from voiceapp.providers.builtin.llm.chat_policy import ChatPolicy, chat_problem
from voiceapp.providers.builtin.speaking.responder import Responder

NO_VOICE = _("My voice in this language is not installed, so my answers are shown as text.")
HINT_IGNORED = _(
    "The agent will not follow that hint. It can only offer one of its tools, as in"
    " “offer a callback”. To say anything else, take over the call."
)
CLIP_WANTED_IN_S = 2.0


def policy_for(setup: Setup) -> RulePolicy:
    return ChatPolicy(setup) if settings.LLM_URL else RulePolicy(setup)


def _is_being_said(item: Item) -> bool:
    return isinstance(item, Message) and item.role == "caller" and not item.final


class BuiltinProvider(Provider):
    label = "The built-in engine"

    _policy: RulePolicy
    _listener: Listener
    _responder: Responder

    def __init__(self, setup: Setup, emit: Callable[[events.Event], None]) -> None:
        super().__init__(setup, emit)
        self._echo = Echo()
        self._hints: asyncio.Queue[str] = asyncio.Queue()

    @classmethod
    def capabilities(cls) -> Capabilities:
        return Capabilities(max_calls=settings.MAX_BUILTIN_CALLS)

    @classmethod
    def problem(cls, setup: Setup) -> str:
        return models.missing(setup)

    @classmethod
    def prepare(cls, setup: Setup) -> None:
        models.prepare(setup)

    @classmethod
    async def check_services(cls, setup: Setup) -> str:
        return await chat_problem(setup) if settings.LLM_URL else ""

    @classmethod
    def preview(cls, setup: Setup) -> Json:
        return {
            "recogniser": settings.RECOGNISERS[setup.language],
            "voice": cls.voice_id(setup),
            "tools": [tool.declaration() for tool in setup.tools],
        }

    @classmethod
    def voice_id(cls, setup: Setup) -> str:
        return models.voice_name(setup)

    @classmethod
    async def render(cls, setup: Setup, text: str, *, exact: bool = False) -> bytes:
        if not (voice := await model_pool.load(lambda: models.voice_for(setup))):
            name = cls.voice_id(setup)
            raise ProviderError(f"The voice {name} is missing: run `voiceapp fetch_models`.")
        clauses = voice.say(text, setup.language, due=time.monotonic() + CLIP_WANTED_IN_S)
        return b"".join([audio async for audio in clauses])

    async def run(self) -> None:
        await model_pool.load(self._load)
        self.emit(events.ProviderReady())
        if not self._responder.voice:
            with translation.override(self.setup.language):
                notice = str(NO_VOICE)
            self.emit(events.TroubleNoted(notice, tell_caller=True))
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._policy.warm())
                tasks.create_task(self._listener.run())
                tasks.create_task(self._responder.run())
                tasks.create_task(self._report_ignored_hints())
        except* ProviderError as errors:
            raise errors.exceptions[0] from None
        finally:
            await self._policy.close()

    async def _report_ignored_hints(self) -> None:
        while True:
            if await self._policy.ignores(await self._hints.get()):
                with translation.override(self.setup.language):
                    notice = str(HINT_IGNORED)
                self.emit(events.TroubleNoted(notice))

    def _load(self) -> None:
        self._listener = Listener(self.setup, self._echo, self)
        self._policy = policy_for(self.setup)
        self._responder = Responder(self._policy, models.voice_for(self.setup), self.emit)

    # From the session

    def hear(self, audio: bytes) -> None:
        self._listener.hear(audio)

    def playing(self, audio: bytes) -> None:
        self._echo.playing(audio)

    def cleared(self) -> None:
        self._echo.cleared()

    def send(self, command: commands.ProviderCommand) -> None:
        match command:
            case commands.Replay(history):
                self._responder.history = history
            case commands.AddItem(Message("system", hint)):
                self._hints.put_nowait(hint)
            case commands.RequestResponse():
                self._responder.respond()
            case commands.CancelResponse(response_id) if response_id == self._responder.response_id:
                self._responder.stop()

    # From the listener

    def expected_formats(self) -> Sequence[str]:
        return self._policy.expected_formats()

    def expected_terms(self) -> Sequence[str]:
        return self._policy.expected_terms(self.setup.caller_terms)

    def asked_a_question(self) -> bool:
        said = agent_messages(self._responder.history)
        return bool(said) and said[-1].final and "?" in said[-1].text

    async def rehearse(self, text: str) -> Fit:
        """No tool is run. The choice and the first clause are kept, for when the turn is over."""
        history = [each for each in self._responder.history if not _is_being_said(each)]
        state = await self._policy.foresee([*history, Message("caller", text, spoken=True)])
        opening = next((part for part in parts_of(state) if isinstance(part, str)), "")
        if (voice := self._responder.voice) and opening and not settings.LLM_URL:
            await anext(voice.say(opening, self.setup.language, due=time.monotonic()), None)
        return fit_of(text, self._policy.awaited(), state, self.setup)

    def turn_began(self) -> None:
        self._responder.stop()
        self.emit(events.SpeechStarted())

    def turn_grew(self, turn: Utterance) -> None:
        self.emit(events.CallerTranscribed(turn.id, turn.text, final=False))

    def turn_ended(self, turn: Utterance, ago_s: float) -> None:
        self.emit(events.SpeechStopped(turn.id, ago_s))
        self.emit(events.CallerTranscribed(turn.id, turn.text, distorted=turn.is_clipped))
        self._responder.note_spoken(turn.text)
        # With no words, it was a cough or an "okay": what it stopped is still to be said.
        self._responder.respond(resuming=not turn.text)
        was_stopped = turn.cut_in and turn.stopped_agent
        match snapshot(self._responder.history)[-1:]:
            case [Message("agent", phrase, fixed=True, offer=offer)] if was_stopped:
                self.emit(events.PhraseOrdered(phrase, remember=True, offer=offer))
