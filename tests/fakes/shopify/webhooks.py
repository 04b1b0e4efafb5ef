"""Subscriptions. Shopify wants a public HTTPS address, and the fake also takes one on loopback."""

import re
from itertools import count

from tests.fakes.shopify.schema import root_field
from tests.fakes.shopify.shapes import gid

_ids = count(1)


@root_field("webhookSubscriptions")
def subscriptions(shop, uri=None, **_):
    return [webhook for webhook in shop.webhooks if uri in (None, webhook["uri"])]


@root_field("webhookSubscriptionCreate")
def create(shop, topic, webhookSubscription):
    uri = webhookSubscription["uri"]
    new = {"id": gid("WebhookSubscription", next(_ids)), "topic": topic, "uri": uri}
    if not shop.has_scope("read_orders" if topic.startswith("ORDERS") else "read_fulfillments"):
        problem = "You cannot create a webhook subscription with the specified topic"
    elif not re.match(r"https://|http://(127\.0\.0\.1|localhost)\b", uri):
        problem = "Address protocol http:// is not supported"
    elif any(each["topic"] == topic for each in subscriptions(shop, uri)):
        problem = "Address for this topic has already been taken"
    else:
        shop.webhooks.append(new)
        return {"webhookSubscription": new, "userErrors": []}
    return {"webhookSubscription": None, "userErrors": [{"field": None, "message": problem}]}


@root_field("webhookSubscriptionDelete")
def delete(shop, id):
    shop.webhooks[:] = [webhook for webhook in shop.webhooks if webhook["id"] != id]
    return {"deletedWebhookSubscriptionId": id, "userErrors": []}
