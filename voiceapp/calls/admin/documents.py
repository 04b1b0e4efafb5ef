"""The documents' admin, extended with agents, which the `tools` app cannot import."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display

from tools.admin.documents import CollectionAdmin, DocumentAdmin
from tools.admin.pages import COLOURS
from tools.models import Collection, Document
from voiceapp.calls.agents.usage import Searches


class WithSearches(ModelAdmin):
    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist, searches = super().get_changelist_instance(request), Searches()
        for row in changelist.result_list:
            row.searches = searches
        return changelist


@admin.register(Collection)
class AgentCollectionAdmin(WithSearches, CollectionAdmin):
    list_display = [*CollectionAdmin.list_display, "use"]

    @display(description=_("searched by"), label=COLOURS)
    def use(self, collection: Any) -> tuple[str, Any]:
        if agents := collection.searches.agents.get(collection.name):
            return "success", ", ".join(sorted(agents))
        return "warning", collection.searches.what_is_off(collection.name) or _(
            "No agent searches it"
        )


@admin.register(Document)
class AgentDocumentAdmin(WithSearches, DocumentAdmin):
    list_display = ["title", "collection", "language", "progress", "size", "problem"]

    @display(description=_("state"), label=COLOURS)
    def progress(self, document: Any) -> tuple[str, str]:
        is_ready = document.state == Document.State.READY
        if is_ready and (why := document.searches.why_unread(document)):
            return "warning", why
        colour = "danger" if document.state == Document.State.FAILED else ""
        return "success" if is_ready else colour, document.get_state_display()
