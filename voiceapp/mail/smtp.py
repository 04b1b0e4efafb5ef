"""One exchange with the mail server, through Django's SMTP backend."""

import smtplib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parseaddr
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from voiceapp.mail.models import Email

TIMEOUT_S = 30


class MailError(Exception):
    """Its text is for staff."""

    def __init__(self, text: str, *, code: int = 0, permanent: bool = False) -> None:
        super().__init__(text)
        self.code = code  # of the server's refusal. With 0, it gave no answer
        self.permanent = permanent


class _Smtp(smtplib.SMTP):
    before_data: Callable[[], None]

    def starttls(self, **options: Any) -> Any:  # type: ignore[override]
        self.ehlo_or_helo_if_needed()
        if self.has_extn("starttls") or settings.EMAIL_SERVER.tls == "required":
            super().starttls(**options)

    def data(self, msg: Any) -> tuple[int, bytes]:
        self.before_data()
        return super().data(msg)


class _SmtpOverTls(_Smtp, smtplib.SMTP_SSL):
    pass


class _Backend(EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SmtpOverTls if self.use_ssl else _Smtp


def send(email: Email, before_data: Callable[[], None]) -> None:
    """Until `before_data` is called, the server has none of the message. Raises `MailError`."""
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    headers = {"Message-ID": f"<{email.uid}@{domain}>"}
    if email.kind != Email.Kind.REPLY:
        headers["Auto-Submitted"] = "auto-generated"  # so that no out-of-office answers it
    with connected() as backend:
        backend.connection.before_data = before_data
        try:
            message = EmailMessage(email.subject, email.body, to=[email.to], headers=headers)
            backend.send_messages([message])
        except smtplib.SMTPRecipientsRefused as error:
            raise _refusal(*error.recipients.popitem()[1], is_of_message=True) from None
        except smtplib.SMTPDataError as error:
            raise _refusal(error.smtp_code, error.smtp_error, is_of_message=True) from None
        except ValueError as error:  # an address that cannot be written in a header
            raise MailError(str(error), permanent=True) from None


@contextmanager
def connected() -> Iterator[Any]:
    """A backend that is signed in to the server. Raises `MailError`."""
    server = settings.EMAIL_SERVER
    backend = _Backend(
        server.host,
        server.port,
        server.username,
        server.password,
        use_tls=server.tls in ("required", "if_offered"),
        use_ssl=server.tls == "implicit",
        timeout=TIMEOUT_S,
    )
    try:
        backend.open()
        yield backend
    except smtplib.SMTPResponseException as error:
        raise _refusal(error.smtp_code, error.smtp_error) from None
    except (OSError, UnicodeError) as error:
        raise MailError(f"{server}: {error}") from None
    finally:
        with suppress(OSError):  # a message that was taken stays sent, however the goodbye goes
            backend.close()


def _refusal(code: int, words: bytes | str, *, is_of_message: bool = False) -> MailError:
    """A refusal of our password or our own address passes, once the settings are corrected."""
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    text = " ".join(f"{code} {text}".replace("\0", "").split())
    return MailError(text, code=max(code, 0), permanent=is_of_message and code >= 500)
