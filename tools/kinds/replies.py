"""Turning what another server answered into a tool's output."""

from typing import Any

import httpx2
from django.utils.translation import gettext as _

from tools.kinds.reasons import folded, reasons_in, wording
from tools.kinds.signs import is_set
from tools.kinds.verdicts import NotDone, Reply
from tools.outbound import status_error
from tools.registry import Json, ToolError

MORE_RESULTS = {"more_results": True}
_NEXT_PAGE = {"next", "nextpage", "nextcursor", "nextpagetoken", "hasmore", "hasnextpage"}
_PAGING_SECTIONS = {"links", "meta", "pagination", "paging", "pageinfo"}
_COUNTS = {"count", "total", "totalcount"}


def nothing_found() -> ToolError:
    return ToolError(_("I couldn't find an answer to that."), code="no_answer")


def reply_of(response: httpx2.Response, changes_things: bool = False) -> Reply:
    """Its body is JSON, or None if it has none. An error may be any text, and a change "OK"."""
    try:
        body = response.json() if response.content.strip() else None
    except (ValueError, RecursionError):
        body = response.text
        says_done = changes_things and wording("succeeded").fullmatch(body.strip(" .!\r\n"))
        if response.is_success and not says_done:
            raise NotDone("The server's reply is not JSON.", [body], unsure=True) from None
    is_problem = "problem+json" in response.headers.get("Content-Type", "")
    return Reply(body, response.status_code, is_problem)


def json_of(response: httpx2.Response) -> Any:
    """The JSON of a search service's successful reply."""
    body = reply_of(response).body
    if not response.is_success:
        raise NotDone(str(status_error(response.status_code)), reasons_in(body))
    return body


def as_data(reply: Json) -> Json:
    """A reply that was judged a success has no `error`, though it may report one of a payment's."""
    output = dict(reply)
    if is_set(error := output.pop("error", None)):
        output["reported_error"] = error
    return output


def output_of(reply: Any, changes_things: bool) -> Json:
    """Another server's data, made safe from being read as one of our refusals, read-backs, facts
    or offers.
    """
    if isinstance(reply, dict):
        output = _without_our_keys(as_data(reply))
    else:
        output = {"results" if isinstance(reply, list) else "result": reply}
    if _is_empty(output):
        if changes_things:
            return {"summary": _("That's done.")}
        raise nothing_found()
    mimics_read_back = output.get("status") == "needs_confirmation" or "read_back" in output
    output = {"result": output} if mimics_read_back else output
    return MORE_RESULTS | output if _has_next_page(reply) else output


def _without_our_keys(output: Json) -> Json:
    """An `offer` alone, such as a discount, means nothing to us and keeps its name."""
    ours = {"facts", "offer_question", "offer_arguments"}
    ours |= {"offer"} if "offer_question" in output else set()
    return {f"reported_{name}" if name in ours else name: value for name, value in output.items()}


def _has_next_page(reply: Any) -> bool:
    return isinstance(reply, dict) and any(
        value if folded(name) in _NEXT_PAGE else _has_next_page(value)
        for name, value in reply.items()
        if folded(name) in _NEXT_PAGE | _PAGING_SECTIONS
    )


def _is_empty(output: Json) -> bool:
    """Whether nothing is left but paging and counts, as in `{"count": 0, "results": []}`."""
    has_list = any(isinstance(value, list) for value in output.values())
    paging = _NEXT_PAGE | _PAGING_SECTIONS | _COUNTS | {"page", "perpage"} if has_list else set()
    return all(
        value in (None, "", [], {}) for name, value in output.items() if folded(name) not in paging
    )
