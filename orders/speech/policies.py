"""The shop's own rules, where they complete what an order's record says."""

from collections.abc import Sequence

from orders.speech.dates import language
from orders.wording.matters import is_about
from tools.definitions.spec import Knows
from tools.documents.keywords import keywords
from tools.documents.search import knows, search
from tools.language import packs
from tools.language.sentences import sentences
from tools.models import Collection

CAUSES = {"return": "a_return", "cancellation": "cancellation"}  # each with its matter


def refund_time(cause: str, *, is_made: bool = False) -> str:
    """Whoever asks after a refund also wants to know how long one takes. It may be blank.

    `cause` is a kind of case. What is counted from a return does not hold for a lost parcel.
    """
    rule = _answer_to("refund_time")
    kept = [each for each in rule if _holds_for(cause, each)]
    # "Your bank may take 3 days more" is half an answer, until the shop has paid.
    is_whole = kept == rule or any(_causes_in(each) for each in kept)
    return " ".join(kept) if is_whole or is_made else ""


def exchanges() -> str:
    return " ".join(_answer_to("exchanges"))


def against_returning(titles: Sequence[str]) -> str:
    """What the shop says that it does not take back, if that names one of these items."""
    named = keywords(" ".join(titles), language())
    bans = (each for each in _answer_to("return_exceptions") if is_about("a_ban", each))
    return " ".join(e for e in bans if named & keywords(e, language()))


def _answer_to(name: str) -> list[str]:
    question = packs.read(language(), f"requests.questions.{name}")
    where = language(), [Collection.DEFAULT]
    if knows(question, *where) < Knows.SURELY:
        return []
    return sentences("".join(hit.excerpt for hit in search(question, *where, 1)))


def _holds_for(cause: str, sentence: str) -> bool:
    return cause in (named := _causes_in(sentence)) or not named


def _causes_in(sentence: str) -> list[str]:
    return [kind for kind, matter in CAUSES.items() if is_about(matter, sentence)]
