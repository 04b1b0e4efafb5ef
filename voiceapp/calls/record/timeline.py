"""One call's record: its timeline as it happens, and its row."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from tools.masking import without_written_cards
from tools.models import ToolRun
from tools.results import Error, Json, Result, from_json
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record import metrics
from voiceapp.calls.record.answers import Answers
from voiceapp.calls.record.concerns import Concerns
from voiceapp.calls.record.masked_record import MaskedRecord
from voiceapp.calls.record.notes import EntryNote, Note, RunNote
from voiceapp.calls.record.timeline_writer import writer
from voiceapp.calls.tool_runs import saved_runs
from voiceapp.conversation import commands, events
from voiceapp.runtime.database import DATABASE_DOWN, in_database, retry_while_down

logger = logging.getLogger(__name__)

# What the session keeps up to date. The state and the operator are moved by `control`.
OWN_FIELDS = (
    "provider",
    "language",
    "failure",
    "concerns",
    "paid_seconds",
    "input_tokens",
    "output_tokens",
    "cost",
    "longest_silence_ms",
    "recording",
    "recording_started_at",
)


class Timeline:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.masked = MaskedRecord(call.id)
        self.runs: list[ToolRun] = []  # finished, and not masked
        self.chosen_tool = self.last_trouble = ""
        self._began_at: dict[str, datetime] = {}  # of each entry
        self._unfinished: dict[str, EntryNote] = {}
        self._hosted: dict[str, ToolRun] = {}
        self._concerns, self._concerns_changed = Concerns(), asyncio.Event()
        self._answers = Answers(on_miss=self._concerns.missed)

    def write(
        self, kind: str, text: str, *, key: str = "", duration_ms: int = 0, final: bool = True
    ) -> None:
        key = key[-100:] or f"{kind}-{len(self._began_at)}"
        if kind == Entry.Kind.CALLER and key not in self._began_at:
            self._turn_began()
        call, at = self.call, self._began_at.setdefault(key, timezone.now())
        to_an_operator = kind == Entry.Kind.CALLER and call.state == Call.State.OPERATOR
        note = EntryNote(key, kind, at, text, duration_ms, call.language, final, to_an_operator)
        if final:
            self._unfinished.pop(key, None)
        else:
            self._unfinished[key] = note
        self._note(note)

    def observe(self, event: events.Event) -> None:
        """Note what concerns the record alone."""
        match event:
            case events.SpeechStopped(item_id):  # its words may come after the answer to them
                self._began_at.setdefault(item_id[-100:], timezone.now())
                self._turn_began()
            case events.UsageReported(input_tokens, output_tokens, cost):
                self.call.input_tokens += input_tokens
                self.call.output_tokens += output_tokens
                self.call.cost += cost
            case events.ToolChosen(name):
                self.chosen_tool = name
            case events.TurnUnderstood(text):
                self.write(Entry.Kind.UNDERSTOOD, text)
            case events.QuestionUnanswered(text):
                self.write(Entry.Kind.UNANSWERED, text)
            case events.HintGiven(text):
                self.write(Entry.Kind.HINT, text)
            case events.TroubleNoted(text):
                self.write(Entry.Kind.NOTICE, text)
            case events.HostedToolStarted(tool_call_id, name, arguments):
                run = ToolRun(call_id=self.call.id, name=name, arguments={"arguments": arguments})
                self._hosted.setdefault(tool_call_id, run)
            case events.HostedToolFinished(tool_call_id, ok) if tool_call_id in self._hosted:
                output = {"run_by": self.call.provider} | ({} if ok else {"error": "failed"})
                self.tool_finished(self._hosted.pop(tool_call_id), from_json(output))

    def waited(self, wait: commands.RecordWait) -> None:
        self.write(Entry.Kind.WAIT, "", key=f"turn-{wait.turn}", duration_ms=wait.answer_ms)
        self.call.longest_silence_ms = max(self.call.longest_silence_ms, wait.longest_silence_ms)
        metrics.waits.observe(wait.answer_ms / 1000)

    def provider_lost(self, cause: str) -> None:
        cause = without_written_cards(cause)  # a provider's error may quote what it was sent
        logger.warning("%s", cause, extra={"call": self.call.id})
        metrics.provider_losses.labels(self.call.provider).inc()
        self.last_trouble = cause
        self.write(Entry.Kind.NOTICE, cause)

    def tool_started(self, run: ToolRun, secrets: Collection[str]) -> None:
        self.chosen_tool = run.name
        self._note(RunNote.of(run, secrets, self.call.language, final=False))

    def tool_finished(self, run: ToolRun, result: Result, role: str = "") -> None:
        run.output, run.state = result.json, saved_runs.state_of(result)
        run.duration_ms = round(1000 * (timezone.now() - run.started_at).total_seconds())
        self.runs.append(run)
        metrics.tool_runs.labels(run.name if run.config_id else "other", run.state).observe(
            run.duration_ms / 1000
        )
        self._note(RunNote.of(run, (), self.call.language, final=True))
        if isinstance(result, Error) and result.code == "no_answer":
            self.write(Entry.Kind.UNANSWERED, str(run.arguments.get("query", run.name)))
        self._answers.tool_finished(result, role)

    def update(self, only_if: Json | None = None, **more: Any) -> bool:
        """Bring the row up to date, which also shows that the call's server is alive."""
        fields = {name: getattr(self.call, name) for name in OWN_FIELDS}
        row = Call.objects.filter(pk=self.call.pk, **only_if or {})
        return bool(row.update(seen_at=timezone.now(), **fields, **more))

    async def announce(self) -> None:
        with suppress(*DATABASE_DOWN):  # the next save will do
            await in_database(self.update)
            await in_database(control.announce, self.call.id)

    async def announce_concerns(self) -> None:
        while await self._concerns_changed.wait():
            self._concerns_changed.clear()
            await self.announce()

    async def close(self, reason: str) -> None:
        logger.info("Call ended: %s", reason, extra={"call": self.call.id})
        metrics.calls.labels(self.call.provider, reason).inc()
        for tool_call_id in list(self._hosted):
            self.observe(events.HostedToolFinished(tool_call_id, ok=False))
        for note in self._unfinished.values():
            self._note(note._replace(final=True))
        self.masked.close()
        writer.look_at(self.masked)
        ending = partial(
            self.update,
            state=Call.State.ENDED,
            ended_at=timezone.now(),
            end_reason=reason,
            # An outcome that the desk has set, such as a callback, stands.
            outcome=Coalesce(NullIf("outcome", Value("")), Value(self._outcome(reason))),
        )
        await asyncio.wrap_future(writer.flush())
        await in_database(retry_while_down, ending)
        await in_database(control.announce, self.call.id)

    def _outcome(self, reason: str) -> str:
        if reason == "forwarded":
            return Call.Outcome.TRANSFERRED
        if self.call.failure or reason == "restart":
            return Call.Outcome.FAILED
        if self._answers.is_left_with_staff:
            return Call.Outcome.WITH_STAFF
        if self.call.state == Call.State.QUEUED or not self._answers.has_caller_spoken:
            return Call.Outcome.ABANDONED
        return Call.Outcome.RESOLVED if self._answers.ends_on_one else Call.Outcome.UNRESOLVED

    def _turn_began(self) -> None:
        self._answers.turn_began()
        self._concerns.turn_began()

    def _note(self, note: Note) -> None:
        match note:
            case EntryNote(kind=Entry.Kind.CALLER, final=True):
                self._answers.caller_said(note.text)
                self._concerns.caller_said(note.text)
            case EntryNote(kind=Entry.Kind.AGENT, final=True):
                self._answers.agent_said(note.text)
                self._concerns.agent_said(note.text)
            case EntryNote(kind=Entry.Kind.UNANSWERED):
                self._answers.missed()
        if note.final and (concerns := self._concerns.current) != self.call.concerns:
            self.call.concerns = concerns
            self._concerns_changed.set()
        self.masked.add(note)
        writer.look_at(self.masked)
