from orders.admin import cases, orders, shops, tracking, uploads

__all__ = ["cases", "orders", "shops", "tracking", "uploads"]
