"""What a tool answered, as a type. Shops and the database see its `json`."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

# Error codes that mean the tool did not work. Any other is the tool's own way of saying no.
FAILURES = ("failed", "timeout", "unknown_tool", "bad_arguments", "outcome_unknown")
# An error's key for a server's own words, which may be a stack trace. No model is sent it.
STAFF_NOTE = "staff_note"
# The fact by which a result shows that it has left a matter with staff, and says what comes next.
NEXT_STEP = "next_step"
_MARKS = ("is_report", "has_particulars")  # of a read-back


@dataclass(frozen=True)
class Done:
    json: Json
    summary: str  # the answer in a sentence or two, if the tool words its own
    facts: dict[str, str]  # a sentence each, by name, to answer follow-up questions
    offer: str  # a tool that it proposes, in the words of `offer_question`
    offer_question: str


@dataclass(frozen=True)
class NeedsConfirmation:
    json: Json
    read_back: str  # the question that the caller must say yes to
    preface: str = ""  # its opening, which need be heard only once
    is_report: bool = False  # a yes only tells staff of something, and changes nothing
    has_particulars: bool = False  # such as items, which must be heard whatever was offered

    @property
    def question(self) -> str:
        return self.read_back.removeprefix(self.preface).strip()


@dataclass(frozen=True)
class Error:
    json: Json
    code: str
    message: str  # for the caller
    offer: str  # a tool that the message proposes


@dataclass(frozen=True)
class NeedsInput(Error):
    ask: tuple[str, ...]  # parameters, any one of which would let the tool go on


class Refused(Error):
    """The tool worked, and its answer is no."""


class Failed(Error):
    """The tool did not work. The cause, for staff and the model, is the JSON's `detail`."""


Result = Done | NeedsConfirmation | Error


def from_json(output: Json) -> Result:
    if "error" in output:
        error = (output, str(output["error"]), _text(output, "message"), _text(output, "offer"))
        if isinstance(ask := output.get("ask"), list) and ask:
            return NeedsInput(*error, tuple(map(str, ask)))
        return Failed(*error) if output["error"] in FAILURES else Refused(*error)
    if output.get("status") == "needs_confirmation":
        texts = _text(output, "read_back"), _text(output, "preface")
        return NeedsConfirmation(output, *texts, *(output.get(key) is True for key in _MARKS))
    facts = _object(output, "facts")
    sentences = {name: _text(facts, name) for name in facts if _text(facts, name)}
    question = _text(output, "offer_question")
    offer = _text(output, "offer") if question else ""
    return Done(output, _text(output, "summary"), sentences, offer, question)


def offer_arguments(result: Result) -> Json:
    """What the tool that a result offers is to be called with, if the caller says yes."""
    return _object(result.json, "offer_arguments")


def for_model(result: Result) -> Json:
    ours = ("preface", *_MARKS) if isinstance(result, NeedsConfirmation) else (STAFF_NOTE,)
    return {key: value for key, value in result.json.items() if key not in ours}


def transfer_destination(result: Result) -> str:
    """Where a tool that brings in a person sends the call: "queue", "phone" or nowhere."""
    destination = result.json.get("to") if isinstance(result, Done) else None
    return destination if destination in ("queue", "phone") else ""


def _object(output: Json, key: str) -> Json:
    return output[key] if isinstance(output.get(key), dict) else {}


def _text(output: Json, key: str) -> str:
    return output[key] if isinstance(output.get(key), str) else ""
