"""Abbreviations, words in capitals, and signs."""

import re

from tools.language import packs
from tools.spoken.pronunciation.reader import Match, Reader, Rule, any_of, rule

CAPITALS = r"[A-ZÀ-ÖØ-ÞŒ]"


class Prose(Reader):
    def rules(self) -> list[Rule]:
        tables = self.pack["abbreviations"]
        initials = any_of(self.pack["initials"].split())
        # "St John" is a saint, but "Mill St" and "12 Oak Dr. Leeds" are streets.
        street = r"\b\d+\w?,?(?:[ ][A-Z][\w']+){1,3}"
        no_title = (
            rf"(?P<no_title>(?:{street}|\b(?i:{any_of(tables['before_no_title'].split())}))[ ])?"
        )
        return [
            self._in_full(tables["before_a_number"], r"(?<=\w[ ])", r"\.?(?=[ ]?\d)"),
            self._in_full(tables["titles"], no_title, rf"\.?(?=[ -]{CAPITALS})"),
            self._in_full(tables["leading"], after=r"\.?(?![\w/-])"),
            self._in_full(tables["others"], after=r"\.?(?![\w/-])", may_end=True),
            *(rule(pattern, self._initials) for pattern in self.pack["initials_in_context"]),
            rule(rf"\b{initials}\b|\b(?:[A-Z]\.){{2,}}", self._initials),
            rule(rf"\b{CAPITALS}{{2,}}(?:['’]{CAPITALS}+)?\b", self._capitals),
            rule(r"(?<=\w)\((?:e?s|e)\)", lambda _: ""),
            rule(r"(?<=\b[1-5])\*(?!\w)", lambda _: self.words["stars"]),
            rule(r"(?<![\w.,])(\d{1,3})[ ]?[x×](?=[ ])|(?<=[ ])[x×][ ]?(\d{1,3})\b", self._count),
            rule(rf"{any_of(dict(self.pack['signs']))}(?=[ ]?[\d£$€])|&", self._sign),
            rule(r"[ ][-–—]+[ ]|(?<!\d)/|/(?!\d)|[|•·→←⇒—]|[ ]?\(|\)", lambda _: ", "),
            # Piper takes [[this]] for phonemes.
            rule(r"[][{}<>*_\#~`\\]", lambda _: " "),
        ]

    def _in_full(
        self, pairs: list[list[str]], before: str = "", after: str = "", *, may_end: bool = False
    ) -> Rule:
        table = {
            written: words
            for short, words in pairs
            for written in (short, short[0].upper() + short[1:])
        }

        def say(match: Match) -> str | None:
            if match.groupdict().get("no_title"):
                return None
            return table[match["short"]] + (self.full_stop(match) if may_end else "")

        return rule(rf"{before}(?<![\w/'’])(?P<short>{any_of(table)}){after}", say)

    def _initials(self, match: Match) -> str:
        letters = dict(self.pack["codes"]["letters"])
        return " ".join(letters.get(c, c) for c in match[0] if c != ".") + self.full_stop(match)

    def _capitals(self, match: Match) -> str | None:
        """A short one may be initials, as "US" is, unless it reads as a word among capitals."""
        word, text = match[0].lower(), match.string
        after = text[match.end() : match.end() + 4].lstrip(",!:")
        around = f"{text[max(match.start() - 3, 0) : match.start()]}|{after}"
        is_shouted = re.search(rf"(?:{CAPITALS}{{2}}|\d%) \||\| {CAPITALS}{{2}}", around)
        is_everyday = word in packs.read(self.language, "spoken.words.short_words").split()
        is_everyday |= word in self.pack["not_initials"].split()
        is_everyday |= len(word) == 3 and bool(re.search("[aeiouy]", word[1:]))
        return word if len(word) > 3 or (is_shouted and is_everyday) else None

    def _count(self, match: Match) -> str:
        """ "2 x Mug", "3x faster" or "Mug x2"."""
        if not match[1]:
            return f"{self.words['times']} {match[2]}"
        after = match.string[match.end() :][1:2]
        is_an_item = after.isupper() or (" " in match[0] and not re.match(r"[\d£$€]", after))
        return match[1] if is_an_item else f"{match[1]} {self.words['times']}"

    def _sign(self, match: Match) -> str:
        return f" {dict(self.pack['signs']).get(match[0], self.words['and'])} "
