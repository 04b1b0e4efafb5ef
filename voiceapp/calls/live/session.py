"""One call while it lasts. Events go to the turn machine, and its commands are carried out."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Coroutine
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone, translation

from tools.registry import ToolContext
from tools.results import Done, Result, transfer_destination
from voiceapp.calls.agents import phrases
from voiceapp.calls.agents.profile import AgentProfile, profile_for
from voiceapp.calls.entry import admission
from voiceapp.calls.live.handover import Handover
from voiceapp.calls.live.heartbeat import Heartbeat
from voiceapp.calls.live.listeners import Listeners
from voiceapp.calls.live.messages import Messages
from voiceapp.calls.live.provider_connection import ProviderConnection
from voiceapp.calls.models import Call
from voiceapp.calls.record import metrics
from voiceapp.calls.record.audio import Recording
from voiceapp.calls.record.timeline import Timeline
from voiceapp.calls.tool_runs import consent
from voiceapp.calls.tool_runs.changes import refusal_to_say
from voiceapp.calls.tool_runs.dispatch import Dispatcher
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.turn import TurnMachine
from voiceapp.runtime.database import in_database
from voiceapp.runtime.logs import current_call

logger = logging.getLogger(__name__)

live_sessions: set["Session"] = set()
metrics.live_calls.set_function(lambda: len(live_sessions))


class Session:
    def __init__(
        self, call: Call, profile: AgentProfile, deliver: Callable[[do.TransportCommand], None]
    ) -> None:
        self.call, self.profile = call, profile
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        # Frames come by callback, outside any task of ours, so the call's id is carried by hand.
        self._context = copy_context()
        self._context.run(current_call.set, str(call.id))
        providers = call.agent.providers
        self._fallbacks = providers[providers.index(call.provider) + 1 :]
        self.turn = TurnMachine(
            profile.script,
            self._loop.time(),
            fallbacks=len(self._fallbacks),
            max_s=60 * settings.MAX_CALL_MINUTES,
            idle_s=settings.MAX_IDLE_SECONDS,
        )
        self.timeline = Timeline(call)
        self.listeners = Listeners(call.id)
        self.connection = ProviderConnection(self.handle)
        self.dispatcher = Dispatcher(call, self.turn.transcript.items, self.timeline)
        heartbeat = Heartbeat(self.timeline, self.connection)
        self.handover = Handover(self, heartbeat)
        self._messages = Messages(self, self.listeners, self.dispatcher.deliver, heartbeat.beat_now)
        self._destination = ""  # of a transfer
        self._has_crashed = False
        self._events: deque[on.Event] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._connecting: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf
        self._ended: asyncio.Future[str] = self._loop.create_future()
        self._asked_to_record = call.agent.record_calls and not call.is_rehearsal

    @classmethod
    async def open(cls, call: Call, deliver: Callable[[do.TransportCommand], None]) -> "Session":
        return cls(call, await _load_profile(call), deliver)

    async def run(self, on_start: Callable[[], None] = lambda: None) -> None:
        """Hold the call until it ends, then close its record."""
        live_sessions.add(self)
        logger.info("Call began on %s", self.call.provider, extra={"call": self.call.id})
        try:
            self._greet()
            on_start()
            if self.call.email:
                self._update_terms()
            self.spawn(self._messages.read())
            self.spawn(self.handover.watch())
            self.spawn(self.timeline.announce_concerns())
            await asyncio.shield(self._ended)
        finally:
            self.end("server_lost")
            await asyncio.shield(self._close())

    @property
    def is_over(self) -> bool:
        return self._ended.done()

    def hear(self, audio: bytes) -> None:
        if self._connecting:
            self.connection.hear(audio)
        elif self.handover.take_over:
            self.handover.take_over.caller_spoke(audio)
        self.listeners.add("caller", audio)

    def handle(self, event: on.Event) -> None:
        self._events.append(event)
        if len(self._events) > 1:
            return  # a command caused it, so it waits for that event's other commands
        while self._events:
            try:
                self._step(self._events[0])
            except Exception:
                logger.exception("The session crashed", extra={"call": self.call.id})
                self._fail()
            self._events.popleft()

    def send(self, command: do.TransportCommand) -> None:
        self._deliver(command)
        match command:
            case do.Play(audio, sound):
                self.connection.playing(audio)
                self.listeners.add("operator" if sound == "operator" else "agent", audio)
                if sound == "operator" and self.handover.take_over:
                    self.handover.take_over.operator_spoke(audio)
            case do.ClearPlayback():
                self.connection.cleared()
                self.listeners.clear()
            case do.Caption(key, speaker, text, final):
                self.timeline.write(speaker, text, key=key, final=final)
                if speaker == "caller" and final:
                    self.dispatcher.turn_transcribed()
                if speaker == "caller" and final and text:
                    self._caller_said(text)

    def end(self, reason: str) -> None:
        """Hang up now, with no last words."""
        if not self.is_over:
            self._ended.set_result(reason)
            self._deliver(do.HangUp(reason))

    def words(self, phrase: Any) -> str:
        """One of `phrases`, in the call's language."""
        with translation.override(self.call.language):
            return str(phrase)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run something for as long as the call lasts, at most."""
        task = self._loop.create_task(work, context=self._context.copy())
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        return task

    async def until_heard(self) -> None:
        while not self.turn.output.is_done(self._loop.time()):
            await asyncio.sleep(0.05)

    async def use_tool(self, name: str, arguments: str, *, confirmed: bool = False) -> Result:
        tool = self.profile.toolbox.tools.get(name)
        return await self.dispatcher.answer(tool, name, arguments, confirmed=confirmed)

    def _greet(self) -> None:
        self.send(do.ShowState("agent", self.call.language))
        self.handle(on.PhraseOrdered(self.profile.greeting, remember=True))
        if self._asked_to_record:
            # One who speaks over its closing "yes or no" has heard the question.
            question = self.words(phrases.MAY_WE_RECORD)
            self.handle(on.PhraseOrdered(question, remember=True, exact=True, spare_s=1.5))
        self.handle(on.AgentResumed())

    def _step(self, event: on.Event) -> None:
        self.timeline.observe(event)
        if self.is_over:
            return
        match event:
            case on.CallerLeft():
                self.end("caller_left")
            case on.LanguageRequested(language) if language in self.call.agent.languages:
                self.spawn(self._change_language(language))
            case on.TroubleNoted(text, tell_caller=True):
                self._deliver(do.Caption("trouble", "notice", text))
            case _:
                for command in self.turn.handle(event, now := self._loop.time()):
                    self._obey(command)
                if isinstance(event, on.MarkPlayed) and self.turn.output.playback.silent_at <= now:
                    self.connection.cleared()
                if self.turn.wake_at < self._timer_at:  # one that fires too early does no harm
                    self._set_timer(self.turn.wake_at)

    def _obey(self, command: do.Command) -> None:
        match command:
            case do.HangUp(reason):
                self.end(reason)
            case do.TransportCommand():
                self.send(command)
            case do.ProviderCommand():
                self.connection.send(command)
            case do.StartTool():
                self.spawn(self._run_tool(command))
            case do.RecordWait():
                self.timeline.waited(command)
            case do.RenderClip():
                self.spawn(self._render(command))
            case do.Connect(fall_back, after_s):
                self._disconnect(forget_audio=False)
                self._connecting = self.spawn(self._connect(fall_back, after_s))
            case do.Disconnect():
                self._disconnect(forget_audio=True)
            case do.RecordTrouble(cause):
                self.timeline.provider_lost(cause)
            case do.GiveUp():
                self.call.failure = self.timeline.last_trouble
                self.spawn(self.handover.go_on_without_provider())
            case do.Transfer():
                self.spawn(self.handover.transfer(self._destination))

    def _set_timer(self, at: float) -> None:
        if self._timer:
            self._timer.cancel()
        # A little late, or a loop that counts in milliseconds would fire early, and spin.
        self._timer, self._timer_at = self._loop.call_at(at + 0.001, self._wake), at

    def _wake(self) -> None:
        self._timer_at = inf
        self.handle(on.TimePassed())

    async def _run_tool(self, command: do.StartTool) -> None:
        tool = self.profile.toolbox.tools.get(command.name)
        result, then = await self.use_tool(command.name, command.arguments), ""
        role = tool.spec.role if tool else ""
        if role == "person" and (destination := transfer_destination(result)):
            self._destination, then = destination, "transfer"
        elif role == "goodbye" and isinstance(result, Done):
            then = "hang_up"
        refusal = ""
        if tool and self.profile.provider.capabilities().rewords_results:
            refusal = refusal_to_say(tool, result, self.call.language)
        self.handle(on.ToolFinished(command.tool_call_id, result, then, refusal))
        if not then:
            self._update_terms()

    def _update_terms(self) -> None:
        context = ToolContext(str(self.call.id), self.call.language, self.call.email)
        self.spawn(self.connection.update_terms(context))

    async def _render(self, clip: do.RenderClip) -> None:
        profile = self.profile
        audio = await profile.clips.render(clip.text, keep=clip.keep, exact=clip.exact)
        self._take_clip(profile, clip.text, audio)

    def _take_clip(self, profile: AgentProfile, text: str, audio: bytes) -> None:
        if profile is self.profile and not self.turn.output.clips.get(text):
            self.handle(on.ClipRendered(text, audio))

    async def _connect(self, fall_back: bool, after_s: float) -> None:
        if fall_back:
            try:
                await in_database(admission.move, self.call, self._fallbacks.pop(0))
            except admission.CallRefused:
                cause = f"{self.timeline.last_trouble} The fallback provider has no room."
                self.handle(on.ProviderLost(cause, retry=False))
                return
            await self._change_profile()
        await asyncio.sleep(after_s)
        self.spawn(self.profile.render_phrases(partial(self._take_clip, self.profile)))
        await self.connection.run(self.profile, self.call.address)

    def _disconnect(self, *, forget_audio: bool) -> None:
        self.connection.drop(forget_audio=forget_audio)
        if self._connecting:
            self._connecting.cancel()
            self._connecting = None

    async def _change_language(self, language: str) -> None:
        self.call.language = language
        await self._change_profile()
        if self._connecting:
            self.send(do.ShowState("agent", language))
            self.handle(on.AgentResumed(owes_answer=True))

    async def _change_profile(self) -> None:
        self.profile = await _load_profile(self.call)
        self.handle(on.ScriptChanged(self.profile.script))
        self.spawn(self.timeline.announce())

    def _caller_said(self, text: str) -> None:
        if self.handover.outage:
            self.handover.outage.caller_said(text)
        if self._asked_to_record:  # only the turn after the question can answer it
            self._asked_to_record = False
            question, history = self.words(phrases.MAY_WE_RECORD), self.turn.transcript.items
            if consent.said_yes_to(question, history, self.call.language):
                self.call.recording = f"recordings/{self.call.id}.wav"
                self.call.recording_started_at = timezone.now()
                self.listeners.recording = Recording(Path(self.call.recording.path))
                self.spawn(self.listeners.recording.keep_writing())
                self.spawn(self.timeline.announce())

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("The session crashed", exc_info=error, extra={"call": self.call.id})
            self._fail()

    def _fail(self) -> None:
        if self._has_crashed:
            self.end("failed")
        else:
            self._has_crashed = True
            self.call.failure = "A fault in the server. See its log."
            self.handle(on.EndOrdered("failed", self.words(phrases.APOLOGY)))

    async def _close(self) -> None:
        self._disconnect(forget_audio=True)
        if self._timer:
            self._timer.cancel()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.call.paid_seconds = self.connection.paid_s
        try:
            await self.dispatcher.close()
            await self.timeline.close(self._ended.result())
        finally:
            live_sessions.discard(self)


async def _load_profile(call: Call) -> AgentProfile:
    signed_in = bool(call.email)
    profile = await in_database(
        profile_for, call.agent, call.provider, call.language, signed_in=signed_in
    )
    return replace(profile, setup=replace(profile.setup, explains=call.is_rehearsal))
