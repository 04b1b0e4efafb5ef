"""The shop's own rules, where they complete what an order's record says."""

from orders.speech.dates import language
from tools.definitions.spec import Knows
from tools.documents.search import knows, search
from tools.language import packs
from tools.models import Collection


def refund_time() -> str:
    """Whoever asks after a refund also wants to know how long one takes. It may be blank."""
    question = packs.read(language(), "requests.questions.refund_time")
    where = language(), [Collection.DEFAULT]
    if knows(question, *where) is not Knows.SURELY:
        return ""
    return "".join(hit.excerpt for hit in search(question, *where, 1))
