"""What the index holds for a text, and what it is asked for a mention.

Whenever `mentions` would find something in a text, the text's keys hold one of that mention's
strings. They may hold it when it would not, so whatever the index finds is then read.
"""

import re
from collections.abc import Iterator

from orders import numbers
from tools.spoken.emails import SIGNS
from tools.spoken.words import REPEATS, ZEROS
from voiceapp.desk import phones
from voiceapp.desk.privacy import mentions, names
from voiceapp.desk.privacy.mentions import Clue, Mention

_DIGITS = re.compile(r"\d+")
_DICTATING = {*ZEROS, *REPEATS, *(word for word, sign in SIGNS.items() if sign == "@")}


def of_text(text: str) -> Iterator[str]:
    words = names.words_of(text)
    yield "".join(words)
    codes, phone_numbers = mentions.CODE.findall(text), [text, *mentions.PHONE.findall(text)]
    if _may_be_dictated(text, words):
        codes += mentions.heard("order-number", text)
        phone_numbers += mentions.heard("phone", text)
        yield from map(names.letters, mentions.heard("email", text))
    yield from map(_of_code, filter(_DIGITS.search, codes))
    yield from map(phones.ending, phone_numbers)


def of_name_or_phone(text: str) -> list[str]:
    return [*names.key(text), names.letters(text), phones.ending(text)]


def for_mention(mention: Mention) -> list[list[str]]:
    """Alternatives, as `text_index` takes them."""
    match mention:
        case Clue.NAME, name:
            return [[form] for form in names.forms(name)]
        case Clue.PHONE, number:
            return for_phone(number)
        case Clue.ORDER, number if _DIGITS.search(number):
            return [[_of_code(number)]]
        case _, value:
            return [[names.letters(value)]]


def for_name(name: str) -> list[list[str]]:
    """For the people whose name it is, or is part of."""
    return [[f" {word} " for word in names.key(name)], [f" {names.letters(name)} "]]


def for_phone(number: str) -> list[list[str]]:
    return [[f" {phones.ending(number)} "]]


def _of_code(code: str) -> str:
    """Marked at both ends, so that 1042 finds neither 10425 nor a piece of a phone number."""
    return f"#{''.join(_DIGITS.findall(numbers.core(code)))}#"


def _may_be_dictated(text: str, words: list[str]) -> bool:
    """Parsing is slow, and finds nothing new in a text whose only number is written whole."""
    has_pieces = len(_DIGITS.findall(text)) > 1
    return has_pieces or any(word in _DICTATING or mentions.is_number_word(word) for word in words)
