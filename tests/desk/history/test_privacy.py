from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from django.utils import timezone

from orders.models import Order
from tests.support.caller import identity
from tools.models import ToolRun
from tools.signals import sweeping
from voiceapp.calls.models import Call, Entry
from voiceapp.desk import inbox, phones
from voiceapp.desk.models import AuditEvent, IndexedCall, Task


def act(client, action, customer="Ana@Example.com"):
    return client.post("/desk/customers/", {"customer": customer, "action": action})


@pytest.fixture
def anas_calls(add_call, add_order):
    order = add_order(phone="07700 900123")
    inbox.file_callback(ring_back := add_call("ring me"), "+447700900123")
    return [
        ring_back,
        add_call("signed in", email="ana@example.com", recorded=True),
        add_call("proved", {"name": "check_order"}, order=order),
        add_call("by phone", channel="phone", address="+447700900123"),
    ]


def test_an_expired_call_goes_with_all_that_it_left(add_call):
    old = add_call("Hello", {"name": "a"}, days_ago=91, recorded=True)
    recent = add_call("Hello", {"name": "a"}, days_ago=89)
    ToolRun.objects.create(call_id=uuid4(), started_at=timezone.now() - timedelta(days=91))
    sweeping.send(None)
    assert not Path(old.recording.path).exists()
    for model in (Entry, ToolRun, IndexedCall):
        assert model.objects.get().call_id == recent.pk


def test_an_expired_call_is_kept_until_its_task_is_closed(add_call):
    add_call({"name": "book_slot", "state": "unknown"}, days_ago=91)
    sweeping.send(None)
    assert Task.objects.update(state="done") == 1
    sweeping.send(None)
    assert not Call.objects.exists()


def test_a_retention_of_zero_keeps_everything(add_call, settings):
    settings.RETENTION_DAYS = 0
    add_call(days_ago=400)
    sweeping.send(None)
    assert Call.objects.exists()


def test_an_export_holds_the_customers_data_and_nobody_elses(
    staff, anas_calls, add_call, add_order
):
    add_call("a stranger asks about CMD-1042 for ana@example.com")
    add_call("a friend", email="bo@example.com", order=Order.objects.get())
    flatmates = add_order("CMD-7", "bo@example.com")
    add_call("same phone", channel="phone", address="+447700900123", order=flatmates)
    data = act(staff, "export").json()
    said = [call["transcript"][0]["text"] for call in data["calls"]]
    assert said == ["ring me", "signed in", "proved", "by phone"]
    assert data["calls"][0]["callbacks"][0]["phone"] == "+447700900123"
    assert data["orders"][0]["number"] == "CMD-1042"


def test_erasure_takes_all_of_one_customer_for_good(staff, anas_calls, add_call, add_order):
    add_call("My email is ana@example.com.")
    kept = add_call("I am diana@example.com", order=add_order("CMD-7", "diana@example.com"))
    act(staff, "erase")

    assert list(Call.objects.all()) == [kept]
    assert not (ToolRun.objects.exists() or Task.objects.exists())
    assert not Path(anas_calls[1].recording.path).exists()
    assert add_order() is None
    assert "ana" not in str(AuditEvent.objects.values().get(action="erase"))


def test_a_caller_known_only_by_phone_can_be_erased(staff, anas_calls):
    act(staff, "erase", "07700 900123")
    assert set(Call.objects.all()) == set(anas_calls[1:3])


def test_erasure_cuts_off_the_customers_live_call(fake_xai, dial, staff):
    caller = dial(identity=identity("ana@example.com"))
    caller.ask("Hello")
    act(staff, "erase")
    caller.is_hung_up_on()
    assert not (Call.objects.exists() or Entry.objects.exists())


@pytest.mark.parametrize("customer", ["", "@", "ana", "123", "0000000", "+0000000012"])
def test_what_names_nobody_erases_nothing(staff, anas_calls, customer):
    act(staff, "erase", customer)
    assert Call.objects.count() == len(anas_calls)


def test_looking_a_customer_up_changes_nothing(staff, anas_calls):
    context = act(staff, "").context
    assert (context["calls"], context["orders"], len(context["recorded"])) == (4, 1, 1)


@pytest.mark.parametrize(
    "other", ["a.na@example.com", "jo.ana@example.com", "ana@example.com.au", "ana@exam-ple.com"]
)
def test_erasure_spares_an_address_that_only_looks_alike(staff, add_call, other):
    add_call(f"I am {other}", email=other)
    act(staff, "erase")
    assert Call.objects.exists()


@pytest.mark.parametrize(
    "moment",
    [
        "email:ANA@example.com,thanks",
        {"name": "crm", "arguments": {"who": {"email": "ana@example.com"}}},
        {"name": "crm", "output": {"card": "Ana\nana@example.com"}},
    ],
)
def test_a_call_that_mentions_the_address_is_counted_and_erased(staff, add_call, moment):
    add_call(moment)
    assert act(staff, "").context["calls"] == 1
    act(staff, "erase")
    assert not Call.objects.exists()


def test_a_number_in_another_area_is_neither_exported_nor_erased(staff, add_call):
    add_call(channel="phone", address="+12125550123")
    inbox.file_callback(other := add_call(channel="phone", address="+13125550123"), "3125550123")
    assert len(act(staff, "export", "(212) 555-0123").json()["calls"]) == 1
    act(staff, "erase", "(212) 555-0123")
    assert Call.objects.get() == other


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("06 39 98 12 34", "+33639981234", True),
        ("0033639981234", "+33 (0)6 39 98 12 34", True),
        ("447700900123", "07700 900123", True),
        ("1-212-555-0123", "2125550123", True),
        ("+34639981234", "+33639981234", False),
        ("01700 900123", "07700 900123", False),
        ("555-0123", "212 555 0123", False),
        ("0000000000", "0000000000", False),
        ("", "", False),
    ],
)
def test_two_numbers_are_the_same_only_but_for_a_country_code(one, other, is_same):
    assert phones.same(one, other) == phones.same(other, one) == is_same


@pytest.mark.parametrize("customer", ["ana@example.com", "07700 900123"])
def test_an_export_leaves_out_strangers_who_gave_the_number(staff, add_call, add_order, customer):
    add_call("mine", channel="phone", address="+447700900123", order=add_order(phone="07700900123"))
    for stranger in ({"email": "bo@example.com"}, {"order": add_order("CMD-7", email="")}):
        inbox.file_callback(add_call("not mine", **stranger), "07700900123")
    calls = act(staff, "export", customer).json()["calls"]
    assert [call["transcript"][0]["text"] for call in calls] == ["mine"]
