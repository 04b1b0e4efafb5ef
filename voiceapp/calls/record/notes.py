"""What a call notes for its record. These are not masked, and are far cheaper than models."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from tools.models import ToolRun
from tools.results import Json


class EntryNote(NamedTuple):
    key: str
    kind: str
    at: datetime
    text: str
    duration_ms: int
    language: str
    final: bool  # what is not is only for the board
    to_an_operator: bool


class RunNote(NamedTuple):
    key: UUID
    name: str
    config_id: int | None
    state: str
    changes_things: bool
    arguments: Json
    output: Json
    at: datetime
    duration_ms: int
    secrets: Collection[str]  # those of its arguments that the tool declares to be
    language: str
    final: bool

    @classmethod
    def of(cls, run: ToolRun, secrets: Collection[str], language: str, final: bool) -> "RunNote":
        what = (run.name, run.config_id, run.state, run.changes_things, run.arguments, run.output)
        return cls(run.id, *what, run.started_at, run.duration_ms, secrets, language, final)


Note = EntryNote | RunNote
