"""What is said a character at a time, in groups: codes, phone numbers, and addresses on the web."""

import re
from itertools import pairwise
from math import ceil

from tools.language import packs
from tools.spoken.pronunciation.reader import ALONE, Match, Reader, Rule, any_of, rule
from tools.spoken.spelling import UNPRONOUNCEABLE
from tools.spoken.words import fold

LONGEST_GROUP = 5
LONGEST_PATH_CHARS = 40
END = r"(?![\w]|[-.,:/]\d)"
HOST = r"(?:[^\W_][\w-]{0,62}\.){1,8}"
ONE_SOUND = re.compile("^sch|^chr|tch|ngth|ght")  # in words that only look unpronounceable
TRUNK_ZERO = re.compile(r"^(\+\d+)[ .-]?\(0\)")  # not dialled after a country code
SAYABLE_PATH = re.compile(r"(/[a-zA-Z]*(?:[-_.][a-zA-Z]+)*\d{0,4})*")


class Codes(Reader):
    def __init__(self, language: str, carefully: bool) -> None:
        super().__init__(language)
        self._carefully = carefully
        self._letters = dict(self.pack["codes"]["letters"])
        self._examples = {fold(w)[0].upper(): w for w in self.pack["codes"]["alphabet"].split()}

    def unmistakable(self) -> list[Rule]:
        endings = any_of(self.pack["addresses"]["endings"].split())
        cues = "|".join(rf"(?<=\b{re.escape(cue)}[ ])" for cue in self.pack["codes"]["cues"])
        units = any_of(unit.upper() for unit, _ in self.pack["units"])
        not_a_measure = rf"(?![ ](?!in\b)(?i:{units})(?![\w'’])|[ ]\d{{3}})"
        return [
            rule(rf"(?<![\w.+-])(?:mailto:)?([\w.+-]{{1,64}}@{HOST}[^\W\d_]{{2,24}})", self._email),
            rule(
                rf"""(?<![\w.@-])(?i:(?P<web>https?://(?:www\.)?|www\.))?
                (?P<host>{HOST}(?(web)\w+|{endings}\b))(?::\d+)?
                (?P<path>[/?\#](?:\S*[\w/])?(?<!\?))?""",
                self._link,
            ),
            rule(r"(?<!\w)\#(?=\d\d?(?![\w-]))", lambda _: self.words["number"]),
            rule(r"(?<!\w)\#[ ]?(?=[\w-]*\d)\w[\w-]*", self._spelt),
            rule(
                rf"""(?i:{cues})(?:\d{{3,}}(?:-\d+)*|[A-Z]{{9}}(?![ ][A-Z]{{2}}))
                {END}{not_a_measure}""",
                self._spelt,
            ),
            # British, Canadian and Dutch postcodes, whose ends look like "1ST" and "5KG".
            rule(r"\b[A-Z]{1,2}\d[A-Z\d]?[ ]\d[A-Z][A-Z\d]\b", self._spelt),
            rule(rf"{ALONE}(?!\d\d[05]0[ ]?{units}\b)[1-9]\d{{3}}[ ]?[A-Z]{{2}}\b", self._spelt),
        ]

    def in_groups(self) -> list[Rule]:
        """Phone and tracking numbers, whose groups are unlike those of thousands."""
        group = r"(?:[ .-]?\(\d{1,4}\)[ .-]?\d{1,8}|[ .-]\d{1,8})"
        start = (
            r"(?:\+\d{1,15}|0\d{1,14}|0[ ]8\d\d|"
            r"\(\d{2,5}\)[ ]?\d{3,4}|(?:1-)?\d{3}(?=[ .-]\d{3}[ .-]\d{4}))"
        )
        return [
            rule(rf"{ALONE}\d{{4}}(?:[ ]\d{{4}}){{2,8}}(?:[ ]\d{{1,3}})?{END}", self._spelt),
            rule(rf"{ALONE}{start}{group}{{0,7}}(?!\w)", self._phone),
        ]

    def others(self) -> list[Rule]:
        return [
            rule(
                r"""(?<![\w-])(?=[A-Z\d-]{0,40}[A-Z])(?=[A-Z-]{0,40}\d)
                [A-Z\d][A-Z\d-]{0,60}[A-Z\d](?!\w)""",
                self._mixed,
            ),
            rule(
                r"\b(?=(?:[a-zA-Z]*\d){4})(?=\d*[a-z])(?!\d+[a-zA-Z]+\b)[a-zA-Z\d]{6,60}\b",
                self._spelt,
            ),
            rule(rf"{ALONE}(?:\d+(?:-\d+)+|0\d\d+|(?![1-9]\d\d?000\b)\d{{5,}}){END}", self._spelt),
            rule(r"\b[A-Z]{4,}\b", self._capitals),
        ]

    def _spelt(self, match: Match) -> str:
        return self._spell(match[0])

    def _mixed(self, match: Match) -> str | None:
        """ "3-PACK" is a count and a word."""
        count = re.fullmatch(r"\d\d?-([A-Z]{3,})", match[0])
        return (
            None if count and not UNPRONOUNCEABLE.search(count[1].lower()) else self._spelt(match)
        )

    def _capitals(self, match: Match) -> str | None:
        sounds = ONE_SOUND.sub(lambda sound: "a" * len(sound[0]), match[0].lower())
        return self._spelt(match) if UNPRONOUNCEABLE.search(sounds) else None

    def _phone(self, match: Match) -> str | None:
        groups = re.findall(r"\d+", TRUNK_ZERO.sub(r"\1 ", match[0]))
        if len("".join(groups)) < 7:
            return None
        if self.pack["codes"]["phones_in_pairs"] and not self._carefully:
            groups = re.findall("..", groups[0]) if re.fullmatch(r"0\d{9}", match[0]) else groups
            said = [g if len(g) == 2 and g[0] != "0" else self._spell(g) for g in groups]
        else:
            said = [self._spell(group) for group in groups]
        return f"{self.words['plus']} " * match[0].startswith("+") + ", ".join(said)

    def _spell(self, code: str) -> str:
        runs = re.findall(r"[^\W\d_]+|\d+", code.upper())
        groups = [group for run in runs for group in _groups(run, 3 if self._carefully else 4)]
        if not self._carefully:
            return ", ".join(" ".join(self._letters.get(c, c) for c in each) for each in groups)
        return "; ".join(", ".join(map(self._with_example, each)) for each in groups)

    def _with_example(self, character: str) -> str:
        name = self._letters.get(character, character)
        example = self._examples.get(character)
        return f"{name} {self.words['as_in']} {example}" if example else name

    def _email(self, match: Match) -> str:
        return self._address(match[1])

    def _link(self, match: Match) -> str:
        """A path that nobody could take down by ear is left to the caption."""
        path = re.split("[?#]", match["path"] or "")[0].rstrip("/")
        is_whole = "=" not in (match["path"] or "") or "utm_" in match["path"]
        if is_whole and len(path) <= LONGEST_PATH_CHARS and SAYABLE_PATH.fullmatch(path):
            return self._address(match["host"] + path)
        return f"{self.words['a_page_on']} {self._address(match['host'])}"

    def _address(self, address: str) -> str:
        signs, as_words = self.pack["addresses"]["signs"], self.pack["addresses"]["words"].split()
        short_words = packs.read(self.language, "spoken.words.short_words").split()

        def said(part: str) -> str:
            if part in signs or part in as_words:
                return signs.get(part, part)
            is_word = part in short_words
            is_spelt = self._carefully or part.isdecimal() or (len(part) <= 2 and not is_word)
            return self._spell(part) if is_spelt else part

        parts = re.findall(r"[^\W\d_]+|\d+|.", address.lower())
        return ("; " if self._carefully else " ").join(map(said, parts))


def _groups(run: str, size: int) -> list[str]:
    """Of nearly equal lengths, so that no character is left on its own."""
    count = 1 if len(run) <= LONGEST_GROUP else ceil(len(run) / size)
    edges = [ceil(len(run) * index / count) for index in range(count + 1)]
    return [run[start:end] for start, end in pairwise(edges)]
