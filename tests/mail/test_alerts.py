"""What staff are emailed."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from orders.cases.filing import file_case
from orders.cases.handling import change_case
from tests.support.desk import colleague, signed_in
from voiceapp.desk import roles
from voiceapp.desk.receivers import send_alerts
from voiceapp.desk.roles import Role
from voiceapp.mail import outbox
from voiceapp.mail.models import Email


@pytest.fixture
def team(smtp, db):
    team = {name: colleague(name, Role[name.upper()]) for name in ("admin", "operator")}
    for name, user in team.items():
        user.email = f"{name}@shop.example"
        user.save()
    return team


def told(kind):
    return [email.to.partition("@")[0] for email in Email.objects.filter(kind=kind)]


def test_admins_are_told_once_when_a_case_is_first_urgent(
    smtp, team, file, commit, deliver, settings
):
    settings.PUBLIC_URL = "https://help.shop.example"
    case = file("question", words="The kettle's on fire")
    assert told("urgent") == []
    for change in ({"urgent": True}, {"kind": "item_problem"}):
        with commit():
            change_case(case, **change)
    send_alerts()
    deliver()
    [message] = smtp.messages
    assert message.recipients == ["admin@shop.example"]
    assert message["Subject"] == "Urgent case · The kettle's on fire"
    assert "The kettle's on fire" in message.text
    assert f"https://help.shop.example/desk/inbox/{case.pk}/\n" in message.text


def test_staff_are_told_again_when_an_urgent_case_gains_its_order(team, commit, add_order):
    injury = {"words": "It cut my hand", "urgent": True, "call_id": "hurt"}
    for kind, order in (("question", None), *[("item_problem", add_order())] * 2):
        with commit():
            file_case(kind, order=order, **injury)
    send_alerts()
    first, second = Email.objects.filter(kind="urgent")
    assert "proved no order and given no contact" in first.body
    assert second.subject == "More on an urgent case · Problem with an item CMD-1042"


def test_the_page_shows_the_language_in_which_alerts_come(team, file):
    page = signed_in(team["admin"]).get("/desk/email/", headers={"accept-language": "fr"})
    file("question", urgent=True)
    assert page.context["form"]["language"].value() == "en"
    assert Email.objects.get().subject == "Urgent case · Question"


def test_each_colleague_chooses_and_one_who_has_left_is_told_nothing(team, file):
    signed_in(team["admin"]).post("/desk/email/", {"email": "admin@shop.example", "language": "en"})
    choices = {"email": "me@shop.example", "language": "fr", "urgent": "on"}
    signed_in(team["operator"]).post("/desk/email/", choices)
    file("question", urgent=True)
    roles.assign(User.objects.get(username="operator"), Role.NONE)
    file("question", urgent=True)
    assert told("urgent") == ["me"]
    assert Email.objects.get().subject == "Dossier urgent · Question"


def test_alerts_need_an_address_and_the_inbox_says_when_nobody_has_one(smtp, staff, deliver):
    choices = {"language": "en", "urgent": "on", "test": ""}
    assert "Give an address" in staff.post("/desk/email/", choices).text
    assert "Nobody is emailed" in staff.get("/desk/inbox/").text
    staff.post("/desk/email/", choices | {"email": "me@shop.example"})
    assert "Nobody is emailed" not in staff.get("/desk/inbox/").text
    deliver()
    assert [message["Subject"] for message in smtp.to("me@shop.example")] == ["Test email"]


def test_callers_cannot_flood_staff(team, file):
    for _ in range(21):
        file("question", urgent=True)
    assert [email.state for email in Email.objects.all()] == ["waiting"] * 20 + ["withheld"]


def test_overdue_cases_are_listed_once_a_day(team, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    late, later, closed = (file_case("question", words=word) for word in ("A", "B", "C"))
    change_case(later, due_at=now + timedelta(hours=1))
    change_case(closed, due_at=now - timedelta(hours=1), state="done")
    send_alerts()
    assert told("overdue") == []
    change_case(late, due_at=now - timedelta(hours=1), owner=team["operator"])
    for days in (0, 0, 1):
        now += timedelta(days=days)
        send_alerts()
    first, second = Email.objects.all()
    assert (first.subject, second.subject) == ("1 case is overdue", "2 cases are overdue")
    assert f"· operator\nhttp://localhost:8000/desk/inbox/{late.pk}/\n" in first.body
    assert told("overdue") == ["admin", "admin"]


def test_an_email_with_no_case_is_kept_for_a_week(team, file):
    file("question", urgent=True)
    outbox.add("test", "once", "me@shop.example", "en", {})
    Email.objects.update(created_at=timezone.now() - timedelta(days=7, seconds=1))
    outbox.drop_expired()
    assert [email.kind for email in Email.objects.all()] == ["urgent"]


def test_the_overdue_list_names_orders_and_customers_until_they_are_erased(team, add_order):
    order = add_order()
    for case in (file_case("invoice", order=order, name="Ada"), file_case("question", name="Bo")):
        change_case(case, due_at=timezone.now() - timedelta(hours=1))
    send_alerts()
    assert "Invoice · Order CMD-1042 · Ada · Due" in Email.objects.get(kind="overdue").body
    order.delete()
    body = Email.objects.get(kind="overdue").body
    assert "Question · Bo · Due" in body
    assert "Ada" not in body and "1042" not in body
