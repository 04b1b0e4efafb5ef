"""Bringing a database's ready-made tools up to this release, around what its owner has changed."""

from typing import Any

from django.db import transaction

from tools.models import ToolConfig
from tools.registry import Json, python_tools
from voiceapp.calls.models import Agent
from voiceapp.ready_made.catalogue import ON_REQUEST, shipped_tools
from voiceapp.ready_made.merging import merge
from voiceapp.ready_made.models import ShippedTool
from voiceapp.runtime.database import pending_migrations


def after_migrate(**_: Any) -> None:
    if not pending_migrations():  # `migrate` can be told to stop at older tables
        install()


def install(*requested: str) -> None:
    """Add and update what has changed since the last time. If nothing has, it is one query."""
    before = dict(ShippedTool.objects.values_list("name", "fields"))
    changed = {
        name: fields
        for name, fields in shipped_tools().items()
        if fields != before.get(name) and (name not in ON_REQUEST or name in (*before, *requested))
    }
    if not changed:
        return
    with transaction.atomic():
        agent = _lock_default_agent()
        for name, fields in changed.items():
            shipped, is_new = ShippedTool.objects.get_or_create(name=name)
            # In a new database, a shop's Python tool that replaces ours gets our wording.
            if is_new and not (before and is_shops_python_tool(name)):
                shipped.config = _add(name, fields, agent)
            elif shipped.config_id:
                _update(shipped.config_id, shipped.fields, fields)
            shipped.fields = fields
            shipped.save()


def restore_added_back(instance: ToolConfig, created: bool, raw: bool, **_: Any) -> None:
    """A ready-made tool that was deleted and is added again gets what its owner left blank."""
    config = instance
    if raw or not created or "url" in config.options or is_shops_python_tool(config.name):
        return
    shipped = ShippedTool.objects.filter(name=config.name, config=None).first()
    if not (shipped and shipped.fields) or shipped.fields.get("kind", "function") != config.kind:
        return
    for name, ours in shipped.fields.items():
        theirs = getattr(config, name)
        if theirs == ToolConfig._meta.get_field(name).get_default():  # type: ignore[union-attr]
            setattr(config, name, ours)
        elif isinstance(theirs, dict) and name != "options":  # wording, by language
            setattr(config, name, ours | theirs)
    config.save()
    shipped.config = config
    shipped.save()


def is_shops_python_tool(name: str) -> bool:
    ours = ("orders.", "voiceapp.")
    return name in python_tools and not python_tools[name].function.__module__.startswith(ours)


def _lock_default_agent() -> Agent:
    """Processes that start together take turns here."""
    if not Agent.objects.exists():
        Agent.objects.get_or_create(slug="default", defaults={"name": "Customer service"})
    return Agent.objects.select_for_update(no_key=True).earliest("pk")


def _add(name: str, fields: Json, agent: Agent) -> ToolConfig | None:
    config, is_new = ToolConfig.objects.get_or_create(name=name, defaults=fields)
    if is_new:
        agent.tools.add(config)
    return config if is_new else None


def _update(config_id: int, old: Json, new: Json) -> None:
    config = ToolConfig.objects.select_for_update().get(pk=config_id)
    for field in ToolConfig._meta.fields:
        name, default = field.attname, field.get_default()
        merged = merge(old.get(name, default), new.get(name, default), getattr(config, name))
        setattr(config, name, merged)
    config.save()
