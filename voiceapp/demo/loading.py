"""Putting the demo shop in, and taking it out. Neither touches what a real shop has added."""

from pathlib import Path
from typing import Any

from django.db import transaction

from orders.models import DeliveryOption, Shop
from orders.store.writing import save_orders
from tools.documents import library
from tools.models import Document
from voiceapp.calls.models import Agent
from voiceapp.demo import shop
from voiceapp.ready_made import carrier

POLICIES = sorted(Path(__file__).parent.glob("policies/*/*.md"))


def load() -> None:
    """Loading again moves the orders' dates up to today, and keeps changes made in the admin."""
    with transaction.atomic():
        demo, is_new = Shop.objects.get_or_create(
            is_demo=True, defaults={"name": shop.NAME, "slug": "voiceapp-demo"}
        )
        if is_new:
            options = [DeliveryOption(shop=demo, **fields) for fields in shop.DELIVERY_OPTIONS]
            DeliveryOption.objects.bulk_create(options)
            _swap_key_terms([], shop.KEY_TERMS)
        documents = [_add_policy(path) for path in POLICIES if is_new or _is_outdated(path)]
        carrier.add_or_remove_tool()
    save_orders(demo, shop.orders())
    for document in documents:
        library.index(document.pk)


def remove_documents_and_tools(**_: Any) -> None:
    """The orders app deletes the demo's orders, then calls this."""
    _swap_key_terms(shop.KEY_TERMS, [])
    Document.objects.filter(is_demo=True).delete()
    carrier.add_or_remove_tool()


def _swap_key_terms(old: list[str], new: list[str]) -> None:
    agent = Agent.objects.named(None)
    if agent.key_terms == old:
        agent.key_terms = new
        agent.save(update_fields=["key_terms"])


def _is_outdated(path: Path) -> bool:
    stored = Document.objects.filter(is_demo=True, file_name=path.name).first()
    return stored is not None and bytes(stored.content) != path.read_bytes()


def _add_policy(path: Path) -> Document:
    content = path.read_bytes()
    title = content.decode().splitlines()[0].removeprefix("# ")
    return library.add_document(path.name, content, title=title, is_demo=True)
