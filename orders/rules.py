"""Whose rules a caller hears when the demo shop, or several shops, are there at once."""

from django.db.models import Exists, OuterRef, QuerySet

from orders.models import DeliveryOption, Order, Shop


def shops_with_orders() -> QuerySet[Shop]:
    """Those that a caller can be asking about. Every shop, until one has orders."""
    return Shop.objects.filter(
        Exists(Order.objects.filter(shop=OuterRef("pk"))) | ~Exists(Order.objects.all())
    )


def delivery_options(call_id: str) -> list[DeliveryOption]:
    """The owner's before the demo's, and of several shops, the one whose order is discussed."""
    options = list(DeliveryOption.objects.select_related("shop").order_by("shop", "pk"))
    options = [option for option in options if not option.shop.is_demo] or options
    if len({option.shop_id for option in options}) < 2:
        return options
    asked = Order.objects.filter(enquiries__call_id=call_id).order_by("-enquiries__at").first()
    return [option for option in options if asked and option.shop_id == asked.shop_id] or options


def return_windows() -> set[int]:
    """A shop that is only made ready for its first import does not outrank the demo's."""
    shops = list(Shop.objects.all())
    usual = Shop().return_window_days
    own = {shop.return_window_days for shop in shops if not shop.is_demo}
    demo = {shop.return_window_days for shop in shops if shop.is_demo}
    return demo if demo and own <= {usual} else own
