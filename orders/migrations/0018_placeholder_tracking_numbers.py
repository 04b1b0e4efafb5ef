from typing import Any

from django.db import migrations

TRACKABLE = r"[1-9]|^(?=[A-Z]{8,}$).*[B-DF-HJ-NP-TV-XZ]{4}"


def clear_placeholders(apps: Any, _schema_editor: Any) -> None:
    parcels = apps.get_model("orders", "Shipment").objects.exclude(tracking_number="")
    parcels.exclude(tracking_number__regex=TRACKABLE).update(tracking_number="")


class Migration(migrations.Migration):
    dependencies = [("orders", "0017_case_first_kind")]

    operations = [migrations.RunPython(clear_placeholders, migrations.RunPython.noop)]
