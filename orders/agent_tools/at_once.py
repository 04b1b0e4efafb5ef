"""A signed-in caller's change that goes through during the call, where the shop allows it."""

from django.utils.translation import gettext as _

from orders import tasks
from orders.agent_tools.freshness import wait_until
from orders.agent_tools.query import Query
from orders.cases import approving
from orders.models import Approval, Case, Order, Status
from orders.models.order import UNSENT
from orders.sources.connectors import connection_of
from tools.registry import Json

WAIT_S = 8.0  # which leaves a reread of the order within the tool's usual timeout

_ACTIONS = {
    Case.Kind.CANCELLATION: Approval.Action.CANCEL,
    Case.Kind.ADDRESS_CHANGE: Approval.Action.READDRESS,
}


def is_allowed(kind: str, order: Order | None, *, is_signed_in: bool) -> bool:
    if not (order and is_signed_in and order.status in UNSENT):
        return False
    is_to_be_sent = order.status != Status.READY_TO_COLLECT
    switches: dict[str, bool] = {
        Case.Kind.CANCELLATION: order.shop.cancels_in_call,
        Case.Kind.ADDRESS_CHANGE: order.shop.readdresses_in_call and is_to_be_sent,
    }
    return switches.get(kind, False) and connection_of(order.shop) is not None


def is_asked_plainly(kind: str, query: Query) -> bool:
    """Staff must read a request that has a condition, or that may be for less than the order."""
    if query.is_about("condition"):
        return False
    return kind != Case.Kind.CANCELLATION or not query.is_about("cancelling_something")


def carry_out(case: Case) -> Json:
    """What takes the place of "I have passed on your request". The case stays if it fails."""
    assert case.order
    if approval := approving.approve(case, _ACTIONS[Case.Kind(case.kind)], {}, approved_by=""):
        tasks.queue(tasks.carry_out, approval.pk)
    wait_until(lambda: not case.approvals.filter(state__in=Approval.UNDER_WAY).exists(), WAIT_S)
    latest, values = case.approvals.first(), {"number": case.order.number}
    if not latest or latest.state == Approval.State.REFUSED:
        summary = _(
            "Our team has to look at that, so I have passed on your request for order %(number)s."
        )
        return {"summary": summary % values}
    if latest.state != Approval.State.DONE:
        summary = _(
            "I have asked for that change to order %(number)s, but it is not confirmed yet. "
            "Our team will check it."
        )
        return {"summary": summary % values}
    if latest.action == Approval.Action.READDRESS:
        summary = _("That is done. I have changed the address of order %(number)s.") % values
    else:
        summary = f"{_('Order %(number)s has been cancelled.') % values} {_refund(case)}".strip()
    return {"summary": summary, "status": "done", "facts": {}}


def _refund(case: Case) -> str:
    if Case.objects.filter(pk=case.pk, state=Case.State.OPEN).exists():
        return _("Our team will see to any refund.")
    return _("I have asked for any payment to go back the way you paid.")
