"""Saved test calls: one JSON object a line, with what is expected of each."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from tools.language import packs
from voiceapp.calls.scripted.caller import BadScript, Report, ScriptedTurn, read_turn

MAX_FILE_BYTES = 5 * 2**20

OneOrMore = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Expectation(BaseModel, extra="forbid"):
    tools: OneOrMore | None = None  # each is chosen at some point; an empty list means none is
    says: OneOrMore = []
    never_says: OneOrMore = []

    def faults(self, report: Report) -> list[str]:
        said = _fold(" ".join(turn.said for turn in report.turns))
        used = {run.name for turn in report.turns for run in turn.tools}
        used |= {turn.chosen_tool for turn in report.turns if turn.chosen_tool}
        return [
            *([f"broke down: {report.call.failure}"] if report.call.failure else []),
            *(f"did not use {name}" for name in self.tools or [] if name not in used),
            *(f"used {name}" for name in sorted(used) if self.tools == []),
            *(f"did not say “{words}”" for words in self.says if _fold(words) not in said),
            *(f"said “{words}”" for words in self.never_says if _fold(words) in said),
        ]


class Rehearsal(BaseModel, extra="forbid"):
    turns: list[str] = Field(min_length=1, max_length=100)
    name: str | None = None
    lang: Literal[*packs.languages()] | None = None  # type: ignore[valid-type]
    email: str | None = Field(None, alias="as")
    expect: Expectation = Expectation()


def read_rehearsals(path: Path) -> list[tuple[Rehearsal, list[ScriptedTurn]]]:
    """Every line is checked, WAV files included, before any call is made."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadScript(f"{path} is over {MAX_FILE_BYTES // 2**20} MB: split it.")
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise BadScript(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadScript(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    rehearsals = [_read(line, number, path) for number, line in enumerate(lines, 1) if line.strip()]
    if not rehearsals:
        raise BadScript(f"{path} holds no call.")
    return rehearsals


def _read(line: str, number: int, path: Path) -> tuple[Rehearsal, list[ScriptedTurn]]:
    try:
        rehearsal = Rehearsal.model_validate_json(line)
        return rehearsal, [read_turn(turn, path.parent) for turn in rehearsal.turns]
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "each line is one JSON object"
        raise BadScript(f"{path}, line {number}: {where}: {fault['msg']}.") from None
    except BadScript as error:
        raise BadScript(f"{path}, line {number}: {error}") from None


def _fold(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
