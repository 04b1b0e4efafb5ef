"""Sending a caller's request to the shop, until it is taken, staff close it, or we give up."""

import json
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from orders.models import OrderRequest
from orders.sources import signing
from tools import outbound
from tools.fields import lost_key_problem

MOST_ATTEMPTS = 12  # with a wait that doubles from a minute, about 34 hours
TIMEOUT_S = 10
Sending = OrderRequest.Sending
# The shop must not act on what staff have declined, or have done by hand.
_OPEN = Q(state=OrderRequest.State.OPEN)


def due() -> QuerySet[OrderRequest]:
    return OrderRequest.objects.filter(_OPEN, sending=Sending.PENDING, send_at__lte=timezone.now())


def attempt(request_id: int) -> None:
    if not (request := due().filter(pk=request_id).select_related("order__shop").first()):
        return
    # Booking the next attempt claims this one, and covers a worker that dies during it.
    next_at = timezone.now() + timedelta(minutes=2**request.attempts)
    if not due().filter(pk=request_id).update(send_at=next_at, attempts=F("attempts") + 1):
        return
    row = OrderRequest.objects.filter(pk=request_id)
    if not (fault := _post(request)):
        row.update(sending=Sending.SENT, send_at=None, fault="")
    elif request.attempts + 1 < MOST_ATTEMPTS:
        row.update(fault=fault[:300])
    else:
        row.update(sending=Sending.FAILED, send_at=None, fault=fault[:300])


def send_again(requests: QuerySet[OrderRequest]) -> int:
    """The next sweep sends them."""
    sendable = requests.filter(_OPEN).exclude(order__shop__request_url="")
    return sendable.update(sending=Sending.PENDING, attempts=0, send_at=timezone.now())


def _post(request: OrderRequest) -> str:
    """What went wrong, if anything."""
    order, shop = request.order, request.order.shop
    if problem := lost_key_problem(shop.request_secret):
        return problem
    message = {
        "id": str(request.uid),
        "kind": request.kind,
        "shop": shop.slug,
        "order_number": order.number,
        "external_id": order.external_id,
        "detail": request.detail,
        "identity_confirmed": request.identity_confirmed,
        "identity": "signed in" if request.identity_confirmed else "identity not confirmed",
        "created_at": request.created_at.isoformat(),
    }
    body = json.dumps(message, ensure_ascii=False).encode()
    headers = {
        "Content-Type": "application/json",
        signing.HEADER: signing.signature(body, shop.request_secret),
    }
    try:
        reply = outbound.send(
            "POST", shop.request_url, timeout_s=TIMEOUT_S, headers=headers, content=body
        )
    except outbound.OutboundError as error:
        return str(error)
    if reply.request.method != "POST":
        return "The address redirects, and the request was dropped on the way."
    return "" if reply.is_success else f"HTTP {reply.status_code}"
