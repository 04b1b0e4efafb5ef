"""One call's record: its timeline as it happens, and its row."""

import asyncio
import logging
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from tools.masking import pieces_of_a_card
from tools.models import ToolRun
from tools.results import Done, Error, Json, Result, from_json
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record import metrics
from voiceapp.calls.record.timeline_writer import Note, Row, writer
from voiceapp.calls.tool_runs import saved_runs
from voiceapp.conversation import commands, events
from voiceapp.runtime.database import DATABASE_DOWN, in_database, retry_while_down

logger = logging.getLogger(__name__)

# What the session keeps up to date. The state and the operator are moved by `control`.
OWN_FIELDS = (
    "provider",
    "language",
    "failure",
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
        self.secrets: frozenset[str] = frozenset()  # the proofs that the caller has given
        self.runs: list[ToolRun] = []  # finished, and not masked
        self.chosen_tool = self.last_trouble = ""
        self._entries: dict[str, Entry] = {}  # not masked
        self._unfinished: set[str] = set()
        self._hosted: dict[str, ToolRun] = {}
        self._found_an_answer = self._gave_an_answer = self._said_goodbye = False

    def write(
        self, kind: str, text: str, *, key: str = "", duration_ms: int = 0, final: bool = True
    ) -> None:
        entry = self._entry(key or f"{kind}-{len(self._entries)}", kind)
        entry.text, entry.duration_ms = text, duration_ms
        (self._unfinished.discard if final else self._unfinished.add)(entry.key)
        if final and kind == Entry.Kind.CALLER:
            turns = [each.text for each in self._entries.values() if each.kind == kind]
            self._learn(pieces_of_a_card(turns[-4:], self.call.language))
        self._note(entry, final=final)

    def observe(self, event: events.Event) -> None:
        """Note what concerns the record alone."""
        match event:
            case events.SpeechStopped(item_id):  # its words may come after the answer to them
                self._entry(item_id, Entry.Kind.CALLER)
            case events.UsageReported(input_tokens, output_tokens, cost):
                self.call.input_tokens += input_tokens
                self.call.output_tokens += output_tokens
                self.call.cost += cost
            case events.ToolChosen(name):
                self.chosen_tool = name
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
        self._gave_an_answer = self._found_an_answer
        metrics.waits.observe(wait.answer_ms / 1000)

    def provider_lost(self, cause: str) -> None:
        logger.warning("%s", cause, extra={"call": self.call.id})
        metrics.provider_losses.labels(self.call.provider).inc()
        self.last_trouble = cause
        self.write(Entry.Kind.NOTICE, cause)

    def tool_started(self, run: ToolRun, secrets: set[str]) -> None:
        self.chosen_tool = run.name
        self._learn(secrets)
        self._note(run, final=False)

    def tool_finished(self, run: ToolRun, result: Result, role: str = "") -> None:
        run.output, run.state = result.json, saved_runs.state_of(result)
        run.duration_ms = round(1000 * (timezone.now() - run.started_at).total_seconds())
        self.runs.append(run)
        metrics.tool_runs.labels(run.name if run.config_id else "other", run.state).observe(
            run.duration_ms / 1000
        )
        self._note(run)
        if isinstance(result, Error) and result.code == "no_answer":
            self.write(Entry.Kind.UNANSWERED, str(run.arguments.get("query", run.name)))
        done = isinstance(result, Done)
        self._found_an_answer |= done and role not in ("person", "goodbye")
        self._said_goodbye = done and role == "goodbye"

    def update(self, only_if: Json | None = None, **more: Any) -> bool:
        """Bring the row up to date, which also shows that the call's server is alive."""
        fields = {name: getattr(self.call, name) for name in OWN_FIELDS}
        row = Call.objects.filter(pk=self.call.pk, **only_if or {})
        return bool(row.update(seen_at=timezone.now(), **fields, **more))

    async def announce(self) -> None:
        with suppress(*DATABASE_DOWN):  # the next save will do
            await in_database(self.update)
            await in_database(control.announce, self.call.id)

    async def close(self, reason: str) -> None:
        logger.info("Call ended: %s", reason, extra={"call": self.call.id})
        metrics.calls.labels(self.call.provider, reason).inc()
        for tool_call_id in list(self._hosted):
            self.observe(events.HostedToolFinished(tool_call_id, ok=False))
        for key in self._unfinished:
            self._note(self._entries[key])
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
        if not self._gave_an_answer or self.call.state == Call.State.QUEUED:
            return Call.Outcome.ABANDONED
        return Call.Outcome.RESOLVED if self._said_goodbye else Call.Outcome.ANSWERED

    def _learn(self, secrets: set[str]) -> None:
        """A secret is known for one only after it was said and written down, so write again."""
        if secrets <= self.secrets:
            return
        self.secrets |= secrets
        for entry in self._entries.values():
            if entry.text:
                self._note(entry, final=entry.key not in self._unfinished)
        for run in self.runs:
            self._note(run)

    def _entry(self, key: str, kind: str) -> Entry:
        key = key[-100:]
        if key not in self._entries:
            self._entries[key] = Entry(call_id=self.call.id, key=key, kind=kind)
        return self._entries[key]

    def _note(self, row: Row, *, final: bool = True) -> None:
        writer.note(Note(copy(row), self.call.language, self.secrets, final))
