"""Version 1 kept no record of the tools that it shipped. `version_1.json` is that record."""

import json
from pathlib import Path
from typing import Any

from django.db import migrations

CARRIER = "track_parcel"


def record_version_1(apps: Any, schema_editor: Any) -> None:
    if not apps.get_model("calls", "Agent").objects.exists():
        return  # a new database, to which nothing was shipped
    ShippedTool = apps.get_model("ready_made", "ShippedTool")
    # Not the encrypted columns: this must work before a missing key is put right.
    configs = apps.get_model("tools", "ToolConfig").objects.defer("secret", "hidden").order_by("pk")
    shipped = json.loads(Path(__file__).with_name("version_1.json").read_text("utf-8"))
    for name, fields in shipped.items():
        alike = configs.filter(kind=fields.get("kind", "function"))
        config = alike.filter(name=name).first()
        if config is None and "description" in fields:  # a search can be renamed
            config = alike.filter(description=fields["description"]).first()
        # Only the demo shop added the carrier, so a tool of that name may be the shop's own.
        if name != CARRIER or _is_the_demos(config, fields):
            ShippedTool.objects.create(name=name, fields=fields, config=config)


def _is_the_demos(config: Any, fields: dict[str, Any]) -> bool:
    wording = ("examples", "start_phrase", "waiting_phrases", "failure_phrase")
    return config and not config.options and any(getattr(config, k) == fields[k] for k in wording)


def forget(apps: Any, schema_editor: Any) -> None:
    apps.get_model("ready_made", "ShippedTool").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("ready_made", "0001_initial"), ("calls", "0001_initial")]
    operations = [migrations.RunPython(record_version_1, forget)]
