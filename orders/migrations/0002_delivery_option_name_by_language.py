from typing import Any

from django.db import migrations, models


def move_french_names(apps: Any, schema_editor: Any) -> None:
    options = apps.get_model("orders", "DeliveryOption").objects.using(schema_editor.connection.alias)
    for option in options.exclude(name_fr=""):
        option.name_by_language = {"fr": option.name_fr}
        option.save(update_fields=["name_by_language"])


def restore_french_names(apps: Any, schema_editor: Any) -> None:
    options = apps.get_model("orders", "DeliveryOption").objects.using(schema_editor.connection.alias)
    for option in options.all():
        option.name_fr = option.name_by_language.get("fr", "")[:100]
        option.save(update_fields=["name_fr"])


class Migration(migrations.Migration):
    dependencies = [("orders", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="deliveryoption",
            name="name_by_language",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Where this is blank, callers hear the name above.",
                verbose_name="name in each language",
            ),
        ),
        migrations.RunPython(move_french_names, restore_french_names),
        migrations.RemoveField(model_name="deliveryoption", name="name_fr"),
    ]
