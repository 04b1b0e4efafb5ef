"""Carrying out a case in the shop's system: once at most, and believed only when the shop shows it.

    waiting ──> sent ──> done, refused or unknown        unknown ──> done or refused

Whoever turns the row from waiting to sent is the only one to send the change, and does so after
that is saved. Everyone else only looks at the shop. So any step can be repeated, by any number of
workers, and a worker's death costs at worst an unknown outcome.
"""

import time
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.cases.actions import ACTIONS
from orders.cases.handling import change_case
from orders.models import Approval, Case
from orders.sources.base import Connector, ShopError, expecting_its_api
from orders.sources.connectors import connection_of, connector_for
from orders.sources.rereading import reread
from orders.sources.shop_order import ShopOrder
from orders.speech import dates
from orders.store.records import OrderRecord
from tools.registry import Json

State = Approval.State

STEP_DEADLINE_S = 30
UNKNOWN_AFTER = timedelta(minutes=2)  # well past a step's deadline
WATCHED_FOR = timedelta(hours=1)  # an unknown outcome is then left to staff
PAUSES_S = (0.25, 0.5, 1, 1, 2, 2, 4, 8)  # between looks, before the sweep takes over


def approve(case: Case, action: str, details: Json, approved_by: str) -> Approval | None:
    """None if the case has been approved already, or another change to its order is under way."""
    assert case.order
    with suppress(IntegrityError), transaction.atomic():
        return case.approvals.create(
            order=case.order,
            action=action,
            details=details,
            approved_by=approved_by,
            language=dates.language(),
        )
    return None


def refuse(case: Case, action: str, error: ShopError, approved_by: str) -> None:
    """Record an approval that was stopped before it could be queued."""
    assert case.order
    case.approvals.create(
        order=case.order,
        action=action,
        approved_by=approved_by,
        language=dates.language(),
        state=State.REFUSED,
        reason=_nothing_sent(error),
    )


def dismiss(approval: Approval, by: str) -> None:
    """Staff have seen in the shop that it was not made, so the case can be approved again."""
    reason = _("%(name)s found that it had not been done.") % {"name": by}
    _move(approval, [State.UNKNOWN], State.REFUSED, reason=reason)


def unsettled() -> QuerySet[Approval]:
    is_watched = Q(state=State.UNKNOWN, sent_at__gt=timezone.now() - WATCHED_FOR)
    return Approval.objects.filter(Q(state__in=Approval.UNDER_WAY) | is_watched)


def carry_out(approval_id: int) -> None:
    rows = Approval.objects.filter(pk=approval_id).select_related("case", "order__shop")
    if not (approval := rows.first()):
        return
    with translation.override(approval.language), suppress(ObjectDoesNotExist):  # if erased
        is_ours = approval.state == State.WAITING and _send(approval)
        for pause_s in PAUSES_S if is_ours else [0]:
            if approval.state not in (State.SENT, State.UNKNOWN):
                break
            time.sleep(pause_s)
            _confirm(approval)


def current(case: Case, connector: Connector) -> OrderRecord:
    """The case's order, reread. It may raise `ShopError`."""
    assert case.order
    if not (record := reread(case.order, connector)):
        raise ShopError(_("The shop does not show us this order."))
    return record


def _send(approval: Approval) -> bool:
    """Whether it was this worker that sent it."""
    try:
        connector = _connector(approval)
        if not (order := _prepared(approval, connector)):
            return False
    except ShopError as error:
        _move(approval, [State.WAITING], State.REFUSED, reason=_nothing_sent(error))
        return False
    claim = {"sent_at": timezone.now(), "details": approval.details}
    if not _move(approval, [State.WAITING], State.SENT, **claim):
        return False
    try:
        with expecting_its_api():
            job = ACTIONS[approval.action](approval).send(order)
    except ShopError as error:
        # A reply of the wrong shape, which is the error's cause, does not say what the shop did.
        is_unsure = error.unsure or error.__cause__ is not None
        _move(approval, [State.SENT], State.SENT if is_unsure else State.REFUSED, reason=str(error))
    else:
        _move(approval, [State.SENT], State.SENT, job=job or "")
    return True


def _nothing_sent(error: ShopError) -> str:
    return _("Nothing was sent. %(reason)s") % {"reason": error}


def _prepared(approval: Approval, connector: Connector) -> ShopOrder | None:
    """The shop's order, ready to be changed. None if it shows the change already."""
    record, action = current(approval.case, connector), ACTIONS[approval.action](approval)
    order = connector.order(record.external_id)
    with expecting_its_api():
        if not approval.approved_by:
            approval.details = action.details = action.callers_details(order)
        if action.is_made(order):
            _finish(approval, [State.WAITING], order, _("The shop had it already."))
            return None
    if obstacle := action.obstacle(record):
        raise ShopError(obstacle)
    if not Case.objects.filter(pk=approval.case_id, state=Case.State.OPEN).exists():
        raise ShopError(_("The case was closed first."))
    if Case.objects.filter(pk=approval.case_id, withdrawn_at__gt=approval.created_at).exists():
        raise ShopError(_("The caller has taken this request back."))
    return order


def _confirm(approval: Approval) -> None:
    unconfirmed, fault = [State.SENT, State.UNKNOWN], ""
    try:
        connector = _connector(approval)
        approval.order.refresh_from_db(fields=["external_id"])
        order = connector.order(approval.order.external_id)
        with expecting_its_api():
            # The job first: it may finish between the two questions.
            is_over = bool(approval.job) and order.is_finished(approval.job)
            is_made = ACTIONS[approval.action](approval).is_made(order)
        if is_made:
            with suppress(ShopError):  # then the next poll brings it
                reread(approval.order, connector)
            _finish(approval, unconfirmed, order)
        elif is_over:
            reason = _("The shop took the request, and then did not carry it out.")
            _move(approval, unconfirmed, State.REFUSED, reason=reason)
    except ShopError as error:
        fault = str(error)
    if approval.sent_at and timezone.now() - approval.sent_at > UNKNOWN_AFTER:
        _move(approval, unconfirmed, State.UNKNOWN, reason=fault or approval.reason)


@transaction.atomic
def _finish(approval: Approval, states: list[State], order: ShopOrder, reason: str = "") -> None:
    if not _move(approval, states, State.DONE, reason=reason):
        return
    case = Case.objects.get(pk=approval.case_id)
    is_unread = case.urgent and not approval.approved_by
    if ACTIONS[approval.action](approval).settles_case(type(order)) and not is_unread:
        change_case(case, state=Case.State.DONE)


def _move(approval: Approval, states: list[State], to: State, **values: object) -> bool:
    """Whether the row was in one of these states, and so has been moved."""
    is_moved = Approval.objects.filter(pk=approval.pk, state__in=states).update(state=to, **values)
    approval.refresh_from_db(fields=["state", *values])
    return bool(is_moved)


def _connector(approval: Approval) -> Connector:
    if not (connection := connection_of(approval.order.shop)):
        raise ShopError(_("The shop is not connected."))
    return connector_for(connection, STEP_DEADLINE_S)
