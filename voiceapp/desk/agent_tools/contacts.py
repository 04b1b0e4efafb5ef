"""A way to reach the caller, from among their words."""

from orders.agent_tools.query import Query
from tools import spoken
from voiceapp.desk import phones


def mentioned(query: Query) -> str:
    """Only a whole phone number cannot be an order's."""
    language = query.context.language
    for email in spoken.find("email", query.said, language):
        return email.value
    numbers = [each.value for each in spoken.find("phone", query.said, language)]
    return next((n for n in numbers if n.startswith(("0", "+")) and phones.heard(n, language)), "")
