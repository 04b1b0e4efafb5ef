"""The one way from a call's notes to the board, the database and its tools: through its gate."""

import logging
import threading
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from tools.kinds.base import Tool
from tools.masking import MASK, Data, Gate, Passage, Source, without_written_cards
from tools.masking.arguments import without_cards
from tools.masking.values import storable
from tools.models import ToolRun
from tools.results import Json
from voiceapp.calls.models import Entry
from voiceapp.calls.record.notes import EntryNote, Note, RunNote

logger = logging.getLogger(__name__)

RECENT_ROWS = 16  # looked at again when more is learnt; older ones wait for the end of the call

Kind = Entry.Kind
SOURCES: dict[str, Source] = {
    Kind.CALLER: Source.CALLER,
    Kind.OPERATOR: Source.PERSON,
    Kind.HINT: Source.PERSON,
    Kind.UNANSWERED: Source.PERSON,
}
SAID_TO_THE_CALLER = (Kind.AGENT, Kind.PHRASE, Kind.OPERATOR)
Row = Entry | ToolRun


@dataclass(slots=True)
class Changes:
    news: list[Json] = field(default_factory=list)  # for the board
    rows: dict[Hashable, Row] = field(default_factory=dict)  # to be saved
    hides_more: bool = False  # than an earlier version of one of the rows


@dataclass(slots=True, eq=False)
class _Item:
    note: Note
    parts: dict[str, Passage | Data]  # the fields that are masked
    shown: Json | None = None
    stored: Json | None = None


class MaskedRecord:
    """`add` and `close` are for the event loop. The rest take time, so are for other threads."""

    def __init__(self, call_id: UUID) -> None:
        self._call_id, self._gate = call_id, Gate()
        self._lock = threading.Lock()
        self._unread: deque[Note | None] = deque()
        self._items: dict[Hashable, _Item] = {}
        self._recent: deque[Hashable] = deque(maxlen=RECENT_ROWS)
        self._stale: dict[Hashable, None] = {}  # a set, in order
        self._is_live = True

    def add(self, note: Note) -> None:
        self._unread.append(note)

    def close(self) -> None:
        """Nothing more will be learnt, so what was in doubt can be settled."""
        self._unread.append(None)

    def collect(self, changes: Changes) -> None:
        """Add what has changed since the last time."""
        with self._lock:
            self._catch_up()
            stale, self._stale = self._stale, {}
            for key in stale:
                with self._sparing_the_rest():
                    self._collect(self._items[key], changes)

    def row_of(self, run_id: UUID) -> ToolRun:
        """A run that has been noted, for whoever must save it at once."""
        with self._lock:
            self._catch_up()
            item = self._items[run_id]
            assert isinstance(item.note, RunNote)
            return self._run(item.note, self._fields(item, cautious=self._is_live))

    def arguments_for(self, tool: Tool, arguments: Json, language: str) -> Json:
        """What a tool may be given. It raises `ToolError` if they must be refused."""
        with self._lock:
            self._catch_up()
            return without_cards(self._gate, tool.spec, arguments, language)

    @contextmanager
    def _sparing_the_rest(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            logger.exception("An entry could not be masked", extra={"call": self._call_id})

    def _catch_up(self) -> None:
        notes = [self._unread.popleft() for _ in range(len(self._unread))]
        latest = {note.key: note for note in notes if note}
        known = self._gate.knowledge
        for note in notes:
            if note is None:
                self._gate.close()
                self._is_live = False
                self._stale = dict.fromkeys(self._items)
            elif note.final or isinstance(note, RunNote) or note is latest[note.key]:
                with self._sparing_the_rest():
                    self._read(note)
                if self._gate.knowledge != known:
                    known = self._gate.knowledge
                    self._stale |= dict.fromkeys(self._recent)

    def _read(self, note: Note) -> None:
        gate, earlier = self._gate, self._items.get(note.key)
        parts: dict[str, Passage | Data] = {}
        if isinstance(note, EntryNote):
            parts["text"] = gate.read(
                note.text,
                note.language,
                SOURCES.get(note.kind, Source.MACHINE),
                key=note.key,
                asks=note.kind in SAID_TO_THE_CALLER,
                final=note.final,
            )
        else:
            for secret in note.secrets:
                gate.secrets.add_as_said(secret, note.language)
            parts["arguments"] = (
                earlier.parts["arguments"]
                if earlier
                else Data(gate, note.arguments, note.language, Source.PERSON)
            )
            parts["output"] = Data(gate, note.output, note.language, Source.MACHINE)
        self._items[note.key], self._stale[note.key] = _Item(note, parts), None
        if not earlier and (isinstance(note, RunNote) or note.kind != Kind.WAIT):
            self._recent.append(note.key)

    def _fields(self, item: _Item, *, cautious: bool) -> Json:
        return {
            name: part.masked(cautious=cautious)
            if isinstance(part, Data)
            else self._gate.masked(part, cautious=cautious)
            for name, part in item.parts.items()
        }

    def _collect(self, item: _Item, changes: Changes) -> None:
        note, shown = item.note, self._fields(item, cautious=False)
        if shown != item.shown:
            item.shown = shown
            changes.news.append(self._news(item) | shown)
        if not note.final:
            return
        stored = self._fields(item, cautious=True) if self._is_live else shown
        if stored == item.stored:
            return
        changes.hides_more |= bool(item.stored) and _masks(stored) > _masks(item.stored)
        item.stored = stored
        changes.rows[self._call_id, note.key] = (
            self._entry(note, stored) if isinstance(note, EntryNote) else self._run(note, stored)
        )

    def _news(self, item: _Item) -> Json:
        note = item.note
        news: Json = {"call": str(self._call_id), "at": note.at.isoformat()}
        news |= {"duration_ms": note.duration_ms}
        if isinstance(note, RunNote):
            name = _name(note)
            return news | {"what": "tool", "id": str(note.key), "name": name, "state": note.state}
        if note.to_an_operator and isinstance(passage := item.parts["text"], Passage):
            news["for_operator"] = self._gate.without_cards(passage)
        return news | {"what": "entry", "key": note.key, "kind": note.kind, "final": note.final}

    def _entry(self, note: EntryNote, masked: Json) -> Entry:
        fields = {"key": storable(note.key), "kind": note.kind, "duration_ms": note.duration_ms}
        return Entry(call_id=self._call_id, at=note.at, **fields, **masked)

    def _run(self, note: RunNote, masked: Json) -> ToolRun:
        names = ("config_id", "state", "changes_things", "duration_ms")
        fields = {name: getattr(note, name) for name in names} | masked
        return ToolRun(
            note.key, call_id=self._call_id, name=_name(note), started_at=note.at, **fields
        )


def _name(note: RunNote) -> str:
    """A model may have made it up."""
    return without_written_cards(storable(note.name[:128]))


def _masks(fields: Json | None) -> int:
    return str(fields).count(MASK)
