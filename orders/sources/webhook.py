"""Orders pushed by a shop. Repeats and disorder do no harm: `save_orders` goes by their dates."""

import json
import re
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from orders import numbers
from orders.models import Shop, Source
from orders.sources import signing
from orders.sources.payloads import BadPayload, deleted, records_in
from orders.sources.shopify import receiving as shopify
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tools.fields import lost_key_problem


class Sender(NamedTuple):
    signature_header: str
    topic_header: str = ""
    order_topics: str = ""  # a pattern. Any other topic is acknowledged and dropped


SENDERS: dict[str, Sender] = {
    Source.Kind.SHOPIFY: Sender(
        "X-Shopify-Hmac-SHA256",
        "X-Shopify-Topic",
        r"fulfillments/\w+|fulfillment_events/create"
        r"|orders/(create|updated|paid|cancelled|delete|(partially_)?fulfilled)",
    ),
    Source.Kind.WOOCOMMERCE: Sender("X-WC-Webhook-Signature", "X-WC-Webhook-Topic", r"order\.\w+"),
    Source.Kind.JSON: Sender(signing.HEADER),
}

_NO_PROOF = (
    "has no postcode, phone or email that a caller could prove it with. "
    "If the customer gave them, let the app read protected customer data in Shopify."
)


class Refused(Exception):
    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


@csrf_exempt
@require_POST
def receive(request: HttpRequest, token: UUID) -> JsonResponse:
    sources = Source.objects.filter(token=token, kind__in=SENDERS)
    if not (source := sources.select_related("shop").first()):
        return JsonResponse({"error": "No source has this address."}, status=404)
    try:
        return JsonResponse(_take(request, source))
    except Refused as refusal:
        return _refuse(token, refusal)


def refuse_too_large(token: UUID) -> JsonResponse:
    """The answer to a body that is stopped before it reaches `receive`."""
    return _refuse(token, Refused("The body is too large. Send fewer orders at a time.", 413))


def _refuse(token: UUID, refusal: Refused) -> JsonResponse:
    _note_fault(token, str(refusal))
    return JsonResponse({"error": str(refusal)}, status=refusal.status)


def _note_fault(token: UUID, text: str) -> None:
    fault = text and f"{timezone.localtime():%Y-%m-%d %H:%M}: {text}"
    Source.objects.filter(token=token, kind__in=SENDERS).update(fault=fault)


def _take(request: HttpRequest, source: Source) -> dict[str, int]:
    sender, body = SENDERS[source.kind], request.body
    # WooCommerce tries a new address with this, unsigned, and must be answered.
    if source.kind == Source.Kind.WOOCOMMERCE and re.fullmatch(rb"webhook_id=\d+", body):
        return {}
    if lost_key_problem(source.secret):
        raise Refused("The signing secret cannot be read, so no signature can be checked.", 503)
    signed = request.headers.get(sender.signature_header, "")
    if not (
        source.secret and constant_time_compare(signed, signing.signature(body, source.secret))
    ):
        raise Refused(f"{sender.signature_header} is missing or wrong. Check the secret.", 401)
    topic = request.headers.get(sender.topic_header, "")
    if topic and not re.fullmatch(sender.order_topics, topic):
        return {}
    try:
        payload = json.loads(body, parse_float=Decimal)
        json.dumps(payload, ensure_ascii=False, default=str).encode()  # no half of a surrogate pair
    except (ValueError, RecursionError):
        raise Refused("The body is not JSON.") from None
    records = []
    if source.kind == Source.Kind.SHOPIFY and shopify.is_test(request.headers, payload):
        counts = {"test": 1}
    else:
        records = _records(topic, payload, source.shop)
        counts = dict(save_orders(source.shop, records, source=source))
    # A parcel's news has no customer in it, so it must not clear a warning about that.
    is_unanswered = _NO_PROOF in source.fault and all(each.parcels_only for each in records)
    warning = _withheld(source, records) if source.kind == Source.Kind.SHOPIFY else ""
    if warning or (counts and source.fault and not is_unanswered):
        _note_fault(source.token, warning)
    return counts


def _records(topic: str, payload: Any, shop: Shop) -> list[OrderRecord]:
    try:
        if "delete" in topic and isinstance(payload, dict) and payload.keys() == {"id"}:
            return deleted(shop, str(payload["id"]))
        if topic == "fulfillment_events/create":
            return shopify.carriers_event(payload, shop)
        return records_in(payload, shop)
    except BadPayload as fault:
        raise Refused(str(fault)) from None


def _withheld(source: Source, records: list[OrderRecord]) -> str:
    """Shopify blanks the customer data that an app has not been allowed, and says nothing."""
    keys = [numbers.key(each.number) for each in records if not each.parcels_only]
    for order in source.shop.orders.filter(key__in=keys[:100]):
        if not (order.email or order.postcode or order.phone):
            return f"Order {order.number} {_NO_PROOF}"
    return ""
