from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("calls", "0001_initial")]

    operations = [migrations.RenameField("call", old_name="line", new_name="channel")]
