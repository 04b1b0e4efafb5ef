"""Putting the demo shop in, and taking it out. Neither touches what a real shop has added."""

import tomllib
from pathlib import Path
from typing import Any

from django.db import transaction

from orders.models import DeliveryOption, Shop
from orders.store.writing import save_orders
from tools.documents import library
from tools.models import Document, ToolConfig
from tools.registry import python_tools
from voiceapp.calls.models import Agent
from voiceapp.demo import agent_tools, shop

HERE = Path(__file__).parent
POLICIES = sorted((HERE / "policies").glob("*/*.md"))
CARRIER_TOOL = agent_tools.track_parcel.__name__


def load() -> None:
    """Loading again moves the orders' dates up to today, and keeps changes made in the admin."""
    with transaction.atomic():
        demo, is_new = Shop.objects.get_or_create(
            is_demo=True, defaults={"name": "Demo shop", "slug": "voiceapp-demo"}
        )
        if is_new:
            options = [DeliveryOption(shop=demo, **fields) for fields in shop.DELIVERY_OPTIONS]
            DeliveryOption.objects.bulk_create(options)
            _swap_key_terms([], shop.KEY_TERMS)
        documents = [_add_policy(path) for path in POLICIES if is_new]
        _add_carrier()
    save_orders(demo, shop.orders())
    for document in documents:
        library.index(document.pk)


def remove_the_rest(**_: Any) -> None:
    """The orders app deletes the demo's orders, then calls this."""
    _swap_key_terms(shop.KEY_TERMS, [])
    for path in POLICIES:
        library.remove_document(path.name)
    if _carrier_is_ours():
        ToolConfig.objects.filter(name=CARRIER_TOOL, kind="function", options={}).delete()


def _swap_key_terms(old: list[str], new: list[str]) -> None:
    agent = Agent.objects.named(None)
    if agent.key_terms == old:
        agent.key_terms = new
        agent.save(update_fields=["key_terms"])


def _add_policy(path: Path) -> Document:
    content = path.read_bytes()
    title = content.decode().splitlines()[0].removeprefix("# ")
    return library.add_document(path.name, content, title=title)


def _add_carrier() -> None:
    if _carrier_is_ours():
        fields = tomllib.loads((HERE / f"{CARRIER_TOOL}.toml").read_text(encoding="utf-8"))
        config, is_new = ToolConfig.objects.get_or_create(name=CARRIER_TOOL, defaults=fields)
        if is_new:
            Agent.objects.named(None).tools.add(config)


def _carrier_is_ours() -> bool:
    """A shop's own Python tool may have taken its name."""
    return python_tools[CARRIER_TOOL].function.__module__ == agent_tools.__name__
