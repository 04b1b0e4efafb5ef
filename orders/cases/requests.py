"""Filing and handling callers' requests. Tools, the admin and the desk all come through here."""

from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from orders.models import Order, OrderRequest
from orders.numbers import spelled
from orders.signals import request_changed
from orders.store.database import locked


def already_filed(
    order: Order, kind: str, detail: str, identity_confirmed: bool
) -> OrderRequest | None:
    """The open request that says the same, unless this caller is better identified than its own."""
    latest = order.requests.filter(kind=kind, state=OrderRequest.State.OPEN).first()
    if not latest or latest.identity_confirmed < identity_confirmed:
        return None
    is_elsewhere = kind == OrderRequest.Kind.ADDRESS_CHANGE and spelled(latest.detail) != spelled(
        detail
    )
    return None if is_elsewhere else latest


def file_request(
    order: Order,
    kind: str,
    detail: str = "",
    *,
    identity_confirmed: bool = False,
    call_id: str = "",
    run_id: str = "",
) -> OrderRequest:
    """File a request once, however often it is repeated."""
    with locked("requests"):
        request = OrderRequest.objects.filter(run_id=run_id).exclude(run_id="").first()
        if request := request or already_filed(order, kind, detail, identity_confirmed):
            return request
        request = OrderRequest(
            order=order,
            kind=kind,
            detail=detail,
            identity_confirmed=identity_confirmed,
            call_id=call_id,
            run_id=run_id,
        )
        if order.shop.request_url:
            request.sending, request.send_at = OrderRequest.Sending.PENDING, timezone.now()
        request.save()
        _announce(request)
    return request


def change_request(request: OrderRequest, *, state: str, owner: Any) -> None:
    """Set a request's state and its owner: a user, or None."""
    if state != request.state:
        request.closed_at = None if state == OrderRequest.State.OPEN else timezone.now()
    request.state, request.owner = OrderRequest.State(state), owner
    request.save(update_fields=["state", "owner", "closed_at"])
    _announce(request)


def _announce(request: OrderRequest) -> None:
    transaction.on_commit(partial(request_changed.send_robust, OrderRequest, request=request))
