"""Each email goes once, whatever the mail server does."""

from dataclasses import replace
from datetime import timedelta

import pytest
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from tests.fakes.smtp import HANG_UP, smtp_server
from tests.support.programs import free_port
from tests.support.tls import self_signed
from voiceapp.doctor import mail as doctor
from voiceapp.mail import outbox, sending
from voiceapp.mail.models import Email
from voiceapp.runtime.mail_server import MailServer, mail_server, sender


@pytest.fixture
def email(db):
    return outbox.add("test", "once", "ana@example.com", "en", {})


def state_of(email):
    email.refresh_from_db()
    return email.state


@pytest.mark.parametrize(
    ("command", "answer", "states", "copies"),
    [
        ("RCPT", "451 Try later", ["waiting", "sent"], 1),
        ("DATA", "452 Full", ["waiting", "sent"], 1),
        ("RCPT", HANG_UP, ["waiting", "sent"], 1),
        ("RCPT", "550 No such user", ["failed", "failed"], 0),
        ("DATA", "554 Spam", ["failed", "failed"], 0),
        ("DATA", HANG_UP, ["unknown", "unknown"], 1),
        ("QUIT", HANG_UP, ["sent", "sent"], 1),
    ],
)
def test_it_is_tried_again_only_if_it_surely_did_not_go(
    smtp, email, deliver, command, answer, states, copies
):
    smtp.answers[command] = [answer]
    for state in states:
        deliver()
        assert state_of(email) == state
    assert len(smtp.messages) == copies


def test_a_task_that_comes_twice_makes_one_attempt(smtp, email):
    smtp.answers["RCPT"] = ["451 Try later"]
    for _ in range(2):
        sending.attempt(email.pk)
    assert (state_of(email), email.attempts, email.fault) == ("waiting", 1, "451 Try later")


def test_it_is_given_up_in_the_end_and_can_be_sent_again(smtp, email, deliver, settings, staff):
    working = settings.EMAIL_SERVER
    settings.EMAIL_SERVER = replace(working, port=free_port())
    for _ in range(sending.MOST_ATTEMPTS):
        assert state_of(email) == "waiting"
        deliver()
    assert state_of(email) == "failed"
    assert "Connection refused" in staff.get("/desk/email/").text
    settings.EMAIL_SERVER = working
    for _ in range(2):
        staff.post(f"/desk/email/{email.pk}/again/")
        deliver()
    assert len(smtp.messages) == 1


def test_one_whose_worker_died_with_it_is_unknown(smtp, email, deliver):
    Email.objects.update(state="sending", due_at=timezone.now() - timedelta(seconds=1))
    sending.close_abandoned()
    deliver()
    assert (state_of(email), smtp.messages) == ("unknown", [])


def only_our_password(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"a@b", b"p/w"), handled=False)


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_a_password_goes_over_tls_to_a_certificate_that_is_trusted(
    email, deliver, settings, tmp_path, monkeypatch
):
    tls, certificate = self_signed(tmp_path)
    options = {"tls_context": tls, "authenticator": only_our_password, "auth_required": True}
    with smtp_server(**options) as mailbox:

        def fault_with(password):
            settings.EMAIL_SERVER = mail_server(f"smtp://a%40b:{password}@127.0.0.1:{mailbox.port}")
            deliver()
            return Email.objects.get().fault

        assert "CERTIFICATE_VERIFY_FAILED" in fault_with("p%2Fw")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert fault_with("wrong").startswith("535")
        assert fault_with("p%2Fw") == ""
    assert [message.is_encrypted for message in mailbox.messages] == [True]


def test_smtps_is_tls_from_the_start(email, deliver, settings, tmp_path, monkeypatch):
    tls, certificate = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with smtp_server(ssl_context=tls) as mailbox:
        settings.EMAIL_SERVER = mail_server(f"smtps://127.0.0.1:{mailbox.port}")
        deliver()
    assert len(mailbox.messages) == 1


def test_nothing_is_sent_without_tls_where_that_is_required(smtp, email, deliver, settings):
    settings.EMAIL_SERVER = replace(settings.EMAIL_SERVER, tls="required")
    deliver()
    assert (state_of(email), smtp.messages) == ("waiting", [])
    assert "STARTTLS" in email.fault


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://u:p@mail.example", MailServer("mail.example", 587, "required", "u", "p")),
        ("smtp://u:p@mail.example:465", MailServer("mail.example", 465, "implicit", "u", "p")),
        ("smtps://mail.example", MailServer("mail.example", 465, "implicit")),
        ("smtp://mail.example", MailServer("mail.example", 25, "if_offered")),
        ("smtp://u:p@relay:26?tls=off", MailServer("relay", 26, "off", "u", "p")),
        ("smtp://localhost", MailServer("localhost", 25, "off")),
    ],
)
def test_the_url_says_how_to_connect(url, expected):
    assert mail_server(url) == expected


@pytest.mark.parametrize(
    "url", ["mail.example", "http://u:secret@a", "smtp://u:secret/x@a", "smtp://u:secret@a?tls=1"]
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(ValueError, match="write it as") as error:
        mail_server(url)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("text", ["The Shop", "a@b.example\nBcc: c@d.example"])
def test_a_bad_sender_is_refused(text):
    with pytest.raises(ValueError, match="write it as"):
        sender(text)


def test_doctor_tries_the_server_and_sends_nothing(smtp, settings, admin_user):
    assert [finding.level for finding in (*doctor.email(), *doctor.mail_server())] == ["ok", "ok"]
    admin_user.delete()
    settings.EMAIL_SERVER = replace(settings.EMAIL_SERVER, port=free_port())
    fault, _set_up, warning = *doctor.mail_server(), *doctor.email()
    assert (fault.level, warning.level, smtp.messages) == ("fault", "warning", [])
    assert "Check EMAIL_URL" in fault.text
    assert "Nobody is emailed" in warning.text
