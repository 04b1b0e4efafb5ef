from dataclasses import dataclass
from typing import Literal

from django.db.models import Model
from django.urls import reverse


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "todo", "warning", "fault"]
    text: str
    page: str = ""  # where in the admin it is mended


def ok(text: str) -> Finding:
    return Finding("ok", text)


def todo(text: str, page: str = "") -> Finding:
    """A part that has not been set up. Nothing is wrong with that."""
    return Finding("todo", text, page)


def warning(text: str, page: str = "") -> Finding:
    """It works, though perhaps not as the installer means it to."""
    return Finding("warning", text, page)


def fault(text: str, page: str = "") -> Finding:
    return Finding("fault", text, page)


def page_of(row: Model, field: str = "") -> str:
    page = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
    return f"{page}#id_{field}" if field else page
