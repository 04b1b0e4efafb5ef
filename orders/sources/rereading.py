"""Reading one order again from its shop, outside the polls."""

import logging
from datetime import datetime

from django.utils import timezone

from orders.models import Order
from orders.sources.base import Connector, ShopError, expecting_its_api
from orders.sources.connectors import connection_of, connector_for
from orders.sources.payloads import deleted
from orders.store.records import OrderRecord
from orders.store.writing import save_orders

logger = logging.getLogger(__name__)

DEADLINE_S = 15  # longer than a caller waits, as a late answer serves their next question


def reread(order: Order, connector: Connector, as_of: datetime | None = None) -> OrderRecord | None:
    """Store and return the order as the shop has it, or None if the shop does not show it."""
    as_of = as_of or timezone.now()
    record = connector.read_order(order)
    if not record and _is_deleted(order, connector):
        gone = deleted(order.shop, order.external_id)
        save_orders(order.shop, gone, source=connector.connection, as_of=as_of)
    # An order from a file may share its number with another customer's in the shop.
    if not record or (record.email and order.customer_id and record.email != order.customer_id):
        return None
    save_orders(order.shop, [record], source=connector.connection, as_of=as_of)
    return record


def _is_deleted(order: Order, connector: Connector) -> bool:
    """As against too old to be shown, renumbered, or never the shop's."""
    shop = connector.connection
    if not (order.source_id == shop.pk and order.external_id and shop.can_see(order.placed_at)):
        return False
    with expecting_its_api():
        return not connector.by_ids([order.external_id])


def reread_for_call(order_id: int) -> None:
    """The call sees that it worked by the order's `as_of` reaching its `reread_asked_at`."""
    row = Order.objects.filter(pk=order_id)
    try:
        if (order := row.first()) and (connection := connection_of(order.shop)):
            reread(order, connector_for(connection, DEADLINE_S), order.reread_asked_at)
    except ShopError as error:
        logger.warning("An order could not be reread for a call: %s", error)
    finally:
        row.update(reread_ended_at=timezone.now())
