"""Orders and customers. They mirror the shop's, so they are read here and changed there."""

from datetime import time
from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin, TabularInline
from unfold.decorators import action, display

from orders.admin.searching import matching
from orders.models import Case, Customer, Line, Order, Refund, Shipment, Status, StatusChange
from orders.store.exporting import amount, csv_text
from orders.store.reading import records_of

_COLOURS = {
    **dict.fromkeys(Status.values, ""),
    Status.UNKNOWN: "danger",
    Status.PENDING: "warning",
    Status.ON_HOLD: "warning",
    Status.READY_TO_COLLECT: "info",
    Status.PARTLY_SHIPPED: "info",
    Status.SHIPPED: "info",
    Status.OUT_FOR_DELIVERY: "info",
    Status.DELIVERED: "success",
}


def _moment(model: type[Model], field: str) -> Any:
    """A column for a time. A date that came with none is stored as its midnight."""

    @admin.display(description=model._meta.get_field(field).verbose_name, ordering=field)  # type: ignore[union-attr]
    def shown(_admin: Any, row: Model) -> str:
        if not (moment := getattr(row, field)):
            return "-"
        local = timezone.localtime(moment)
        return formats.localize(local.date() if local.time() == time.min else local)

    return shown


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class Part(ReadOnly, TabularInline):
    hide_title = True
    can_delete = False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("orders.view_order")


class LineInline(Part):
    model = Line
    fields = readonly_fields = [
        "title",
        "quantity",
        "sku",
        "unit_price",
        "taken_off",
        "is_refunded",
    ]

    @display(description=_("unit price"))
    def unit_price(self, line: Line) -> str:
        return amount(line.price) or "-"


class ShipmentInline(Part):
    model = Shipment
    fields = [
        "carrier",
        "tracking_number",
        "tracking_url",
        "status",
        "shipped",
        "expected_on",
        "delivered",
        "pickup_point",
        "items",
    ]
    readonly_fields = ["shipped", "delivered", "items"]
    shipped, delivered = _moment(Shipment, "shipped_at"), _moment(Shipment, "delivered_at")

    @display(description=_("contents"))
    def items(self, parcel: Shipment) -> str:
        return ", ".join(f"{item['quantity']} × {item['title']}" for item in parcel.contents) or "-"


class RefundInline(Part):
    model = Refund
    fields = readonly_fields = ["made", "refunded"]
    made = _moment(Refund, "at")

    @display(description=_("amount"))
    def refunded(self, refund: Refund) -> str:
        return f"{amount(refund.amount)} {refund.order.currency}" if refund.amount else "-"


class HistoryInline(Part):
    model = StatusChange
    fields = readonly_fields = ["changed", "status"]
    changed = _moment(StatusChange, "at")


class CaseInline(Part):
    model = Case
    fields = readonly_fields = ["created_at", "kind", "words", "detail", "identity", "state"]


class OrderInline(Part):
    model = Order
    fields = readonly_fields = ["number", "status", "placed"]
    placed = _moment(Order, "placed_at")
    ordering = ["-pk"]
    hide_title, show_change_link, per_page = False, True, 20


@admin.register(Order)
class OrderAdmin(ReadOnly, ModelAdmin):
    list_display = ["number", "progress", "placed", "name", "customer", "paid", "shop"]
    list_filter = ["status", "shop"]
    list_select_related = ["shop", "customer"]
    ordering = ["-placed_at"]
    search_fields = ["number"]
    search_help_text = _("Order or tracking number, name, email, phone or postcode")
    show_full_result_count = False
    actions = ["export"]
    actions_list = ["upload"]
    inlines = [LineInline, ShipmentInline, RefundInline, HistoryInline, CaseInline]
    fieldsets = [
        (None, {"fields": [("number", "status"), ("placed", "expected_on"), "paid"]}),
        (_("Customer"), {"fields": [("name", "customer"), ("address", "postcode"), "phone"]}),
        (_("Source"), {"fields": [("shop", "source"), ("as_of", "status_word")]}),
    ]
    placed = _moment(Order, "placed_at")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        term = search_term.strip()
        return queryset.filter(pk__in=matching(term)) if term else queryset, False

    @display(description=_("status"), label=_COLOURS, ordering="status")
    def progress(self, order: Order) -> tuple[str, str]:
        return order.status, order.get_status_display()

    @display(description=_("total"))
    def paid(self, order: Order) -> str:
        return f"{amount(order.total) or '-'} {order.currency}"

    def has_upload_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("orders.add_upload")

    @action(description=_("Import orders"), icon="upload", permissions=["upload"])
    def upload(self, request: HttpRequest) -> Any:
        return redirect("admin:orders_upload_add")

    @admin.action(description=_("Export as CSV"), permissions=["view"])
    def export(self, request: HttpRequest, orders: QuerySet[Order]) -> HttpResponse:
        # The mark tells Excel that the file is UTF-8.
        text = ["\ufeff", *csv_text(records_of(orders))]
        headers = {"Content-Disposition": 'attachment; filename="orders.csv"'}
        return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=headers)


@admin.register(Customer)
class CustomerAdmin(ReadOnly, ModelAdmin):
    list_display = search_fields = ["email", "name"]
    show_full_result_count = False
    inlines = [OrderInline]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the next import would undo it. The desk erases a customer for good
