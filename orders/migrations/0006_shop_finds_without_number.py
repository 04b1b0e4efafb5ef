from django.db import migrations, models


def setting(default: bool) -> models.BooleanField:
    return models.BooleanField(
        default=default,
        help_text=(
            "An email address or phone number, with the postcode, gives the status and dates of "
            "the latest open order, and nothing else."
        ),
        verbose_name="find an order without its number",
    )


class Migration(migrations.Migration):
    """It tells more on less proof, so a shop that already exists must choose it."""

    dependencies = [("orders", "0005_case_fields")]

    operations = [
        migrations.AddField("shop", "finds_without_number", setting(default=False)),
        migrations.AlterField("shop", "finds_without_number", setting(default=True)),
    ]
