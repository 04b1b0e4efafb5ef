"""Staff see why callers were refused."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from voiceapp.calls.entry import refusals
from voiceapp.calls.models import Refusal
from voiceapp.doctor.refusals import refused_calls


def test_the_board_shows_a_cause_while_it_is_recent_and_reports_keep_it(staff):
    refusals.count(Refusal.Cause.ADDRESS_LINES)
    assert "VOICEAPP_MAX_CALLS_PER_IP" in staff.get(reverse("desk:board")).text

    Refusal.objects.update(last_at=timezone.now() - timedelta(minutes=16))
    Refusal.objects.create(
        day=timezone.localdate() - timedelta(days=1), cause="address_lines", count=4
    )

    assert "VOICEAPP_MAX_CALLS_PER_IP" not in staff.get(reverse("desk:board")).text
    assert "held too many calls</strong> (5 in all" in staff.get(reverse("desk:reports")).text


def test_doctor_names_each_cause_with_a_setting_or_a_page_that_mends_it(db):
    assert [finding.level for finding in refused_calls()] == ["ok"]
    for cause in Refusal.Cause:
        refusals.count(cause)

    findings = list(refused_calls())

    assert [finding.level for finding in findings] == ["warning"] * len(Refusal.Cause)
    assert all("VOICEAPP_" in each.text or "the admin" in each.text for each in findings)
