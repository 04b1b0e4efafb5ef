"""Subscribing to Shopify's webhooks. It deletes a subscription whose deliveries keep failing."""

from django.utils.translation import gettext as _

from orders.sources.base import ShopError
from orders.sources.shopify.client import ShopifyClient

_ORDER_TOPICS = ["ORDERS_CREATE", "ORDERS_UPDATED", "ORDERS_DELETE"]
_PARCEL_TOPICS = ["FULFILLMENTS_CREATE", "FULFILLMENTS_UPDATE", "FULFILLMENT_EVENTS_CREATE"]

_LIST = """
query Webhooks($address: String!) {
  currentAppInstallation { accessScopes { handle } }
  webhookSubscriptions(first: 25, uri: $address) { nodes { id topic } }
}"""
_CREATE = """
mutation Subscribe($topic: WebhookSubscriptionTopic!, $address: String!) {
  webhookSubscriptionCreate(topic: $topic, webhookSubscription: {uri: $address, format: JSON}) {
    userErrors { message }
  }
}"""
_DELETE = "mutation Unsubscribe($id: ID!) { webhookSubscriptionDelete(id: $id) { __typename } }"


def subscribe(client: ShopifyClient, address: str) -> None:
    if not client.connection.secret:
        raise ShopError(_("They are signed with the app's secret, which was not given."))
    found = client.query(_LIST, address=address)
    scopes = {scope["handle"] for scope in found["currentAppInstallation"]["accessScopes"]}
    has_parcels = scopes & {"read_fulfillments", "write_fulfillments"}
    subscribed = {each["topic"] for each in found["webhookSubscriptions"]["nodes"]}
    for topic in _ORDER_TOPICS + (_PARCEL_TOPICS if has_parcels else []):
        if topic not in subscribed:
            made = client.query(_CREATE, topic=topic, address=address)["webhookSubscriptionCreate"]
            if errors := made["userErrors"]:
                raise ShopError(_("Shopify says: %(text)s") % {"text": errors[0]["message"]})


def unsubscribe(client: ShopifyClient, address: str) -> None:
    for each in client.query(_LIST, address=address)["webhookSubscriptions"]["nodes"]:
        client.query(_DELETE, id=each["id"])
