"""Whether a tool did what it was asked. Every kind of tool has its whole reply judged here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tools.definitions.spec import ToolSpec
from tools.definitions.success import is_blank, value_at
from tools.definitions.templating import placeholders
from tools.kinds.evidence import reads_as_success, shows_success
from tools.kinds.prose import is_prose
from tools.kinds.reasons import fit_to_say, folded, reasons_in, wording
from tools.kinds.signs import ChangeReader, lookup_failed, words_of
from tools.outbound import OutboundError, status_error
from tools.registry import Json
from tools.spoken.words import fold

_REFUSALS = (400, 402, 409, 422)
_MAY_BE_REFUSALS = (403, 404, 406, 410, 412, 423, 424, 451)  # or else the tool is set up wrongly


class NotDone(OutboundError):
    """A reply that is no success. `reasons` are the server's own words, which may hold anything."""

    def __init__(
        self, cause: str, reasons: list[str], *, refused: bool = False, unsure: bool = False
    ) -> None:
        super().__init__(cause, unsure=unsure)
        self.reasons = reasons
        self.refused = refused


@dataclass(frozen=True)
class Reply:
    body: Any
    status: int = 200
    is_error: bool = False  # as MCP's `isError`, or the type of a problem document, says
    is_for_the_caller: bool = False  # prose that a tool wrote to be said


def judge(reply: Reply, spec: ToolSpec, arguments: Json, language: str) -> None:
    """Raise `NotDone` unless the reply answers a lookup, or shows that a change was made."""
    if reply.status >= 300 or reply.is_error:
        raise _error(reply, spec.changes_things)
    if not spec.changes_things:
        if lookup_failed(reply.body):
            raise _error(reply, changes_things=False)
        return
    signs = list(_reader(spec, arguments).signs(reply.body))
    reasons = [*reasons_in(reply.body), *(sign.words for sign in signs if sign.words)]
    reasons = list(dict.fromkeys(reasons))
    if field := next((sign.field for sign in signs if sign.refuses), ""):
        cause = f"The reply's field {field[:64]!r} shows a refusal."
        raise NotDone(cause, reasons, refused=True)
    doubts = [f"The reply's field {sign.field[:64]!r} leaves it in doubt." for sign in signs]
    doubts += _missing_evidence(reply, spec, arguments, language)
    if doubts:
        raise NotDone(doubts[0], reasons, unsure=True)


def reply_template(spec: ToolSpec, output: Json, language: str) -> str:
    """The template to say, or "" if it might contradict what the server says of a change."""
    template, summary = spec.reply.get(language, ""), output.get("summary")
    if not (spec.changes_things and isinstance(summary, str) and summary.strip()):
        return template
    is_a_title = len(output) > 1 and not is_prose(summary)  # as a calendar's event has
    agrees = reads_as_success(summary, _reader(spec, {}))
    return template if is_a_title or agrees or "summary" in placeholders(template) else ""


def _undoes(spec: ToolSpec) -> bool:
    """Going by its name, the verb that its description starts with, or its reply template."""
    purpose = " ".join([words_of(spec.name), *fold(spec.description).split()[:1]])
    replies = " ".join(spec.reply.values())
    return bool(wording("undoing").search(purpose) or wording("undone").search(replies))


def _reader(spec: ToolSpec, arguments: Json) -> ChangeReader:
    """A value that the success test lists, or that echoes an argument, is no bad sign."""
    listed = [(each.path.rpartition(".")[2], v) for each in spec.success for v in each.values]
    expected = {(folded(name), str(v).casefold()) for name, v in [*listed, *arguments.items()]}
    return ChangeReader(
        spec.name, expected, has_success_test=bool(spec.success), undoes=_undoes(spec)
    )


def _error(reply: Reply, changes_things: bool) -> NotDone:
    reasons = reasons_in(reply.body)
    if reply.status < 300:
        error, is_refusal = OutboundError("The server's reply reports an error."), True
    else:
        error, is_refusal = status_error(reply.status), reply.status in _REFUSALS
        if not reasons and not is_blank(reply.body):  # as in {"day": ["That day is full."]}
            reasons = reasons_in({"errors": reply.body})
    gave_up = reply.status // 100 != 4 and any(map(wording("timeout").search, reasons))
    crashed = reply.status < 300 and not reasons  # an MCP server keeps a crash's text to itself
    if error.unsure or gave_up or crashed:
        return NotDone(str(error), reasons, unsure=True)
    if fit_to_say(reasons):
        refused = is_refusal or reply.status in _MAY_BE_REFUSALS
    else:
        refused = changes_things and is_refusal and (bool(reasons) or reply.status in (402, 409))
    return NotDone(str(error), reasons, refused=refused)


def _missing_evidence(
    reply: Reply, spec: ToolSpec, arguments: Json, language: str
) -> Iterator[str]:
    body = reply.body
    fields = body if isinstance(body, dict) else {"result": body, "results": body}
    if reply.status == 202 and not any(each.values for each in spec.success):
        yield "The server answered with status 202: it has only taken the request."
    for condition in spec.success:
        if not condition.is_met(fields):
            yield f"The reply does not meet the success test: {condition}."
    paths = list(placeholders(spec.reply.get(language) or list(spec.reply.values())))
    for path in paths:
        # We add the summary of an empty reply, and the length of a long list, ourselves.
        found = (value_at(arguments | fields, p) for p in (path, path.removesuffix("_total")))
        if all(map(is_blank, found)) and not (path == "summary" and is_blank(body)):
            yield f"The reply lacks {path}, which the reply template names."
    is_vouched_for = spec.success or reply.status == 201 or reply.is_for_the_caller
    fills_template = any(not is_blank(value_at(fields, path)) for path in paths)
    if not (is_vouched_for or fills_template or shows_success(body, _reader(spec, arguments))):
        yield "Nothing in the reply shows that it worked. If it did, give the tool a success test."
