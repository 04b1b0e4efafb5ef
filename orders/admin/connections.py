"""Connecting a Shopify or WooCommerce shop, and seeing how its connection is doing."""

from contextlib import suppress
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display

from orders import tasks
from orders.admin.connection_forms import CHECK_WITHIN_S, FORMS, ConnectionForm
from orders.models import Connection
from orders.sources.base import ShopError, expecting_its_api
from orders.sources.connectors import connector_for
from tools.admin.pages import page

State = Connection.State
_COLOURS = {
    State.OFF: "",
    State.UP_TO_DATE: "success",
    State.LOADING: "info",
    State.STALE: "warning",
    State.FAILING: "danger",
}


@admin.register(Connection)
class ConnectionAdmin(ModelAdmin):
    list_display = ["name", "shop", "state", "synced_at"]
    list_select_related = ["shop"]
    actions = None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if self.has_add_permission(request) and not Connection.objects.exists():
            return self._kinds(request)
        return super().changelist_view(request, extra_context)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if not (form := FORMS.get(request.GET.get("kind", ""))):
            return self._kinds(request)
        return self._credentials(request, form(request.POST or None))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not (row := self.get_object(request, object_id)):
            raise Http404
        may_change = self.has_change_permission(request, row)
        is_change = request.method == "POST" or "credentials" in request.GET
        if not (may_change if is_change else self.has_view_permission(request, row)):
            raise PermissionDenied
        if "credentials" in request.GET:
            return self._credentials(request, FORMS[row.kind](request.POST or None, row))
        if is_change:
            self._act(request, row)
            return self._read_now(request, row)
        context = {
            "connection": row,
            "orders_read": row.orders_read(),
            "may_change": may_change,
            "may_delete": self.has_delete_permission(request, row),
        }
        response = page(self, request, "orders/connection", title=row.name, **context)
        is_working = row.is_on and (row.worked_at or row.due_at <= timezone.now())
        if is_working and not messages.get_messages(request):  # a message would be gone unread
            response["Refresh"] = "2"
        return response

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its orders stay, and leave to delete it covers its row among the sources."""
        kept = _("The connection to %(name)s. Its orders stay.")
        counts = {self.opts.verbose_name_plural: len(objs)}
        return [kept % {"name": row} for row in objs], counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Connection) -> None:
        with suppress(ShopError), expecting_its_api():  # a shop gives up on a dead address itself
            connector_for(obj, CHECK_WITHIN_S).unsubscribe(obj.webhook_address)
        super().delete_model(request, obj)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        """With no transaction, which on SQLite would stop all writing while the shop is asked."""
        return self._delete_view(request, object_id, extra_context)

    @display(description=_("state"), label=_COLOURS)
    def state(self, connection: Connection) -> tuple[str, str]:
        return connection.state, str(connection.state.label)

    def _kinds(self, request: HttpRequest) -> HttpResponse:
        return page(self, request, "orders/connect", title=_("Connect Shopify or WooCommerce"))

    def _credentials(self, request: HttpRequest, form: ConnectionForm) -> HttpResponse:
        is_new = not form.connection.pk
        if not form.is_valid() or "test" in request.POST:
            context = {"credentials": form, "is_new": is_new}
            return page(self, request, "orders/credentials", title=form.title, **context)
        row = form.save()
        if is_new:
            self.log_addition(request, row, [{"added": {}}])
        else:
            self.log_change(request, row, [{"changed": {"fields": ["credentials"]}}])
        return self._read_now(request, row)

    def _act(self, request: HttpRequest, row: Connection) -> None:
        if "switch" in request.POST:
            row.note(is_on=request.POST["switch"] == "on")
            self.log_change(request, row, [{"changed": {"fields": ["on"]}}])
        elif "test" in request.POST:
            try:
                with expecting_its_api():
                    access = connector_for(row, CHECK_WITHIN_S).check()
            except ShopError as error:
                messages.error(request, str(error))
            else:
                messages.success(request, access.summary())
                row.note(warnings=access.warnings, checked_at=None, sync_fault="")

    def _read_now(self, request: HttpRequest, row: Connection) -> HttpResponse:
        row.note(due_at=timezone.now(), language=request.LANGUAGE_CODE)
        tasks.queue(tasks.sync_shop, row.pk)
        return redirect("admin:orders_connection_change", row.pk)
