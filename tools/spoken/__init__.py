"""The one parser of spoken values. Its vocabulary is in each language's pack.

It reads what a recogniser writes ("6, 1, 4, 0.", "ten forty-two", "see MD-179") and what people
type. `words` cuts a text into words, `spelling` finds those that spell something, `splitting`
tells one code from the next, and `codes` notes what the caller said each was. Then one small
finder for each schema `format` picks among them.
"""

from collections.abc import Callable, Iterable

from tools.spoken import dates, emails, identifiers, quantities
from tools.spoken.pronunciation import pronounceable
from tools.spoken.unfinished_turns import unfinished
from tools.spoken.urgency import is_dangerous, is_urgent
from tools.spoken.words import Found, Sentence, plain
from tools.spoken.yes_no import after_yes, agrees_to_report, answer

__all__ = [
    "FORMATS",
    "Found",
    "after_yes",
    "agrees_to_report",
    "answer",
    "find",
    "is_dangerous",
    "is_urgent",
    "plain",
    "pronounceable",
    "unfinished",
]

FORMATS: dict[str, Callable[[Sentence], Iterable[Found]]] = {
    "order-number": identifiers.order_numbers,
    "postcode": identifiers.postcodes,
    "phone": identifiers.phones,
    "phone-digits": identifiers.phone_digits,
    "email": emails.emails,
    "amount": quantities.amounts,
    "integer": quantities.integers,
    "date": dates.dates,
}


def find(format: str, text: str, language: str) -> list[Found]:
    """The values of one of `FORMATS` in the text, each once, the likeliest first.

    A bare "75011" fits several formats; whoever asked the question knows which was meant.
    """
    distinct: dict[str, Found] = {}
    for found in FORMATS[format](Sentence(text, language)):
        distinct.setdefault(found.value, found)
    return list(distinct.values())
