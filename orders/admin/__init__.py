from orders.admin import orders, requests, shops, uploads

__all__ = ["orders", "requests", "shops", "uploads"]
