from typing import Any

from django.db import migrations


def copy_tasks(apps: Any, schema_editor: Any) -> None:
    Case = apps.get_model("orders", "Case")
    tasks = apps.get_model("desk", "Task").objects.select_related("call", "run").order_by("pk")
    cases = (
        Case(
            kind="outcome_unknown" if task.kind == "unknown_outcome" else task.kind,
            contact=task.phone,
            detail=task.run.name if task.run else "",
            identity_confirmed=bool(task.call.email),
            state=task.state,
            owner_id=task.owner_id,
            call_id=str(task.call_id),
            run_id=str(task.run_id or ""),
            created_at=task.created_at,
        )
        for task in tasks
    )
    Case.objects.bulk_create(cases, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("desk", "0001_initial"), ("orders", "0005_case_fields")]

    operations = [
        migrations.RunPython(copy_tasks, migrations.RunPython.noop),
        migrations.DeleteModel("Task"),
    ]
