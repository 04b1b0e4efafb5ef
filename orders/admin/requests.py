from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display

from orders.cases import sending
from orders.cases.requests import change_request
from orders.models import OrderRequest


@admin.register(OrderRequest)
class RequestAdmin(ModelAdmin):
    list_display = ["__str__", "detail", "badge", "state", "owner", "sent", "created_at"]
    list_filter = ["state", "kind", "identity_confirmed", "sending"]
    list_select_related = ["order", "owner"]
    search_fields = ["order__number"]
    readonly_fields = ["order", "kind", "detail", "identity", "created_at", "sent", "fault"]
    fields = [*readonly_fields, "state", "owner"]
    actions = ["send_again"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        change_request(OrderRequest.objects.get(pk=obj.pk), state=obj.state, owner=obj.owner)

    @display(description=_("caller"), label={"confirmed": "success", "unconfirmed": "warning"})
    def badge(self, request: OrderRequest) -> tuple[str, str]:
        return "confirmed" if request.identity_confirmed else "unconfirmed", request.identity

    @display(description=_("sent to the shop"), ordering="sending")
    def sent(self, request: OrderRequest) -> str:
        if request.sending == request.Sending.PENDING and request.state != request.State.OPEN:
            return str(_("Not sent: it was closed first"))
        return request.get_sending_display()

    @admin.action(description=_("Send to the shop again"), permissions=["change"])
    def send_again(self, request: HttpRequest, requests: QuerySet[OrderRequest]) -> None:
        count = sending.send_again(requests)
        messages.info(request, _("To be sent within a minute: %(count)d.") % {"count": count})
