"""The items that the recogniser listens for."""

from django.db.models import prefetch_related_objects

from orders.access import lookup
from tools import caller_terms
from tools.registry import ToolContext

LATEST_ORDERS = 10


@caller_terms.source
def items(context: ToolContext) -> list[str]:
    """Of the orders that the call has asked about, then of a signed-in customer's latest."""
    latest = lookup.orders_of_call(context.call_id, context.email)[:LATEST_ORDERS]
    orders = [*lookup.discussed(context), *latest]
    prefetch_related_objects(orders, "lines")
    return [line.title for order in orders for line in order.lines.all() if line.title]
