from importlib import import_module
from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.conf import settings
from django.db import close_old_connections
from django.dispatch import receiver
from django.utils import translation

from tools.documents import library
from tools.models import ServerTool
from tools.signals import sweeping


@shared_task
def index_document(document_id: int, staff_language: str = settings.LANGUAGE_CODE) -> None:
    with translation.override(staff_language):
        library.index(document_id)


@receiver(sweeping)
def index_unfinished(**_: Any) -> None:
    for document_id in library.unfinished():
        index_document.apply_async([document_id], expires=60)


@receiver(sweeping)
def load_mcp_sdk(**_: Any) -> None:
    """It takes half a second, which no caller should wait for, nor a shop without MCP spend."""
    if ServerTool.objects.filter(enabled=True, config__enabled=True).exists():
        import_module("mcp.client.streamable_http")


@worker_ready.connect
def ready_worker(**_: Any) -> None:
    """A worker that only runs tools never sweeps."""
    try:
        load_mcp_sdk()
    finally:
        close_old_connections()
