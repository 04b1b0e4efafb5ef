"""The tracking service's admin, extended with the state of the tool that uses it."""

from typing import Any

from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from orders.admin.tracking import TrackingAdmin
from orders.models import TrackingService
from tools.admin.pages import COLOURS
from voiceapp.calls.agents.usage import why_unused
from voiceapp.ready_made.carrier import TOOL

admin.site.unregister(TrackingService)


@admin.register(TrackingService)
class ToolTrackingAdmin(TrackingAdmin):
    list_display = ["name", "use", "fault"]

    @display(description=_("its tool, track_parcel"), label=COLOURS)
    def use(self, service: TrackingService) -> tuple[str, Any]:
        why = why_unused(TOOL)
        return ("warning", why) if why else ("success", _("On"))
