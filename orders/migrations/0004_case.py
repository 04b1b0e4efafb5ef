from typing import Any

from django.db import migrations


def renaming_permissions(old: str, new: str, label: str) -> Any:
    """Django renames a model's content type, but not its permissions, which staff hold."""

    def rename(apps: Any, schema_editor: Any) -> None:
        permissions = apps.get_model("auth", "Permission").objects.filter(
            content_type__app_label="orders"
        )
        for action in ("add", "change", "delete", "view"):
            permissions.filter(codename=f"{action}_{old}").update(
                codename=f"{action}_{new}", name=f"Can {action} {label}"
            )

    return rename


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("orders", "0003_refunds_and_contents"),
    ]

    operations = [
        migrations.RenameModel("OrderRequest", "Case"),
        migrations.RunPython(
            renaming_permissions("orderrequest", "case", "case"),
            renaming_permissions("case", "orderrequest", "request"),
        ),
    ]
