from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('calls', '0010_reviewed_calls'),
    ]

    operations = [
        migrations.AlterField(
            model_name='refusal',
            name='cause',
            field=models.CharField(choices=[('lines', 'Refused: every line was busy'), ('provider', 'Refused: the provider was full'), ('minutes', "Refused: the day's paid minutes were spent"), ('address_rate', 'Refused: one address called too often'), ('address_lines', 'Refused: one address held too many calls'), ('address_minutes', 'Refused: one address had spent its paid minutes'), ('origin', 'Refused: the site may not embed the agent'), ('signature', "Refused: Twilio's signature was wrong"), ('proxy', 'Calls came through a proxy that is not trusted'), ('identity', 'Customers were not signed in, as their token was wrong')], max_length=16),
        ),
    ]
