"""Finding a person's name, email address, phone or order numbers in what was said or written."""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from functools import cache, lru_cache, partial
from typing import Any

from django.conf import settings

from orders import numbers
from tools import spoken
from voiceapp.desk import phones
from voiceapp.desk.privacy import names

CODE = re.compile(r"\w+(?:[-/]\w+)*")
PHONE = re.compile(r"\+?\d[\d ().\-]{5,}\d")
_LANGUAGES = [code for code, _name in settings.LANGUAGES]
_WORTH_PARSING = 2
_LONG_PIECE = 4  # characters


class Clue(Enum):
    NAME = auto()
    EMAIL = auto()
    PHONE = auto()
    ORDER = auto()


Mention = tuple[Clue, str]


class Mentions:
    """Many transcripts may be read, so a text is parsed only if its words make a mention likely."""

    def __init__(self, wanted: Collection[Mention]) -> None:
        self.wanted = wanted
        self._words = {
            word
            for clue, value in wanted
            if clue in (Clue.NAME, Clue.EMAIL)
            for word in names.words_of(value.partition("@")[0])
        }
        self._codes = {numbers.core(value) for clue, value in wanted if clue is Clue.ORDER}
        self._codes |= {phones.ending(value) for clue, value in wanted if clue is Clue.PHONE}
        self._weight = lru_cache(100_000)(self._weigh)
        self._parsed = lru_cache(10_000)(self._parse)

    def in_text(self, text: str) -> set[Mention]:
        is_likely = sum(map(self._weight, text.split())) >= _WORTH_PARSING
        return self._parsed(text) if is_likely else set()

    def in_json(self, value: Any) -> set[Mention]:
        return {mention for text in texts_in(value) for mention in self.in_text(text)}

    def _weigh(self, token: str) -> int:
        """A word of a name or a long piece of a code is enough. Short pieces must add up."""
        words, spelled = names.words_of(token), numbers.spelled(token)
        if self._words.intersection(words) or any(code in spelled for code in self._codes):
            return _WORTH_PARSING
        ends = [word[-_LONG_PIECE:].upper() for word in words]
        pieces = [end for end in ends if any(end in code for code in self._codes)]
        if any(len(piece) == _LONG_PIECE for piece in pieces):
            return _WORTH_PARSING
        return len(pieces) + sum(map(is_number_word, words))

    def _parse(self, text: str) -> set[Mention]:
        said = cache(partial(heard, text=text))

        def holds(clue: Clue, value: str) -> bool:
            match clue:
                case Clue.NAME:
                    return names.is_in(value, words)
                case Clue.EMAIL if "@" in text:
                    whole = rf"(?<![\w.+-])(?<!\w'){re.escape(value)}(?![\w-]|\.\w)"
                    return bool(re.search(whole, text, re.IGNORECASE))
                case Clue.EMAIL:
                    return value in said("email")
                case Clue.PHONE:
                    return phones.among(value, PHONE.findall(text) + said("phone"))
                case Clue.ORDER:
                    codes = CODE.findall(text) + said("order-number")
                    return any(numbers.fits(code, value) for code in codes)

        words = names.words_of(text)
        return {mention for mention in self.wanted if holds(*mention)}


def heard(format: str, text: str) -> list[str]:
    return [each.value for code in _LANGUAGES for each in spoken.find(format, text, code)]


@lru_cache(100_000)
def is_number_word(word: str) -> bool:
    return word.isalpha() and any(spoken.plain(word, code).isdecimal() for code in _LANGUAGES)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif value is not None:
        yield str(value)
