"""A call's timeline, as the caller's turns and what followed from each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tools.models import ToolRun
from voiceapp.calls.models import Entry
from voiceapp.calls.record.masked_record import Row

Kind = Entry.Kind


@dataclass
class Turn:
    heard: str = ""  # empty for what came before the caller spoke
    entry_id: int | None = None  # of what was heard
    understood: list[str] = field(default_factory=list)
    runs: list[ToolRun] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def turns_in(rows: Iterable[Row]) -> list[Turn]:
    turns = [Turn()]
    for row in rows:
        match row:
            case ToolRun():
                turns[-1].runs.append(row)
            case Entry(kind=Kind.CALLER, text=text) if text:
                turns.append(Turn(text, row.pk))
            case Entry(kind=Kind.UNDERSTOOD):
                turns[-1].understood = row.text.splitlines()
            case Entry(kind=Kind.AGENT):
                turns[-1].said.append(row.text)
            case Entry(kind=Kind.NOTICE):
                turns[-1].notices.append(row.text)
    return [turn for turn in turns if turn.heard or turn.notices]
