"""A past call as a line for `voiceapp rehearse`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from tools.language.sentences import sentences
from tools.masking import MASK
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.answers import is_miss
from voiceapp.calls.record.masked_record import Row
from voiceapp.desk.history.timeline import role_of
from voiceapp.desk.live.callers import Caller

Kind, Outcome = Entry.Kind, Call.Outcome
BAD = (Outcome.UNRESOLVED, Outcome.ABANDONED, Outcome.FAILED)


def as_rehearsal(caller: Caller, rows: Sequence[Row]) -> dict[str, Any]:
    """Its proofs were masked, so a caller who proved an order is replayed as its customer."""
    call, rows = caller.call, list(_until_a_person_came(rows))
    turns = [text for text in _said(rows, Kind.CALLER) if any(map(str.isalnum, text))]
    line = {
        "name": f"Call {call.pk}",
        "lang": call.language,
        "as": call.email or next((order.email for order in caller.orders), ""),
        # To `rehearse`, a turn that ends like this is the name of a file.
        "turns": [re.sub(r"(?i)\.wav\s*$", ".wav.", text) for text in turns],
        "expect": _expected(call, rows),
    }
    return {key: value for key, value in line.items() if value != ""}


def _expected(call: Call, rows: Sequence[Row]) -> dict[str, list[str]]:
    """A good call is to go the same way, and a bad one is not to say again what made it bad."""
    replies = [list(sentences(text)) for text in _said(rows, Kind.AGENT) if text.strip()]
    wrong = [each for reply in replies for each in reply if is_miss(each)]
    if call.outcome == Outcome.RESOLVED or not (wrong or call.outcome in BAD):
        tools = [row.name for row in rows if isinstance(row, ToolRun)]
        return {"tools": list(dict.fromkeys(tools))}
    if not wrong and replies and call.revision == Call.Revision.CORRECTED:
        wrong = [max((each for reply in replies for each in reply), key=len)]
    # What was masked would never match.
    pieces = [max(each.split(MASK), key=len).strip() for each in wrong]
    return {"never_says": list(dict.fromkeys(filter(None, pieces)))}


def _until_a_person_came(rows: Sequence[Row]) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, Entry) and row.kind == Kind.OPERATOR:
            return
        yield row
        if isinstance(row, ToolRun) and role_of(row) == "person" and row.state == row.State.DONE:
            return


def _said(rows: Sequence[Row], kind: str) -> list[str]:
    return [row.text for row in rows if isinstance(row, Entry) and row.kind == kind]
