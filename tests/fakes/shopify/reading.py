"""The queries for orders and scopes."""

import re
from operator import itemgetter

from graphql import GraphQLError

from tests.fakes.shopify.schema import MOST_A_PAGE, root_field


@root_field("currentAppInstallation")
def installation(shop):
    return {"accessScopes": [{"handle": scope} for scope in shop.scopes]}


@root_field("order", "read_orders")
def order(shop, id):
    if not re.fullmatch(r"gid://shopify/\w+/\d+", id):
        raise GraphQLError(f"Invalid global id '{id}'")
    found = shop.orders.get(id)
    return found if found and shop.visible(found) else None


@root_field("nodes", "read_orders")
def nodes(shop, ids):
    if len(ids) > MOST_A_PAGE:
        raise GraphQLError(f"The input array size is greater than the maximum of {MOST_A_PAGE}.")
    return [order(shop, each) for each in ids]


@root_field("orders", "read_orders")
def orders(shop, query="", sortKey="PROCESSED_AT", reverse=False, **_):
    key = itemgetter("_key" if sortKey == "UPDATED_AT" else "createdAt")
    found = sorted(filter(_matcher(query), shop.orders.values()), key=key, reverse=reverse)
    is_all_visible = found and shop.visible(min(found, key=itemgetter("createdAt")))
    return found if is_all_visible else list(filter(shop.visible, found))


@root_field("ordersCount", "read_orders")
def count(shop, query="", limit=10_000):
    total = len(orders(shop, query))
    is_capped = limit is not None and total > limit
    return {
        "count": limit if is_capped else total,
        "precision": "AT_LEAST" if is_capped else "EXACT",
    }


def _matcher(query):
    """Stricter than Shopify, which passes over a filter that it cannot read."""
    if not query:
        return lambda order: True
    if since := re.fullmatch(r"updated_at:>='(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)'", query):
        return lambda order: order["updatedAt"] >= since[1]
    if name := re.fullmatch(r'name:"((?:[^"\\]|\\.)*)"', query):
        start = re.sub(r"\\(.)", r"\1", name[1]).lstrip("#")
        return lambda order: order["name"].lstrip("#").startswith(start)
    raise GraphQLError(f"Invalid search: {query}")
