"""The endpoints that manage webhooks."""

from itertools import count

from tests.fakes.shop import Response, post
from tests.fakes.woocommerce.routes import RestError, invalid, paged, route

_TOPICS = ("order.created", "order.updated", "order.deleted", "order.restored")
_ids = count(1)


@route("GET", "webhooks")
def webhooks(shop, arguments):
    return paged(shop.webhooks, arguments, _shown)


@route("POST", "webhooks")
def create(shop, arguments):
    if arguments.get("topic") not in _TOPICS:
        raise RestError(400, "woocommerce_rest_shop_webhook_invalid_topic", "Invalid topic.")
    if not arguments.get("delivery_url", "").startswith(("http://", "https://")):
        raise invalid("delivery_url")
    given = {name: arguments.get(name, "") for name in ("name", "topic", "delivery_url", "secret")}
    status = arguments.get("status", "active")
    shop.webhooks.append(webhook := {"id": next(_ids), "status": status, "failures": 0, **given})
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = post(webhook["delivery_url"], f"webhook_id={webhook['id']}".encode(), form)
    shop.deliveries.append(("ping", answer))
    return Response(201, _shown(webhook))


@route("PUT", r"webhooks/(\d+)")
def update(shop, arguments, webhook_id):
    webhook = _find(shop, webhook_id)
    webhook.update({name: arguments[name] for name in ("status", "secret") if name in arguments})
    return _shown(webhook)


@route("DELETE", r"webhooks/(\d+)")
def delete(shop, arguments, webhook_id):
    if arguments.get("force") != "true":
        raise RestError(501, "woocommerce_rest_trash_not_supported", "Webhooks cannot be trashed.")
    shop.webhooks.remove(webhook := _find(shop, webhook_id))
    return _shown(webhook)


def _find(shop, webhook_id):
    for webhook in shop.webhooks:
        if webhook["id"] == int(webhook_id):
            return webhook
    raise RestError(404, "woocommerce_rest_shop_webhook_invalid_id", "Invalid ID.")


def _shown(webhook):
    return {name: value for name, value in webhook.items() if name not in ("secret", "failures")}
