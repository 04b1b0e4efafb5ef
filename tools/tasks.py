from typing import Any

from celery import shared_task
from django.dispatch import receiver

from tools.documents import library
from tools.signals import sweeping


@shared_task
def index_document(document_id: int) -> None:
    library.index(document_id)


@receiver(sweeping)
def index_unfinished(**_: Any) -> None:
    for document_id in library.unfinished():
        index_document.apply_async([document_id], expires=60)
