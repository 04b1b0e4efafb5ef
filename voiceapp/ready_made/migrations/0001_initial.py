import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True
    dependencies = [("tools", "0001_initial")]
    operations = [
        migrations.CreateModel(
            name="ShippedTool",
            fields=[
                ("name", models.SlugField(max_length=64, primary_key=True, serialize=False)),
                ("fields", models.JSONField(default=dict)),
                (
                    "config",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tools.toolconfig",
                    ),
                ),
            ],
        ),
    ]
