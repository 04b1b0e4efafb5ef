import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from orders.access.proofs import enabled_proofs
from orders.agent_tools.delivery import delivery_schedule
from orders.models import Customer, DeliveryOption, Order, Shop, Status
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tests.fakes.realtime import FakeProvider
from tests.support.caller import Caller
from tools.documents import library
from tools.documents.search import search
from tools.models import Document, ToolConfig
from tools.registry import ToolContext

pytestmark = pytest.mark.django_db


def load_demo(*options):
    call_command("load_demo", *options, stdout=StringIO())


def import_a_real_order():
    save_orders(Shop.default(), [OrderRecord("CMD-1042", "delivered", email="camille@example.com")])


def counts():
    return [
        each.objects.count() for each in (Order, Customer, DeliveryOption, Document, ToolConfig)
    ]


def test_there_is_an_order_in_every_known_status():
    load_demo()
    assert set(Order.objects.values_list("status", flat=True)) == {*Status.values} - {"unknown"}


def test_loading_again_adds_nothing_and_brings_the_dates_up_to_today(monkeypatch):
    load_demo()
    before, later = counts(), timezone.now() + timedelta(days=100)
    monkeypatch.setattr(timezone, "now", lambda: later)
    load_demo()
    assert counts() == before
    parcel = Order.objects.get(number="CMD-1042").shipments.get()
    assert parcel.expected_on == timezone.localdate() + timedelta(days=2)


@pytest.mark.parametrize(
    ("question", "language", "answer"),
    [("Are returns free?", "en", "prepaid"), ("Les retours sont gratuits ?", "fr", "prépayée")],
)
def test_the_policies_answer_in_each_language(question, language, answer):
    load_demo()
    assert answer in search(question, language, ["default"], 1)[0].text


def test_removing_it_leaves_what_was_there_before():
    import_a_real_order()
    library.add_document("returns.md", b"Our own policy.")
    before = counts()
    load_demo()
    load_demo("--remove")
    load_demo("--remove")
    assert counts() == before
    assert Order.objects.get().status == "delivered"


def test_the_first_real_order_retires_it(client, agent):
    load_demo()
    assert "CMD-1042" in client.get("/").text
    import_a_real_order()
    agent.refresh_from_db()
    assert not agent.key_terms
    assert not Order.objects.filter(shop__is_demo=True)
    assert not ToolConfig.objects.filter(name="track_parcel")
    assert not Document.objects.all()
    assert "CMD-1042" not in client.get("/").text


@pytest.mark.parametrize("retire", [import_a_real_order, lambda: load_demo("--remove")])
def test_what_an_owner_set_on_it_passes_to_their_shop(retire):
    load_demo()
    Shop.objects.update(name="Tea Time", return_window_days=14, stale_after_hours=6)
    demo = Shop.objects.get()
    demo.phone_is_proof, demo.request_secret = False, "hush-hush"
    demo.save()
    demo.delivery_options.filter(min_days=1).update(max_days=2)
    demo.delivery_options.create(name="Bike", min_days=0, max_days=0)
    Shop.objects.filter(pk=Shop.default().pk).update(stale_after_hours=48)

    retire()

    own = Shop.objects.get()
    assert (own.name, own.return_window_days, own.stale_after_hours) == ("Tea Time", 14, 48)
    assert (own.is_demo, own.phone_is_proof, own.request_secret) == (False, False, "hush-hush")
    assert list(own.delivery_options.values_list("max_days", flat=True)) == [2, 0]


def test_its_own_delivery_options_go_with_it():
    load_demo()
    import_a_real_order()
    assert not DeliveryOption.objects.exists()


def test_calls_do_not_mix_it_with_the_owners_shop():
    load_demo()
    Shop.objects.update(email_is_proof=False, return_window_days=14)
    Shop.default().delivery_options.create(name="Bike", min_days=0, max_days=0)

    assert enabled_proofs() == ["postcode", "phone_digits"]
    assert [option["name"] for option in delivery_schedule(ToolContext())["options"]] == ["Bike"]
    assert (
        "14 days" in delivery_schedule(ToolContext(), "How long is the return period?")["summary"]
    )


def test_real_orders_cannot_be_imported_into_it(tmp_path):
    load_demo()
    with pytest.raises(CommandError, match="That is the demo shop"):
        call_command("import_orders", tmp_path / "orders.csv", "--shop=voiceapp-demo")


def test_a_shops_own_tool_of_the_same_name_is_left_alone():
    options = {"method": "GET", "url": "https://carrier.example/"}
    ToolConfig.objects.create(name="track_parcel", options=options)
    load_demo()
    load_demo("--remove")
    assert ToolConfig.objects.get(name="track_parcel").options == options


def test_demo_names_the_key_that_a_provider_lacks(settings):
    settings.PROVIDER = "builtin"
    with pytest.raises(CommandError, match="XAI_API_KEY"):
        call_command("demo", "--provider", "xai", stdout=StringIO())


def test_demo_serves_the_shop_and_prints_a_password_once(installation):
    with FakeProvider("xai") as provider:
        installation.env |= provider.environ | {"VOICEAPP_PROVIDER": "builtin"}
        with installation.server("--provider", "xai", command="demo") as first:
            provider.will_call("check_order", order_number="CMD-1042", postcode="75011")
            caller = Caller(first.url)
            assert "shipped" in caller.ask("Where is my order?")
            caller.hang_up()
        with installation.server("--provider", "xai", command="demo") as second:
            assert "Password:" not in second.log
    password = re.search(r"Password: (\w+)", first.log)[1]
    check = f"print(User.objects.get(is_superuser=True).check_password('{password}'))"
    assert installation.run("shell", "-c", check).stdout.endswith("True\n")
