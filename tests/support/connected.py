"""Orders of a fake shop, as a connected shop would have stored them."""

from datetime import timedelta

from django.utils import timezone

from orders.models import Order
from orders.sources.connectors import connector_for
from orders.sources.payloads import records_in
from orders.store.writing import save_orders


def copy_order(connection, number, minutes_ago=0):
    records = records_in(connector_for(connection).search(str(number)), connection.shop)
    as_of = timezone.now() - timedelta(minutes=minutes_ago)
    save_orders(connection.shop, records, source=connection, as_of=as_of)
    return Order.objects.get(core=str(number))


def is_change(request):
    """Whether a request to a fake shop asks it to change an order."""
    return b"mutation" in request.body or (request.method != "GET" and "orders/" in request.path)
