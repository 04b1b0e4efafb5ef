"""`track_parcel`, against a fake of the tracking service."""

import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.urls import reverse

from orders.models import TrackingService
from orders.store.records import ShipmentRecord
from orders.tracking import aftership, demo
from tests.fakes.aftership import KEY, FakeAfterShip
from tests.support.admin import errors_in, submit
from tools.models import ToolConfig

ADD = "admin:orders_trackingservice_add"
OPENING = "Here is what the carrier says of order CMD-1042. "
SCAN = "It was last scanned in Leeds on Tuesday 5 April 2022, at 3:30 PM. "


@pytest.fixture
def carrier(settings, monkeypatch):
    monkeypatch.setattr(aftership, "POLL_S", 0.01)
    with FakeAfterShip() as fake:
        settings.ALLOWED_PRIVATE_HOSTS = [fake.host]
        fake.now = lambda: datetime(2022, 4, 6, tzinfo=UTC)
        yield fake


@pytest.fixture
def service(db, carrier):
    return TrackingService.objects.create(key=KEY, url=carrier.url)


@pytest.fixture
def send(add_order, service):
    def add(*numbers):
        parcels = tuple(ShipmentRecord("Royal Mail", number) for number in numbers)
        return add_order(status="shipped", shipments=parcels)

    return add


def is_offered():
    return ToolConfig.objects.filter(name="track_parcel", agents__isnull=False).exists()


@pytest.mark.parametrize(
    ("number", "words", "is_chased"),
    [
        ("RM01", "Your parcel has a label, but the carrier has not scanned it yet.", True),
        ("RM02", SCAN + "Your parcel was expected on Friday 8 April 2022, so it", True),
        ("RM03", SCAN + "Your parcel is out for delivery.", False),
        ("RM04", SCAN + "Your parcel is ready to collect at Corner News, 4 Mill Lane", False),
        ("RM05", "Your parcel arrived on Tuesday 5 April 2022.", False),
        ("RM06", "It was last scanned on Tuesday 5 April 2022, at 3:30 PM. The carrier was", True),
        ("RM07", SCAN + "Your parcel is delayed, and I have no new date.", True),
        ("RM08", "It is being returned to us. The carrier was unable", True),
    ],
)
def test_the_carriers_news_is_told(ada, send, number, words, is_chased):
    send(number)

    answer = ada.run("track_parcel")

    assert answer["summary"].startswith(OPENING + words)
    assert ("offer" in answer) == is_chased


def test_check_order_then_agrees_with_the_carrier(ada, send):
    send("rm 05", "RM04")

    told = ada.run("track_parcel")["summary"]

    assert "Parcel 2: It was last scanned in Leeds" in told
    assert told.endswith(ada.check()["facts"]["when"])


def test_whoever_asks_where_it_is_is_offered_the_last_scan(stranger, send, service):
    send("RM02")

    answer = stranger.check("1042", postcode="SW1A 1AA")

    assert SCAN in stranger.run(answer["offer"], **answer["offer_arguments"])["summary"]
    service.delete()
    assert stranger.check("1042")["offer"] == "report_problem"


def test_the_shops_next_word_does_not_undo_the_carriers(ada, add_order, service, shop):
    source = shop.sources.create(name="Files")
    order = {"status": "shipped", "shipments": (ShipmentRecord("DPD", "RM04", "shipped"),)}
    add_order(source=source, **order)

    ada.run("track_parcel")

    assert shop.orders.get().source == source
    assert add_order(source=source, **order).shipments.get().status == "ready_for_pickup"


def test_it_is_told_in_french(calling, send):
    send("RM04")

    told = calling(email="ada@example.com", language="fr").run("track_parcel")["summary"]

    assert "Dernier scan à Leeds le mardi 5 avril 2022, à 15" in told


def test_the_carrier_is_not_asked_without_a_proof(stranger, send, carrier):
    send("RM02")

    real, unreal = (stranger.run("track_parcel", order_number=n) for n in ("1042", "1043"))

    assert (real, real["error"], carrier.requests) == (unreal, "needs_proof", [])


def test_a_proof_unlocks_no_number_name_or_town_of_delivery(stranger, send):
    send("RM05")

    answer = json.dumps(stranger.run("track_parcel", order_number="1042", postcode="SW1A 1AA"))

    assert "arrived" in answer
    assert not [each for each in ("RM05", "BYRON", "Leeds") if each in answer]


def test_a_number_is_registered_once_and_alone(ada, send, carrier):
    send("RM02")

    assert ada.run("track_parcel") == ada.run("track_parcel")
    assert carrier.requests.count("POST") == 1
    assert carrier.registered == {"RM02": {"tracking_number": "RM02"}}


def test_a_carrier_that_cannot_be_detected_is_named(ada, send, carrier):
    send("RM02")
    carrier.undetected.add("RM02")

    assert SCAN in ada.run("track_parcel")["summary"]
    assert carrier.registered["RM02"]["slug"] == "royal-mail"


@pytest.mark.parametrize("number", ["RM09", "n/a"])
def test_with_no_news_our_records_answer(ada, send, monkeypatch, number):
    monkeypatch.setattr(aftership, "FIRST_NEWS_WAIT_S", 0.05)
    send(number)

    assert ada.run("track_parcel")["summary"].startswith(
        "I have no news of it from the carrier. Here is what our records show"
    )


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_is_told_and_shown_to_staff(ada, send, carrier, status):
    send("RM02")
    carrier.outage = status

    assert ada.run("track_parcel")["summary"].startswith("I can't reach the carrier just now.")
    assert TrackingService.objects.get().fault.endswith(f"{status}: Something went wrong.")


def test_nothing_is_invented_without_a_service(ada, send, service):
    send("RM02")
    service.delete()

    assert ada.run("track_parcel")["error"] == "not_set_up"


def test_an_unshipped_order_is_not_tracked(ada, add_order, service, carrier):
    add_order()

    assert ada.run("track_parcel")["summary"].startswith("Order CMD-1042 is being prepared.")
    assert carrier.requests == []


def test_it_is_offered_only_while_there_is_a_key(admin_client, carrier):
    refused = submit(admin_client, reverse(ADD), new_key="wrong", url=carrier.url)
    assert (errors_in(refused), is_offered()) == ("AfterShip does not accept this key.", False)

    submit(admin_client, reverse(ADD), new_key=f" {KEY} ", url=carrier.url)
    assert is_offered()

    TrackingService.objects.get().delete()
    assert not is_offered()


def test_the_stored_key_goes_to_no_new_address(admin_client, service, carrier):
    page = reverse("admin:orders_trackingservice_change", args=[service.pk])

    assert KEY not in admin_client.get(page).text
    assert errors_in(submit(admin_client, page, url=f"{carrier.url}/other")) == "Type the key."
    assert carrier.requests == []


def test_the_tool_outlives_the_demo_where_there_is_a_key(service):
    call_command("load_demo")
    call_command("load_demo", "--remove")

    assert is_offered()


def test_the_demos_carrier_agrees_with_each_order(calling, monkeypatch):
    monkeypatch.setattr(demo, "DELAY_S", 0)
    call_command("load_demo")
    proofs = {"1002": "75011", "1041": "SW1A 1AA", "1043": "90210", "1045": "69002"}

    for number, postcode in proofs.items():
        told = calling(number).run("track_parcel", order_number=number, postcode=postcode)

        assert told["summary"].endswith(calling(number).check(number)["facts"]["when"])
        assert ("simulated carrier" in told["summary"]) == (number != "1043")
