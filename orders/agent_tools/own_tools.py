"""How a shop's own HTTP or MCP tool gets its proved order."""

from orders.access import lookup
from orders.agent_tools.parameters import Email, OrderNumber, PhoneDigits, Postcode, Total
from orders.speech import refusals
from tools.registry import ProvedOrder, ToolContext, order_finder


@order_finder.register
def proved_order(
    context: ToolContext,
    order_number: OrderNumber = "",
    postcode: Postcode = "",
    phone_digits: PhoneDigits = "",
    email: Email = "",
    total: Total = "",
) -> ProvedOrder:
    """Always by its number: "the last one discussed" may change between a read-back and the yes."""
    if not order_number.strip():
        raise refusals.number_needed()
    proofs = {"postcode": postcode, "phone_digits": phone_digits, "email": email, "total": total}
    order = lookup.find_order(context, order_number, proofs)
    return ProvedOrder(order.number, order.external_id)
