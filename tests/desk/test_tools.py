from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone

from orders.models import Case
from tools.registry import ToolContext, ToolError, python_tools
from voiceapp.desk import roles
from voiceapp.desk.agent_tools.people import request_callback, transfer_to_operator
from voiceapp.desk.live import availability
from voiceapp.desk.models import OpeningHours, Presence


@pytest.fixture
def context(add_call):
    return ToolContext(call_id=str(add_call(state="agent", outcome="").pk))


def refusal(tool, *arguments):
    with pytest.raises(ToolError) as raised:
        tool(*arguments)
    return raised.value.output


def test_a_caller_is_queued_when_an_operator_is_available(context, operator):
    availability.set_available(operator, True)
    assert transfer_to_operator(context)["to"] == "queue"


@pytest.mark.parametrize(
    "go",
    [
        lambda user: availability.set_available(user, False),
        lambda user: Presence.objects.update(seen_at=timezone.now() - timedelta(minutes=1)),
        lambda user: roles.assign(user, roles.Role.NONE),
    ],
    ids=["switched off", "closed the desk", "lost the role"],
)
def test_a_callback_is_offered_once_the_operator_has_gone(context, operator, go):
    availability.set_available(operator, True)
    go(operator)
    assert refusal(transfer_to_operator, context)["offer"] == "request_callback"


def test_nobody_is_rung_outside_opening_hours(context, operator):
    availability.set_available(operator, True)
    other_day = (timezone.localtime().weekday() + 3) % 7
    OpeningHours.objects.create(weekday=other_day, opens=time(9), closes=time(17))
    assert "at this hour" in refusal(transfer_to_operator, context)["message"]


def test_only_a_phone_call_goes_to_the_transfer_number(context, add_call, agent):
    agent.transfer_number = "+447700900000"
    agent.save()
    by_phone = ToolContext(call_id=str(add_call(channel="phone").pk))
    assert transfer_to_operator(by_phone)["to"] == "phone"
    assert refusal(transfer_to_operator, context)["error"] == "nobody_free"


@pytest.mark.parametrize(
    ("day", "hour", "is_open"),
    [(4, 7, False), (4, 8, True), (4, 16, False), (10, 21, True), (11, 0, True), (11, 1, False)],
)
def test_hours_are_local_and_may_run_past_midnight(staff, settings, day, hour, is_open):
    settings.TIME_ZONE = "Europe/Paris"
    monday = {"0-opens": "09:00", "0-closes": "17:00"}
    staff.post("/desk/hours/", monday | {"6-opens": "22:00", "6-closes": "02:00"})
    assert availability.is_open(datetime(2027, 1, day, hour, tzinfo=UTC)) == is_open


def test_half_a_days_hours_are_refused_and_the_saved_ones_kept(staff):
    staff.post("/desk/hours/", {"0-opens": "00:00", "0-closes": "17:00"})
    assert "Give both times" in staff.post("/desk/hours/", {"1-opens": "09:00"}).text
    assert OpeningHours.objects.get().weekday == 0


@pytest.mark.parametrize(
    ("given", "language", "stored"),
    [
        ("+44 (0)7700 900-123", "en", "+447700900123"),
        ("it's oh seven seven double oh nine zero zero one two three", "en", "07700900123"),
        ("06.39.98.12.34", "fr", "0639981234"),
    ],
)
def test_a_number_is_read_back_and_filed_however_it_was_given(context, given, language, stored):
    context = ToolContext(context.call_id, language)
    assert stored in python_tools["request_callback"].read_back(context, given).replace(" ", "")
    request_callback(context, given)
    assert Case.objects.get().contact == stored


@pytest.mark.parametrize("given", ["", "12345", "my mobile", "1" * 30])
def test_what_is_no_phone_number_is_asked_for_again(context, given):
    assert refusal(request_callback, context, given)["ask"] == ["phone"]


def test_asking_again_corrects_the_number(context):
    request_callback(context, "07700900123")
    request_callback(context, "07700900456")
    assert Case.objects.get().contact == "07700900456"


def test_with_nobody_free_the_callback_keeps_the_matter(context):
    offered = refusal(transfer_to_operator, context, "", "My parcel never came")

    request_callback(context, "07700 900456", **offered["offer_arguments"])

    assert Case.objects.get().words == "My parcel never came"
