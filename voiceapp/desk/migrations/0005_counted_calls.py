from datetime import datetime, time, timedelta

from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone


def mark_the_calls_of_stored_days(apps: Apps, _editor: object) -> None:
    """Or they would be counted a second time."""
    calls = apps.get_model("calls", "Call").objects.filter(is_rehearsal=False)
    for day in apps.get_model("desk", "DailyFigures").objects.values_list("day", flat=True):
        start = datetime.combine(day, time.min, timezone.get_current_timezone())
        end = start + timedelta(days=1)
        calls.filter(started_at__gte=start, started_at__lt=end).update(counted_on=day)


def drop_the_search_index(apps: Apps, _editor: object) -> None:
    """It lacks the phone numbers of orders. The sweep makes it again."""
    apps.get_model("desk", "IndexedCall").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("desk", "0004_closings"), ("calls", "0004_counted_calls")]

    operations = [
        migrations.RunPython(mark_the_calls_of_stored_days, migrations.RunPython.noop),
        migrations.RunPython(drop_the_search_index, migrations.RunPython.noop),
    ]
