"""The page on which staff carry out a case in a connected shop."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders import tasks
from orders.cases import approving
from orders.cases.actions import ACTIONS, action_for
from orders.cases.handling import change_case
from orders.models import Approval, Case, Connection
from orders.sources.base import ShopError, expecting_its_api
from orders.sources.connectors import CONNECTORS, connection_of, connector_for
from voiceapp.desk import audit, inbox
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.approval_forms import FORMS, ActionForm

READ_DEADLINE_S = 10


class Offer(NamedTuple):
    """What can be done with a case in its shop."""

    action: str
    system: str
    refunds: bool

    @property
    def label(self) -> str:
        labels: dict[str, str] = {
            Approval.Action.CANCEL: _("Cancel the order in %(system)s"),
            Approval.Action.READDRESS: _("Change the address in %(system)s"),
            Approval.Action.RETURN: _("Open a return in %(system)s"),
            Approval.Action.NOTE: _("Add a note in %(system)s"),
        }
        return labels[self.action] % {"system": self.system}


def offer_for(case: Case, connection: Connection) -> Offer:
    system = CONNECTORS[connection.kind].order_class
    return Offer(action_for(case.kind, system), system.system, system.refunds)


@requires(Role.OPERATOR)
def approval(request: StaffRequest, id: int) -> HttpResponse:
    case = get_object_or_404(Case.objects.exclude(order=None), pk=id)
    assert case.order
    latest, connection = case.approvals.first(), connection_of(case.order.shop)
    context: dict[str, Any] = {"case": case, "approval": latest, "is_replaced": _is_replaced(case)}
    is_open = case.state == Case.State.OPEN and (
        not latest or latest.state == Approval.State.REFUSED
    )
    if connection:
        context["offer"] = offer = offer_for(case, connection)
    # A page that was loaded before the latest attempt must not start another.
    is_outdated = request.POST.get("after") != str(latest.pk if latest else "")
    if request.method == "POST" and (is_outdated or not (is_open and connection)):
        return redirect(request.path)
    if is_open and connection:
        try:
            context["form"] = form = _form(request.POST or None, case, connection, offer.action)
        except ShopError as error:
            if request.method == "POST":
                approving.refuse(case, offer.action, error, request.user.get_username())
                return redirect(request.path)
            context["obstacle"] = str(error)
        else:
            if form.is_valid() and (not case.withdrawn_at or "still_wanted" in request.POST):
                _approve(request, case, offer.action, form)
                return redirect(request.path)
    response = render(request, "desk/approval.html", context)
    if latest and latest.is_under_way:
        response["Refresh"] = "1"
    return response


@requires(Role.OPERATOR)
@require_POST
def settle(request: StaffRequest, id: int) -> HttpResponse:
    """Look again at an unknown outcome, or take staff's word that nothing was done."""
    unknown = get_object_or_404(Approval, pk=id)
    if "dismiss" in request.POST:
        approving.dismiss(unknown, request.user.get_username())
    elif unknown.state == Approval.State.UNKNOWN:
        approving.carry_out(unknown.pk)
    return redirect("desk:approval", unknown.case_id)


def _form(data: Any, case: Case, connection: Connection, action: str) -> ActionForm:
    connector = connector_for(connection, READ_DEADLINE_S)
    record = approving.current(case, connector)
    case.refresh_from_db()  # with its order
    if obstacle := ACTIONS[action].obstacle(record):
        raise ShopError(obstacle)
    with expecting_its_api():
        return FORMS[action](data, case, connector.order(record.external_id))


def _approve(request: StaffRequest, case: Case, action: str, form: ActionForm) -> None:
    with transaction.atomic():
        if approved := approving.approve(case, action, form.details, request.user.get_username()):
            change_case(case, owner=case.owner or request.user)
            call_id = next(iter(inbox.uuids([case.call_id])), None)
            audit.log(request.user, audit.Action.APPROVE, call_id, f"{action}, case {case.pk}")
    if approved:
        tasks.queue(tasks.carry_out, approved.pk)
    elif not case.approvals.exclude(state=Approval.State.REFUSED).exists():
        messages.error(request, _("Nothing was sent: another change to this order is under way."))


def _is_replaced(case: Case) -> bool:
    later = Case.objects.filter(order=case.order, kind=case.kind, created_at__gt=case.created_at)
    is_address = case.kind == Case.Kind.ADDRESS_CHANGE
    return is_address and later.exclude(state=Case.State.DECLINED).exists()
