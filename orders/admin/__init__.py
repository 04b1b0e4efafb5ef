from orders.admin import cases, orders, shops, uploads

__all__ = ["cases", "orders", "shops", "uploads"]
