"""Importing a file in the admin: upload, preview, corrections and progress."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from orders import tasks
from orders.admin.upload_forms import FileForm, MappingForm
from orders.importing import kept_checks, uploads
from orders.importing.imports import export_date
from orders.models import Shop, Upload
from tools.admin.pages import page

State = Upload.State
SMALL_BYTES = 200_000  # done before the page is sent. Larger files go to a worker


@admin.register(Upload)
class UploadAdmin(ModelAdmin):
    list_display = ["name", "shop", "state", "message", "created_at"]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        self._check_permission(request)
        Shop.default()
        form = FileForm(request.POST or None, request.FILES or None)
        if not form.is_valid():
            return page(self, request, "orders/upload", title=_("Import orders"), form=form)
        given = form.cleaned_data
        name, modified_at = given["file"].name, given["modified_at"] or timezone.now()
        upload = Upload.objects.create(
            shop=given["shop"],
            file=given["file"],
            name=name,
            exported_at=given["exported_at"] or export_date(name, modified_at),
            language=request.LANGUAGE_CODE,
        )
        self.log_addition(request, upload, [{"added": {}}])
        return self._start(upload)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        self._check_permission(request)
        if not (upload := self.get_object(request, object_id)):
            raise Http404
        if upload.state != State.CHECKED:
            response = page(self, request, "orders/progress", title=upload.name, upload=upload)
            if upload.state in (State.CHECKING, State.WRITING):
                response["Refresh"] = "2"
            return response
        form = MappingForm(upload, request.POST or None)
        if not form.is_valid():
            context = {"upload": upload, "preview": upload.preview, "mapping": form}
            return page(self, request, "orders/preview", title=upload.name, **context)
        upload.mapping = form.corrections()
        upload.skip_refused = form.cleaned_data.get("skip_refused", False)
        if form.changes_the_reading():
            kept_checks.discard(upload)
        upload.state = State.WRITING if "import" in request.POST else State.CHECKING
        upload.message = ""
        upload.worked_at = None
        upload.save()
        return self._start(upload)

    def _start(self, upload: Upload) -> HttpResponse:
        if upload.file.size < SMALL_BYTES:
            uploads.work_on(upload.pk)
        else:
            tasks.queue(tasks.work_on_upload, upload.pk)
        return redirect("admin:orders_upload_change", upload.pk)

    def _check_permission(self, request: HttpRequest) -> None:
        if not self.has_add_permission(request):
            raise PermissionDenied
