from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display
from unfold.widgets import UnfoldAdminFileFieldWidget

from tools.admin.merging import MergingAdmin
from tools.admin.pages import page
from tools.admin.widgets import apply_theme
from tools.documents import library
from tools.documents.reading import READERS, Unreadable
from tools.models import Collection, Document
from tools.tasks import index_document

PASSAGES_SHOWN = 30


class FilesInput(UnfoldAdminFileFieldWidget):
    allow_multiple_selected = True


class FilesField(forms.Field):
    widget = FilesInput({"accept": ",".join(READERS)})

    def validate(self, files: Any) -> None:
        super().validate(files)
        for file in files:
            try:
                library.check_file(file.name, file.size)
            except Unreadable as error:
                raise ValidationError(f"{file.name}: {error}") from None


class UploadForm(forms.Form):
    uploads = FilesField(
        label=_("Files"),
        help_text=_(
            "PDF, DOCX, Markdown, HTML or text, up to 20 MB each. Any caller may hear what they "
            "say. A file replaces the one of its name."
        ),
    )
    collection = forms.ModelChoiceField(
        Collection.objects.all(), label=_("Collection"), to_field_name="name", empty_label=None
    )


class DocumentDeletionAdmin(MergingAdmin):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List the documents to be deleted, but not their thousands of passages."""
        lookup = "pk__in" if self.model is Document else "collection__in"
        documents = list(Document.objects.filter(**{lookup: [each.pk for each in objs]}))
        allowed = not documents or request.user.has_perm("tools.delete_document")
        names = [str(each) for each in dict.fromkeys([*objs, *documents])]
        plural = Document._meta.verbose_name_plural
        return names, {plural: len(documents)}, set() if allowed else {plural}, []


class CollectionAdmin(DocumentDeletionAdmin):
    list_display = ["name", "size"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []  # tools refer to it by name

    @display(description=_("documents"))
    def size(self, collection: Collection) -> int:
        return collection.documents.count()


class DocumentAdmin(DocumentDeletionAdmin):
    list_filter = ["collection", "state"]
    list_select_related = ["collection"]
    search_fields = ["title", "file_name"]
    readonly_fields = ["file_name", "collection", "language", "state", "problem", "sample"]
    fields = ["title", *readonly_fields]

    @display(description=_("passages"))
    def size(self, document: Document) -> int:
        return document.passages.count()

    @display(description=_("first passages"))
    def sample(self, document: Document) -> str:
        rows = document.passages.order_by("pk").values_list("heading", "text")[:PASSAGES_SHOWN]
        return format_html_join("", '<p class="mb-3"><strong>{}</strong> {}</p>', rows)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        response = super().changelist_view(request, extra_context)
        context = getattr(response, "context_data", None) or {}
        listed = context["cl"].result_list if "cl" in context else []
        if any(document.state == Document.State.PENDING for document in listed):
            context["media"] += forms.Media(js=[forms.Script("tools/indexing.js", type="module")])
        return response

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (self.has_add_permission(request) and self.has_change_permission(request)):
            raise PermissionDenied
        Collection.objects.get_or_create(name=Collection.DEFAULT)
        initial = {"collection": Collection.DEFAULT}
        form = UploadForm(request.POST or None, request.FILES or None, initial=initial)
        apply_theme(form)
        if not form.is_valid():
            return page(self, request, "sheet", title=_("Upload documents"), form=form)
        for file in form.cleaned_data["uploads"]:
            collection = form.cleaned_data["collection"].name
            document = library.add_document(file.name, file.read(), collection)
            self.log_addition(request, document, [{"added": {}}])
            with suppress(index_document.OperationalError):  # the sweep will queue it
                index_document.delay(document.pk, get_language())
        messages.success(request, _("Uploaded. Indexing takes a moment."))
        return redirect("admin:tools_document_changelist")

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save(update_fields=["title"])  # a worker may be writing the other fields
