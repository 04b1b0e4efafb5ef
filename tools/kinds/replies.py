"""Turning what another server answered into a tool's output."""

from typing import Any

import httpx2
from django.utils.translation import gettext as _

from tools.outbound import OutboundError, status_error
from tools.registry import Json, ToolError

MORE_RESULTS = {"more_results": True}
_NEXT_PAGE = {"next", "nextpage", "nextcursor", "nextpagetoken", "hasmore", "hasnextpage"}
_PAGING_SECTIONS = {"links", "meta", "pagination", "paging", "pageinfo"}
_COUNTS = {"count", "total", "totalcount"}


def nothing_found() -> ToolError:
    return ToolError(_("I couldn't find an answer to that."), code="no_answer")


def json_of(response: httpx2.Response) -> Any:
    """The JSON of a successful reply, or None if it has no body."""
    if not response.is_success:
        raise status_error(response.status_code)
    try:
        return response.json() if response.content.strip() else None
    except (ValueError, RecursionError):
        raise OutboundError("The server's reply is not JSON.", unsure=True) from None


def output_of(reply: Any, changes_things: bool) -> Json:
    """Another server's data, made safe from being read as one of our refusals or read-backs."""
    if isinstance(reply, dict):
        errors = reply.get("errors")  # as GraphQL reports them
        if reply.get("error") or (errors and isinstance(errors, list) and not reply.get("data")):
            raise OutboundError("The server's reply reports an error.")
        output = {name: value for name, value in reply.items() if name != "error"}
    else:
        output = {"results" if isinstance(reply, list) else "result": reply}
    if _is_empty(output):
        if changes_things:
            return {"summary": _("That's done.")}
        raise nothing_found()
    mimics_read_back = output.get("status") == "needs_confirmation" or "read_back" in output
    output = {"result": output} if mimics_read_back else output
    return MORE_RESULTS | output if _has_next_page(reply) else output


def _has_next_page(reply: Any) -> bool:
    return isinstance(reply, dict) and any(
        value if _folded(name) in _NEXT_PAGE else _has_next_page(value)
        for name, value in reply.items()
        if _folded(name) in _NEXT_PAGE | _PAGING_SECTIONS
    )


def _is_empty(output: Json) -> bool:
    """Whether nothing is left but paging and counts, as in `{"count": 0, "results": []}`."""
    has_list = any(isinstance(value, list) for value in output.values())
    paging = _NEXT_PAGE | _PAGING_SECTIONS | _COUNTS | {"page", "perpage"} if has_list else set()
    return all(
        value in (None, "", [], {}) for name, value in output.items() if _folded(name) not in paging
    )


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
