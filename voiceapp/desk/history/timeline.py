"""A call's entries and tool runs in order of time, and the summary shown to an operator."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Subquery

from tools.models import ToolRun
from tools.registry import python_tools
from tools.results import Done, Error, Result
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.masked_record import Row

Kind = Entry.Kind
SPOKEN = (Kind.CALLER, Kind.AGENT, Kind.PHRASE, Kind.OPERATOR)
SHORTEST_REQUEST_WORDS = 3  # anything shorter is a yes, a number or a greeting
MOST_IN_A_SUMMARY = 3


def rows_of(call: Call) -> list[Row]:
    rows: list[Row] = [*call.entries.all(), *ToolRun.objects.filter(call_id=call.pk)]
    return sorted(rows, key=time_of)


def time_of(row: Row) -> datetime:
    return row.at if isinstance(row, Entry) else row.started_at


def row_from(update: dict[str, Any]) -> Row:
    """An unsaved row, built from a live update."""
    at, duration_ms = datetime.fromisoformat(update["at"]), update["duration_ms"]
    if update["what"] == "entry":
        fields = {name: update[name] for name in ("key", "kind", "text")}
        return Entry(at=at, duration_ms=duration_ms, **fields)
    fields = {name: update[name] for name in ("id", "name", "state", "arguments", "output")}
    return ToolRun(started_at=at, duration_ms=duration_ms, **fields)


def last_utterance() -> Subquery:
    """An annotation: the last thing said on a call."""
    return Subquery(Entry.of_outer_call(*SPOKEN).order_by("-at").values("text")[:1])


def topics_of(calls: Sequence[Call]) -> dict[UUID, str]:
    """Each caller's first request, in one query."""
    said = defaultdict(list)
    for id, kind, text in Entry.objects.filter(call__in=calls).values_list("call", "kind", "text"):
        if kind == Kind.CALLER:
            said[id].append(text)
    return {id: _requests(turns)[0] for id, turns in said.items()}


def _requests(turns: list[str]) -> list[str]:
    requests = [turn for turn in turns if len(turn.split()) >= SHORTEST_REQUEST_WORDS]
    return list(dict.fromkeys(requests or turns[:1]))


@dataclass(frozen=True)
class Summary:
    reason: str  # a language model's, if one asked for the transfer
    asked: list[str]
    told: list[str]

    def __bool__(self) -> bool:
        return bool(self.reason or self.asked or self.told)


def summarise(rows: Sequence[Row]) -> Summary:
    runs = [each for each in rows if isinstance(each, ToolRun)]
    reasons = [run.arguments.get("reason", "") for run in runs if role_of(run) == "person"]
    # Only a tool's last result counts: an answer replaces its own request for a proof.
    last_results = {
        run.name: _words(run.result) for run in runs if role_of(run) not in ("person", "goodbye")
    }
    asked = _requests(
        [row.text for row in rows if isinstance(row, Entry) and row.kind == Kind.CALLER]
    )
    return Summary(
        reason=str(reasons[-1]) if reasons else "",
        asked=asked[:1] + asked[1:][1 - MOST_IN_A_SUMMARY :],
        told=list(filter(None, last_results.values()))[-MOST_IN_A_SUMMARY:],
    )


def role_of(run: ToolRun) -> str:
    return python_tools[run.name].role if run.name in python_tools else ""


def _words(result: Result) -> str:
    if isinstance(result, Error):
        return result.message
    return result.summary if isinstance(result, Done) else ""
