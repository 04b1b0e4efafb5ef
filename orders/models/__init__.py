from orders.models.order import Customer, EarlyUpdate, Line, Order, Refund, Shipment, StatusChange
from orders.models.request import OrderRequest
from orders.models.shop import DeliveryOption, Shop, Source, Status, StatusWord
from orders.models.trust import Enquiry, Erasure, Miss
from orders.models.upload import Upload

__all__ = [
    "Customer",
    "DeliveryOption",
    "EarlyUpdate",
    "Enquiry",
    "Erasure",
    "Line",
    "Miss",
    "Order",
    "OrderRequest",
    "Refund",
    "Shipment",
    "Shop",
    "Source",
    "Status",
    "StatusChange",
    "StatusWord",
    "Upload",
]
