from importlib import import_module
from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.conf import settings
from django.db import close_old_connections
from django.dispatch import receiver
from django.utils import translation

from tools.concurrency.leases import WORK
from tools.documents import library
from tools.models import Document, ServerTool
from tools.signals import sweeping


@shared_task
def index_document(document_id: int, staff_language: str = settings.LANGUAGE_CODE) -> None:
    with translation.override(staff_language):
        library.index(document_id)


@shared_task
def resume_indexing() -> None:
    for document_id in WORK.release_lapsed(Document.objects.all()):
        index_document.delay(document_id)


@receiver(sweeping)
def index_unfinished(**_: Any) -> None:
    for document_id in library.unfinished():
        index_document.apply_async([document_id], expires=60)


@receiver(sweeping)
def load_mcp_sdk(**_: Any) -> None:
    """Import the SDK before a call needs it, as that takes half a second. Only if MCP is used."""
    if ServerTool.objects.filter(enabled=True, config__enabled=True).exists():
        import_module("mcp.client.streamable_http")


@worker_ready.connect
def on_worker_ready(**_: Any) -> None:
    """A worker that only runs tools never gets the `sweeping` signal."""
    try:
        load_mcp_sdk()
    finally:
        close_old_connections()
