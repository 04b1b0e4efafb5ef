from django.utils.translation import gettext as _

from tools.registry import Json, ToolContext, tool


@tool(role="goodbye")
def end_call(context: ToolContext) -> Json:
    """Ends the call. Use it when the caller says goodbye, or that they need nothing more."""
    return {"summary": _("Thank you for calling. Goodbye.")}
