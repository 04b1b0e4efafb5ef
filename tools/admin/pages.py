from typing import Any

from django.contrib.admin import ModelAdmin
from django.http import HttpRequest
from django.template.response import TemplateResponse

# For a column of labels whose method gives a colour, which may be blank, and a text.
COLOURS = {colour: colour for colour in ("", "success", "warning", "danger")}


def page(
    admin: ModelAdmin, request: HttpRequest, template: str, **context: Any
) -> TemplateResponse:
    """A page of our own inside a model's admin. Its template extends admin/sheet.html."""
    frame = admin.admin_site.each_context(request) | {"opts": admin.opts}
    return TemplateResponse(request, f"admin/{template}.html", frame | context)
