from typing import Any

from celery import shared_task
from django.dispatch import receiver
from django.utils import translation

from tools.documents import library
from tools.signals import sweeping


@shared_task
def index_document(document_id: int, staff_language: str = "en") -> None:
    with translation.override(staff_language):
        library.index(document_id)


@receiver(sweeping)
def index_unfinished(**_: Any) -> None:
    for document_id in library.unfinished():
        index_document.apply_async([document_id], expires=60)
