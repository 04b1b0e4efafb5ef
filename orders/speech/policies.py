"""The shop's own rules, where they complete what an order's record says."""

from orders.speech.dates import language
from orders.wording.matters import is_about
from tools.definitions.spec import Knows
from tools.documents.search import knows, search
from tools.language import packs
from tools.language.sentences import sentences
from tools.models import Collection

CAUSES = {"return": "a_return", "cancellation": "cancellation"}  # each with its matter


def refund_time(cause: str) -> str:
    """Whoever asks after a refund also wants to know how long one takes. It may be blank.

    `cause` is a kind of case. What is counted from a return does not hold for a lost parcel.
    """
    question = packs.read(language(), "requests.questions.refund_time")
    where = language(), [Collection.DEFAULT]
    if knows(question, *where) is not Knows.SURELY:
        return ""
    rule = "".join(hit.excerpt for hit in search(question, *where, 1))
    return " ".join(each for each in sentences(rule) if _holds_for(cause, each))


def _holds_for(cause: str, sentence: str) -> bool:
    named = [kind for kind, matter in CAUSES.items() if is_about(matter, sentence)]
    return cause in named or not named
