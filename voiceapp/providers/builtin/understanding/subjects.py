"""What a request is about, such as the product in "I'm looking for helmets", as spans of it."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache, cached_property
from itertools import chain, pairwise

from tools.definitions.spec import ToolSpec
from tools.language import packs
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook, name_in_words

# A word that is elided, as in "d'huile", is a word of its own. An owner, as in "men's", is not.
WORD = re.compile(r"\w{2,}['’]s(?= \w)|\w+(?:[-.]\w+)*")
MOST_SUBJECTS = 5


class Subjects:
    def __init__(self, tool: ToolSpec, phrasebook: Phrasebook) -> None:
        self._language = phrasebook.language
        self._function_word = phrasebook.patterns["function_word"]
        self._bare = phrasebook.bare
        self._tool_words = set(name_in_words(tool.name).split())
        self._examples = tool.examples.get(self._language, [])

    @cached_property
    def _usual(self) -> set[str]:
        """The words that its examples share."""
        uses = Counter(word for each in self._examples for word in set(WORD.findall(each.lower())))
        return {word for word, count in uses.items() if count > 1}

    @cached_property
    def _leads(self) -> set[str]:
        """The words that come before the values in its examples."""
        leads = Counter(
            before
            for example in self._examples
            for before, word in pairwise(WORD.findall(example.lower()))
            if self._function_word.fullmatch(before)
            and not (word in self._usual or self._function_word.fullmatch(word))
        )
        return {word for word, count in leads.items() if count > 1}

    def products(self, text: str, taken: Set[int]) -> list[range]:
        """Those that follow "do you sell" and the like, or else come before "in stock".

        `taken` are the places in the text that hold another parameter's value.
        """
        lists = list(self._lists(text, taken, self._tool_words))
        for lead in reversed(list(self._pattern("before_a_product").finditer(text))):
            for spans in lists:
                if spans[0].start >= lead.end() and self._is_gap(text, lead.end(), spans[0].start):
                    return spans
        after = self._pattern("after_a_product")
        return next((s for s in lists if after.match(text[s[-1].stop :].lstrip(" ,"))), [])

    def listed(self, answer: str, taken: Set[int]) -> list[range]:
        """The things in an answer that names nothing else, such as "bells and a helmet"."""
        lists = list(self._lists(answer, taken, set()))
        if len(lists) != 1:
            return []
        bare = self._bare(answer)
        start, covered = answer.find(bare), {*taken, *chain(*lists[0])}
        words = WORD.finditer(answer, start, start + len(bare))
        # Any other word is part of a name, such as "Back in Black".
        rest = [word[0] for word in words if word.start() not in covered]
        return lists[0] if all(map(self._function_word.fullmatch, rest)) else []

    def as_in_examples(self, text: str, taken: Set[int]) -> list[range]:
        """Given "the weather in Oslo" and "is it raining in Rome", a value is what follows "in"."""
        led = [
            spans
            for spans in self._lists(text, taken, self._usual)
            if self._leads.intersection(WORD.findall(text[: spans[0].start].lower())[-1:])
        ]
        return led[0] if len(led) == 1 else []

    def begins_phrase(self, text: str, start: int) -> bool:
        before = WORD.findall(text[:start])[-1:]
        return all(map(self._is_plain, before)) or text[:start].rstrip().endswith(",")

    def _lists(self, text: str, taken: Set[int], left_out: Set[str]) -> Iterator[list[range]]:
        """The runs of words that could be a value, grouped where "and" or a comma joins them."""
        spans: list[range] = []
        for word in WORD.finditer(text):
            is_plain = word[0].lower() in left_out or self._is_plain(word[0])
            if word.start() in taken or (is_plain and not self._begins_name(word)):
                continue
            gap = text[spans[-1].stop : word.start()] if spans else ""
            inside = self._pattern("inside_a_product").fullmatch(gap.strip(" '’"))
            if spans and (gap.isspace() or inside or self._joins_qualities(spans[-1], word, gap)):
                spans[-1] = range(spans[-1].start, word.end())
                continue
            if spans and not self._is_link(gap):
                yield spans[:MOST_SUBJECTS]
                spans = []
            spans.append(range(*word.span()))
        if spans:
            yield spans[:MOST_SUBJECTS]

    def _is_plain(self, word: str) -> bool:
        """It is part of how anyone asks, as both halves of "avez-vous" are."""
        patterns = (self._function_word, self._pattern("not_values"))
        halves = re.sub(r"['’]s$", "", word).split("-")
        return all(any(each.fullmatch(half) for each in patterns) for half in halves)

    def _begins_name(self, word: re.Match[str]) -> bool:
        """As "can" does in "a can opener"."""
        before = "".join(word.string[: word.start()].split()[-1:])
        after = WORD.match(word.string, word.end() + 1)
        if not after or self._is_plain(after[0]) or self._function_word.fullmatch(word[0]):
            return False
        return bool(self._pattern("articles").fullmatch(before))

    def _joins_qualities(self, before: range, word: re.Match[str], gap: str) -> bool:
        """As in "red and blue helmets", which is one product."""
        last = word.string[before.start : before.stop].split()[-1]
        return self._is_link(gap) and all(
            map(self._pattern("qualities").fullmatch, (last, word[0]))
        )

    def _is_link(self, gap: str) -> bool:
        """Such as ", " or " and a ". With more words, another clause has begun."""
        link = self._pattern("list_links").match(gap.lstrip(" ,"))
        rest = WORD.findall(gap.lstrip(" ,")[link.end() :] if link else gap)
        is_short = len(rest) < 2 and all(map(self._function_word.fullmatch, rest))
        return bool(link or gap.startswith(",")) and is_short

    def _is_gap(self, text: str, start: int, stop: int) -> bool:
        """Only a few words, such as "any" or another parameter's value, and no end of a clause."""
        return len(text[start:stop].split()) <= 3 and not re.search(r"[.?!,;]", text[start:stop])

    def _pattern(self, name: str) -> re.Pattern[str]:
        return _pattern(name, self._language)


@cache
def _pattern(name: str, language: str) -> re.Pattern[str]:
    listed = packs.read(language, f"values.requests.{name}")
    source = "|".join(listed.split() if isinstance(listed, str) else listed)
    return re.compile(rf"\b(?:{source})\b".replace("'", "['’]"), re.IGNORECASE)
