"""What the rules share: a language's words, and its numbers."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from babel import Locale

from tools.language import packs

Match = re.Match[str]
Say = Callable[[Match], str | None]  # None leaves the text to later rules
Rule = tuple[re.Pattern[str], Say]

DASH = r"[ ]?[-–—][ ]?"
ALONE = r"(?<![\w#])(?<!\d[.,:/])(?<![A-Z]-)"  # not the middle of a code or of another number


def rule(pattern: str, say: Say) -> Rule:
    return re.compile(pattern, re.VERBOSE), say


def any_of(words: Iterable[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"


class Reader:
    def __init__(self, language: str) -> None:
        self.language = language
        self.locale = Locale.parse(packs.read(language, "speech.locale"))
        self.pack: dict[str, Any] = packs.read(language, "pronunciation")
        self.words: dict[str, str] = self.pack["words"]

    def number(self, value: int | Decimal, kind: str = "cardinal", *, of: str = "") -> str:
        """`of` is what it counts, which may have a gender."""
        from num2words import num2words  # slow to import, and most commands never speak

        whole, _, decimals = f"{Decimal(value):f}".partition(".")
        words: str = num2words(int(whole), lang=self.language, to=kind).replace(",", "")
        if decimals:
            return " ".join([words, self.words["point"], *map(self.number, map(int, decimals))])
        if of.partition(" ")[0].removesuffix("s") in self.pack["feminine"]["nouns"].split():
            for ending, feminine in self.pack["feminine"]["endings"]:
                words = re.sub(rf"\b{ending}$", feminine, words)
        return words

    def counted(self, value: int | Decimal, one: str, several: str) -> str:
        noun = one if self.locale.plural_form(value) == "one" else several
        return f"{self.number(value, of=noun)} {noun}"

    def link(self, match: Match) -> str:
        """The word for the dash of a range that starts here: "between 2 and 3", or "2 to 3"."""
        before = match.string[max(match.start() - 20, 0) : match.start()].lower().split()
        return self.words["and" if self.words["between"] in before[-2:] else "to"]

    def full_stop(self, match: Match) -> str:
        """The stop of an abbreviation, if it also ends the sentence."""
        after = match.string[match.end() : match.end() + 2]
        return "." * (match[0].endswith(".") and (not after or after[1:].isupper()))
