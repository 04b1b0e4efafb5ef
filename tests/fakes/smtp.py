"""A real SMTP server on loopback, which can be told to misbehave."""

from contextlib import contextmanager
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.programs import free_port
from tests.support.waiting import eventually
from voiceapp.runtime.mail_server import mail_server

HANG_UP = "hang up"


class Mailbox:
    """`answers` has, by command, what to say in place of the next few acceptances."""

    def __init__(self, port):
        self.port, self.messages = port, []
        self.answers = {"RCPT": [], "DATA": [], "QUIT": []}

    def to(self, address):
        return [message for message in self.messages if message.recipients == [address]]

    def wait_for(self, address, count=1):
        """The text of the last of that many."""
        eventually(lambda: len(self.to(address)) >= count)
        return self.to(address)[count - 1].text

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self._answer("RCPT", server)

    async def handle_DATA(self, server, session, envelope):
        if self.answers["DATA"][:1] in ([], [HANG_UP]):
            message = message_from_bytes(envelope.content, policy=policy.default)
            message.recipients, message.is_encrypted = envelope.rcpt_tos, bool(session.ssl)
            message.text = message.get_content().replace("\r\n", "\n")
            self.messages.append(message)
        return self._answer("DATA", server)

    async def handle_QUIT(self, server, session, envelope):
        return self._answer("QUIT", server, "221 Bye")

    def _answer(self, command, server, usual="250 OK"):
        answer = self.answers[command].pop(0) if self.answers[command] else usual
        if answer == HANG_UP:
            server.transport.abort()
        return answer


@contextmanager
def smtp_server(**options):
    mailbox = Mailbox(free_port())
    controller = Controller(mailbox, "127.0.0.1", mailbox.port, ready_timeout=60, **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


@pytest.fixture
def smtp(settings):
    """Email is set up, and arrives here."""
    with smtp_server() as mailbox:
        settings.EMAIL_SERVER = mail_server(f"smtp://127.0.0.1:{mailbox.port}")
        settings.EMAIL_FROM = settings.DEFAULT_FROM_EMAIL = "The Shop <help@shop.example>"
        yield mailbox
