"""Telling a customer's email address from a placeholder, which strangers share."""

import re

from tools.language import packs

_NO_MAILBOX = re.compile(f"{packs.pattern('orders.no_mailbox')}@")


def mailbox(text: str) -> str:
    """The address as it is compared: blank for one such as noemail@example.com."""
    email = text.strip().lower()
    return email if "@" in email[1:-1] and not _NO_MAILBOX.match(email) else ""
