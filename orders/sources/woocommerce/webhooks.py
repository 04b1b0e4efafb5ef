"""Subscribing to WooCommerce's webhooks. It disables one whose deliveries keep failing."""

from itertools import count

from orders.sources.woocommerce.client import WooCommerceClient
from tools.registry import Json

_TOPICS = ("order.created", "order.updated", "order.deleted", "order.restored")
_PAGE = 100


def subscribe(client: WooCommerceClient, address: str) -> None:
    ours = {webhook["topic"]: webhook for webhook in _to(client, address)}
    wanted = {"status": "active", "secret": client.connection.secret}
    for topic in _TOPICS:
        if topic not in ours:
            new = {"name": f"voiceapp: {topic}", "topic": topic, "delivery_url": address}
            client.request("POST", "webhooks", new | wanted)
        # The shop never shows a secret, so ours is set again after a delivery that we refused.
        elif ours[topic]["status"] != "active" or client.connection.fault:
            client.request("PUT", f"webhooks/{ours[topic]['id']}", wanted)


def unsubscribe(client: WooCommerceClient, address: str) -> None:
    for webhook in _to(client, address):
        client.request("DELETE", f"webhooks/{webhook['id']}", force=True)


def _to(client: WooCommerceClient, address: str) -> list[Json]:
    ours = []
    for page in count(1):
        webhooks, total = client.request("GET", "webhooks", per_page=_PAGE, page=page)
        ours += [webhook for webhook in webhooks if webhook["delivery_url"] == address]
        if page * _PAGE >= total:
            break
    return ours
