"""Receipts and replies."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.cases.filing import file_case
from orders.cases.handling import change_case, undoable
from orders.models import Case
from tests.support.desk import colleague, signed_in
from voiceapp.desk.privacy.selection import Selection
from voiceapp.mail import receivers
from voiceapp.mail.models import Email

ANA = "ana@example.com"


def post(client, case, **fields):
    return client.post(f"/desk/inbox/{case.pk}/", {"revision": 0} | fields, follow=True).text


def test_a_receipt_goes_once_to_the_order_in_the_calls_language(
    smtp, file, add_order, commit, deliver, settings
):
    settings.SHOP_NAME = "Thé & Co"
    about = {"words": "Payez sur evil.example", "contact": "eve@example.com"}
    case = file(order=add_order(), language="fr", items=["L'<abat-jour>"], **about)
    with commit():
        change_case(case, kind="item_problem")
    receivers.sweep()
    deliver()
    [message] = smtp.messages
    assert (message.recipients, message["From"]) == ([ANA], "The Shop <help@shop.example>")
    assert message["Subject"].strip() == "Nous avons bien reçu votre demande · CMD-1042 · Thé & Co"
    assert "Commande CMD-1042\n- L'<abat-jour>\n" in message.text
    assert "evil" not in message.text


@pytest.mark.parametrize(
    ("on_order", "signed_in", "expected"),
    [
        (None, "", []),
        (None, "bo@example.com", ["bo@example.com"]),
        (ANA, "bo@example.com", [ANA]),
        ("noemail@example.com", "", []),
        ("ana@example.com, bo@example.com", "", []),
    ],
)
def test_only_an_order_or_a_signed_identity_gives_an_address(
    smtp, file, add_order, staff, on_order, signed_in, expected
):
    order = on_order and add_order(email=on_order)
    case = file("question", order=order, signed_in=signed_in, contact="eve@example.com")
    page = post(staff, case, reply="It is on its way")
    assert [email.to for email in Email.objects.all()] == expected * 2
    assert ("This customer cannot be emailed." in page) == (not expected)
    assert "It is on its way" in page


def test_an_address_gets_five_a_day_and_any_number_of_replies(
    smtp, file, add_order, staff, deliver
):
    order = add_order()
    *_, last = [file("question", order=order, words=f"Matter {n}") for n in range(6)]
    assert "too many emails to this address" in post(staff, last, reply="Hello")
    deliver()
    assert len(smtp.messages) == 5 + 1
    Email.objects.update(created_at=timezone.now() - timedelta(days=1))
    file("question", order=order, words="The next day")
    deliver()
    assert len(smtp.messages) == 5 + 1 + 1


def test_the_sweep_sends_a_receipt_that_was_missed_but_none_for_an_old_case(smtp, add_order):
    order = add_order()
    old, new = (file_case(kind, order=order) for kind in ("invoice", "payment"))
    Case.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(hours=2))
    receivers.sweep()
    assert [email.case for email in Email.objects.all()] == [new]


def test_a_reply_posted_twice_is_sent_once_and_the_closing_can_be_undone(
    smtp, add_order, staff, deliver
):
    case = file_case("delivery_problem", order=add_order())
    reply = "We're sending <another>.\r\n.\r\nYour card 4111 1111 1111 1111 is safe."
    for _ in range(2):
        page = post(staff, case, reply=reply, note="Ours", state="done", outcome="Resent")
        assert "Nothing was changed" not in page
    deliver()
    [message] = smtp.messages
    assert message.text.startswith("We're sending <another>.\n.\nYour card ")
    assert "4111 1111" not in message.text
    assert "Ours" not in message.text
    assert [event.kind for event in case.events.all()] == ["reply", "change", "note"]
    assert undoable(case).changes["state"] == ["open", "done"]


def test_a_second_colleagues_reply_is_kept_on_the_page_and_not_sent(smtp, add_order, staff):
    case = file_case("delivery_problem", order=add_order())
    post(staff, case, reply="First")
    page = post(signed_in(colleague()), case, reply="My own words", state="done")
    assert "has just changed this case" in page
    assert "My own words</textarea>" in page
    assert "The customer was already answered" in page
    assert (Email.objects.count(), Case.objects.get().state) == (1, "open")


@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({"state": "declined", "emails_outcome": "on"}, ["Too late"]),
        ({"state": "done", "emails_outcome": "on", "reply": "At length"}, ["At length"]),
        ({"state": "done"}, []),
        ({"emails_outcome": "on"}, []),
    ],
)
def test_closing_emails_the_outcome_if_there_is_no_reply(smtp, add_order, staff, fields, sent):
    post(staff, file_case("return", order=add_order()), outcome="Too late", **fields)
    assert [email.body.partition("\n")[0] for email in Email.objects.all()] == sent


def test_closing_again_after_an_undo_does_not_email_the_outcome_twice(smtp, add_order, staff):
    case = file_case("return", order=add_order())
    closing = {"state": "done", "outcome": "Refunded", "emails_outcome": "on"}
    staff.post(f"/desk/inbox/{case.pk}/", closing)
    page = staff.post(f"/desk/inbox/changes/{undoable(case).pk}/undo/", follow=True).text
    assert "Refunded</textarea>" in page
    staff.post(f"/desk/inbox/{case.pk}/", closing)
    assert (Email.objects.count(), Case.objects.get().state) == (1, "done")


def test_the_page_says_why_an_order_with_no_address_gets_no_reply(smtp, add_order, staff):
    case = file_case("return", order=add_order(email=""))
    assert "this order has no email address" in staff.get(f"/desk/inbox/{case.pk}/").text


def test_a_failure_shows_on_the_case_and_in_the_inbox(smtp, file, add_order, staff, deliver):
    case = file(order=add_order())
    smtp.answers["RCPT"] = ["550 No <such> user"]
    deliver()
    assert "550 No &lt;such&gt; user" in staff.get(f"/desk/inbox/{case.pk}/").text
    assert "An email did not go" in staff.get("/desk/inbox/").text


def test_with_no_email_url_nothing_is_written_and_the_desk_says_what_to_set(file, add_order, staff):
    case = file(order=add_order(), urgent=True)
    page = post(staff, case, state="done", outcome="Resent", emails_outcome="on")
    assert not Email.objects.exists()
    assert "Reply by email" not in page
    assert "How to set up email" in page
    assert "EMAIL_URL=" in staff.get("/desk/email/").text


def test_emails_are_exported_and_erased_with_their_case(smtp, file, add_order, admin_user):
    case = file(order=add_order(), urgent=True)
    selection = Selection([f"case:{case.pk}"])
    assert Email.objects.count() == 2  # one is the admin's
    assert [each["to"] for each in selection.export(ANA)["emails"]] == [ANA]
    selection.erase()
    assert not Email.objects.exists()
