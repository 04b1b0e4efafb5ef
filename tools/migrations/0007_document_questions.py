import hashlib
from typing import Any

from django.db import migrations, models

# The demo's policies as first released. A shop that changed one has made it its own.
DEMO = {
    "demo-shopping.md": "0feda18d244868da0ac9388213e071403637b62417821f3d1eac5f36b07bec91",
    "demo-returns.md": "85d6f2cff794abc2037ede17d9cbee559f7b6e995cfe7a386664d1673906e28e",
    "demo-retours.md": "5b2aec6bbb3efaab1e73fd06b4e99186889a8433892d71e2d0f14770227a9c14",
    "demo-achats.md": "00b406498addc4d3769a216b1dd70bdc656c6d8cdeaad69199ab937c3035dcf4",
}


def index_again(apps: Any, schema_editor: Any) -> None:
    """The sweep reads each waiting document again. Its old passages answer until then."""
    documents = apps.get_model("tools", "Document").objects
    passages = apps.get_model("tools", "Passage").objects
    for language in set(documents.values_list("language", flat=True)):
        passages.filter(document__language=language).update(language=language)
    for each in documents.filter(file_name__in=DEMO):
        if hashlib.sha256(each.content).hexdigest() == DEMO[each.file_name]:
            documents.filter(pk=each.pk).update(is_demo=True)
    documents.filter(state="ready").update(state="pending")


class Migration(migrations.Migration):

    dependencies = [
        ('tools', '0006_proved_order_and_server_follow_ups'),
    ]

    operations = [
        migrations.AddField(
            model_name='document',
            name='is_demo',
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name='embedding',
            name='answers',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='embedding',
            name='questions',
            field=models.BinaryField(default=b''),
        ),
        migrations.AddField(
            model_name='passage',
            name='language',
            field=models.CharField(default='en', max_length=8),
        ),
        migrations.RunPython(index_again, migrations.RunPython.noop),
    ]
