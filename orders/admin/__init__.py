from orders.admin import cases, connections, orders, shops, tracking, uploads

__all__ = ["cases", "connections", "orders", "shops", "tracking", "uploads"]
