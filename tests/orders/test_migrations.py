import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from orders.models import DeliveryOption

FIRST = ("orders", "0001_initial")


@pytest.mark.django_db(transaction=True)
def test_a_delivery_options_french_name_is_kept(shop):
    days = {"shop_id": shop.pk, "min_days": 1, "max_days": 2}
    call_command("migrate", *FIRST, verbosity=0)
    try:
        old = MigrationLoader(connection).project_state(FIRST).apps
        options = old.get_model("orders", "DeliveryOption").objects
        options.create(name="Express", name_fr="L'expédition rapide", **days)
        options.create(name="Standard", **days)
    finally:
        call_command("migrate", verbosity=0)

    assert list(DeliveryOption.objects.values_list("name", "name_by_language")) == [
        ("Express", {"fr": "L'expédition rapide"}),
        ("Standard", {}),
    ]
