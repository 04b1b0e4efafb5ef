"""The endpoints that read orders."""

import random
import re
from operator import itemgetter

from tests.fakes.woocommerce.routes import RestError, invalid, paged, route

_SORT_FIELDS = {"date": "date_created_gmt", "modified": "date_modified_gmt", "id": "id"}


@route("GET", "orders")
def orders(shop, arguments):
    status = arguments.get("status", "any")
    rows = [
        row
        for row in shop.orders.values()
        if row["status"] == status or (status == "any" and row["status"] != "trash")
    ]
    modified = "date_modified_gmt" if arguments.get("dates_are_gmt") == "true" else "date_modified"
    if after := _time(arguments, "modified_after"):
        rows = [row for row in rows if row[modified] > after]
    if before := _time(arguments, "modified_before"):
        rows = [row for row in rows if row[modified] < before]
    if "include" in arguments:
        ids = set(arguments["include"].split(","))
        rows = [row for row in rows if str(row["id"]) in ids]
    if "search" in arguments:
        rows = [row for row in rows if arguments["search"] in f"{row['number']} {row['billing']}"]
    if not (field := _SORT_FIELDS.get(arguments.get("orderby", "date"))):
        raise invalid("orderby")
    # The database gives rows that sort alike in no set order.
    if cut := random.Random(len(shop.requests)).randrange(len(rows) + 1):
        rows = rows[cut:] + rows[:cut]
    rows.sort(key=itemgetter(field), reverse=arguments.get("order", "desc") == "desc")
    return paged(rows, arguments, lambda row: None if row["id"] in shop.unreadable else row)


@route("GET", r"orders/(\d+)")
def order(shop, arguments, order_id):
    if int(order_id) not in shop.orders:
        raise RestError(404, "woocommerce_rest_shop_order_invalid_id", "Invalid ID.")
    if int(order_id) in shop.unreadable:
        raise RestError(
            403, "woocommerce_rest_cannot_view", "Sorry, you cannot view this resource."
        )
    return shop.orders[int(order_id)]


@route("GET", r"orders/(\d+)/fulfillments")
def fulfilments(shop, arguments, order_id):
    if not shop.fulfilments:  # the feature is off
        raise RestError(404, "rest_no_route", "No route was found matching the URL and method.")
    return shop.fulfilments.get(order(shop, arguments, order_id)["id"], [])


@route("POST", "orders/batch")
def empty_batch(shop, arguments):
    assert not arguments.keys() & {"create", "update", "delete"}
    return []


def _time(arguments, name):
    if name in arguments and not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", arguments[name]):
        raise invalid(name)
    return arguments.get(name)
