"""Why people call: the kind of case that a call left, or else the first tool that it needed."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from orders.models import Case

Kind = Case.Kind
NONE = "none"
LABELS = dict(Kind.choices) | {
    "order_status": _("Order status"),
    "delivery_options": _("Delivery options"),
    "information": _("General information"),
    "problem": _("Problem with an order"),
    "person": _("Asked for a person"),
    NONE: _("No request was understood"),
}
# A shop's own tool is a reason of its own, under its name.
BY_TOOL = {
    "check_order": "order_status",
    "list_orders": "order_status",
    "track_parcel": "order_status",
    "email_tracking_link": "order_status",
    "delivery_schedule": "delivery_options",
    "search_documents": "information",
    "report_problem": "problem",
    "request_address_change": Kind.ADDRESS_CHANGE,
    "request_cancellation": Kind.CANCELLATION,
    "request_data": Kind.DATA_REQUEST,
    "request_exchange": Kind.EXCHANGE,
    "request_invoice": Kind.INVOICE,
    "request_order_edit": Kind.ORDER_EDIT,
    "request_return": Kind.RETURN,
    "leave_message": Kind.QUESTION,
    "request_callback": Kind.CALLBACK,
    "transfer_to_operator": "person",
    "add_to_request": "",
    "end_call": "",
}
VAGUE_KINDS = (Kind.CALLBACK, Kind.QUESTION, Kind.OUTCOME_UNKNOWN)  # they do not say what about


def reason_for(case_kinds: Sequence[str], tools: Sequence[str]) -> str:
    """Both lists are in order of time."""
    telling = [kind for kind in case_kinds if kind not in VAGUE_KINDS]
    by_tool = [BY_TOOL.get(name, name) for name in tools]
    return str(next(filter(None, [*telling, *by_tool, *case_kinds]), NONE))


def tool_meant(name: str, kind: object) -> str:
    """A problem that was never filed still has the kind that it was to be reported as."""
    return str(kind) if name == "report_problem" and kind in Kind.values else name


def label(reason: str) -> str:
    return str(LABELS.get(reason, reason))
