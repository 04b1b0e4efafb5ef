"""`track_parcel` is there only while a carrier can be asked: the demo's, or a real one."""

from typing import Any

from orders.models import Shop, TrackingService
from tools.models import ToolConfig
from voiceapp.ready_made.installing import install, is_shops_python_tool
from voiceapp.ready_made.models import ShippedTool

TOOL = "track_parcel"


def add_or_remove_tool(**_: Any) -> None:
    """A shop's own tool of that name is left alone."""
    is_ours = not is_shops_python_tool(TOOL)
    if TrackingService.objects.exists() or Shop.objects.filter(is_demo=True).exists():
        if is_ours:
            install(TOOL)
        return
    ShippedTool.objects.filter(name=TOOL).delete()
    if is_ours:
        ToolConfig.objects.filter(name=TOOL, kind="function", options={}).delete()
