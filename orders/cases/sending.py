"""Sending a case to the shop, until it is taken, staff close it, or we give up."""

import json
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from orders.models import Case, Shop
from orders.sources import signing
from tools import outbound
from tools.fields import lost_key_problem
from tools.registry import Json

MOST_ATTEMPTS = 12  # with a wait that doubles from a minute, about 34 hours
TIMEOUT_S = 10
Sending = Case.Sending
# The shop must not act on what staff have declined, or have done by hand.
_OPEN = Q(state=Case.State.OPEN)


def recipient(case: Case) -> Shop | None:
    """The shop whose webhook takes this case."""
    shops = [case.order.shop] if case.order else Shop.objects.filter(is_demo=False)
    is_for_all = case.order and case.kind in Case.REQUESTS
    taking = (shop for shop in shops if is_for_all or case.kind in shop.request_kinds)
    return next((shop for shop in taking if shop.request_url), None)


def due() -> QuerySet[Case]:
    return Case.objects.filter(_OPEN, sending=Sending.PENDING, send_at__lte=timezone.now())


def attempt(case_id: int) -> None:
    if not (case := due().filter(pk=case_id).select_related("order__shop").first()):
        return
    # Booking the next attempt claims this one, and covers a worker that dies during it.
    next_at = timezone.now() + timedelta(minutes=2**case.attempts)
    if not due().filter(pk=case_id).update(send_at=next_at, attempts=F("attempts") + 1):
        return
    row = Case.objects.filter(pk=case_id)
    if not (shop := recipient(case)):  # it has stopped taking these
        row.update(sending=Sending.NONE, send_at=None, fault="")
    elif not (fault := _post(case, shop)):
        row.update(sending=Sending.SENT, send_at=None, fault="")
    elif case.attempts + 1 < MOST_ATTEMPTS:
        row.update(fault=fault[:300])
    else:
        row.update(sending=Sending.FAILED, send_at=None, fault=fault[:300])


def send_again(cases: QuerySet[Case]) -> int:
    """The next sweep sends them."""
    ids = [case.pk for case in cases.filter(_OPEN).select_related("order__shop") if recipient(case)]
    sendable = Case.objects.filter(pk__in=ids)
    return sendable.update(sending=Sending.PENDING, attempts=0, send_at=timezone.now())


def _message(case: Case, shop: Shop) -> Json:
    message: Json = {
        "id": str(case.uid),
        "kind": case.kind,
        "shop": shop.slug,
        "order_number": case.order.number if case.order else None,
        "external_id": case.order.external_id if case.order else None,
        "detail": case.detail,
        "identity_confirmed": case.identity_confirmed,
        "identity": "signed in" if case.identity_confirmed else "identity not confirmed",
        "created_at": case.created_at.isoformat(),
    }
    if case.kind not in Case.REQUESTS:
        more = ("items", "words", "name", "contact", "urgent")
        message |= {field: getattr(case, field) for field in more}
    return message


def _post(case: Case, shop: Shop) -> str:
    """What went wrong, if anything."""
    if problem := lost_key_problem(shop.request_secret):
        return problem
    body = json.dumps(_message(case, shop), ensure_ascii=False).encode()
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
