import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0004_case'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name='case',
            options={'ordering': ['-created_at'], 'verbose_name': 'case', 'verbose_name_plural': 'cases'},
        ),
        migrations.RemoveConstraint(
            model_name='case',
            name='one_request_a_run',
        ),
        migrations.RenameIndex(
            model_name='case',
            new_name='orders_case_state_fbe870_idx',
            old_name='orders_orde_state_4fad07_idx',
        ),
        migrations.AddField(
            model_name='case',
            name='contact',
            field=models.TextField(blank=True, verbose_name='contact'),
        ),
        migrations.AddField(
            model_name='case',
            name='items',
            field=models.JSONField(blank=True, default=list, verbose_name='items'),
        ),
        migrations.AddField(
            model_name='case',
            name='name',
            field=models.TextField(blank=True, verbose_name='name'),
        ),
        migrations.AddField(
            model_name='case',
            name='urgent',
            field=models.BooleanField(default=False, verbose_name='urgent'),
        ),
        migrations.AddField(
            model_name='case',
            name='words',
            field=models.TextField(blank=True, verbose_name='caller’s words'),
        ),
        migrations.AddField(
            model_name='shop',
            name='request_kinds',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AlterField(
            model_name='case',
            name='detail',
            field=models.TextField(blank=True, verbose_name='detail'),
        ),
        migrations.AlterField(
            model_name='case',
            name='kind',
            field=models.CharField(choices=[('cancellation', 'Cancellation'), ('address_change', 'Address change'), ('return', 'Return'), ('exchange', 'Exchange'), ('order_edit', 'Change to an order'), ('delivery_problem', 'Delivery problem'), ('item_problem', 'Problem with an item'), ('payment', 'Payment'), ('invoice', 'Invoice'), ('data_request', 'Personal data request'), ('callback', 'Callback'), ('question', 'Question'), ('outcome_unknown', 'Outcome unknown')], max_length=16, verbose_name='kind'),
        ),
        migrations.AlterField(
            model_name='case',
            name='order',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='orders.order', verbose_name='order'),
        ),
        migrations.AlterField(
            model_name='case',
            name='owner',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='cases', to=settings.AUTH_USER_MODEL, verbose_name='owner'),
        ),
        migrations.AddConstraint(
            model_name='case',
            constraint=models.UniqueConstraint(condition=models.Q(('run_id', ''), _negated=True), fields=('run_id', 'kind'), name='one_case_a_run'),
        ),
    ]
