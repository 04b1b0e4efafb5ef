from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from orders.cases import sending
from orders.cases.handling import change_case
from orders.models import Case
from tools.admin.merging import MergingAdmin


@admin.register(Case)
class CaseAdmin(MergingAdmin):
    list_display = ["__str__", "about", "urgency", "badge", "state", "owner", "sent", "created_at"]
    list_filter = ["state", "urgent", "kind", "identity_confirmed", "sending"]
    list_select_related = ["order", "owner"]
    search_fields = ["order__number", "name", "contact", "words"]
    readonly_fields = [
        "order",
        "kind",
        "urgent",
        "words",
        "titles",
        "detail",
        "name",
        "contact",
        "identity",
        "created_at",
        "sent",
        "fault",
    ]
    fields = [*readonly_fields, "state", "owner"]
    actions = ["send_again"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        by: Any = request.user
        change_case(Case.objects.get(pk=obj.pk), by=by, state=obj.state, owner=obj.owner)

    @display(description=_("detail"))
    def about(self, case: Case) -> str:
        return Truncator(case.detail or case.words or case.contact).chars(80)

    @display(description=_("items"))
    def titles(self, case: Case) -> str:
        return " · ".join(case.items) or "-"

    @display(description=_("urgent"), label={"urgent": "danger"}, ordering="urgent")
    def urgency(self, case: Case) -> tuple[str, str] | None:
        return ("urgent", str(_("urgent"))) if case.urgent else None

    @display(description=_("caller"), label={"confirmed": "success", "unconfirmed": "warning"})
    def badge(self, case: Case) -> tuple[str, str]:
        return "confirmed" if case.identity_confirmed else "unconfirmed", case.identity

    @display(description=_("sent to the shop"), ordering="sending")
    def sent(self, case: Case) -> str:
        if case.sending == case.Sending.PENDING and case.state != case.State.OPEN:
            return str(_("Not sent: it was closed first"))
        return case.get_sending_display()

    @admin.action(description=_("Send to the shop again"), permissions=["change"])
    def send_again(self, request: HttpRequest, cases: QuerySet[Case]) -> None:
        count = sending.send_again(cases)
        messages.info(request, _("To be sent within a minute: %(count)d.") % {"count": count})
