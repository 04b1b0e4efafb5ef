from orders.models.approval import Approval
from orders.models.case import Case, CaseEvent
from orders.models.connection import Connection
from orders.models.order import Customer, EarlyUpdate, Line, Order, Refund, Shipment, StatusChange
from orders.models.shop import DeliveryOption, Shop, Source, Status, StatusWord
from orders.models.tracking import TrackingService
from orders.models.trust import Enquiry, Erasure, Miss
from orders.models.upload import Upload

__all__ = [
    "Approval",
    "Case",
    "CaseEvent",
    "Connection",
    "Customer",
    "DeliveryOption",
    "EarlyUpdate",
    "Enquiry",
    "Erasure",
    "Line",
    "Miss",
    "Order",
    "Refund",
    "Shipment",
    "Shop",
    "Source",
    "Status",
    "StatusChange",
    "StatusWord",
    "TrackingService",
    "Upload",
]
