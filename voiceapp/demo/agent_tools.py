"""A simulated carrier, slow on purpose, to demonstrate holding phrases."""

import time
from typing import Annotated

from django.utils.translation import gettext as _

from orders.models import Shop
from tools.registry import Json, ToolContext, ToolError, parameter, tool

CARRIER_DELAY_S = 4


@tool
def track_parcel(
    context: ToolContext,
    order_number: Annotated[
        str, parameter("The order number, if the caller gave one.", format="order-number")
    ] = "",
) -> Json:
    """Ask the carrier for the live position of a parcel. The carrier is simulated, for the demo:
    say so. For an order's status or delivery date, use check_order.
    """
    if not Shop.objects.filter(is_demo=True).exists():
        raise ToolError(_("Parcel tracking is not set up."), code="not_set_up")
    time.sleep(CARRIER_DELAY_S)
    # It asks for no proof, so it reads no order: every number gets the same answer.
    summary = _(
        "The demo’s simulated carrier says that the parcel left the sorting centre this morning, "
        "and is on its way to your local depot."
    )
    return {"simulated": True, "status": "in_transit", "summary": summary}
