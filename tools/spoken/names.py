"""Where a text says one of some known names, by spelling or by sound.

A match is sure only if it would be safe in typed text too, where every word is meant: "dark rose"
is "dark roast", but "goat milk" is only perhaps "oat milk", and "would" is not "wood".
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

from tools.language import packs
from tools.spoken import sounds
from tools.spoken.words import Sentence, fold

ELISION = re.compile(r"(?:(?<=\b\w)|(?<=\b\w\w))['’](?=\w{3})")  # "d'orange", unlike "we're"
# Distances between the words that differ. Beside a word that is right, they may differ by more.
ALL_BUT_SAME, NEAR, NEAR_BESIDE, FAR_BESIDE = 0.15, 0.3, 0.35, 0.5
# In phonemes. The shorter a word, the likelier that another sounds like it.
SHORT, LONG = 3, 6
SHORTEST_STEM = 3
MOST_EXTRA_WORDS = 2


class Word(NamedTuple):
    text: str  # in lower case without accents, or in digits
    written: str
    sound: str
    is_common: bool
    is_article: bool
    start: int
    end: int


class Match(NamedTuple):
    name: str
    words: range
    is_sure: bool = True
    distance: float = 0.0
    misheard: range = range(0)  # the words that are not the name's own


class Names:
    """`is_word` tells a real word, which was probably meant, from a misspelt one."""

    def __init__(
        self, names: Sequence[str], language: str, is_word: Callable[[str], bool] = lambda _: True
    ) -> None:
        self._language, self._is_word = language, is_word
        vocabulary = packs.read(language, "values.names")
        self._common = set(vocabulary["common"].split())
        self._common.update(packs.read(language, "search.common_words").split())
        self._articles = set(vocabulary["articles"].split())
        self._endings = vocabulary["endings"].split()
        self._unstressed = dict(vocabulary["unstressed"])
        self._abbreviations = dict(vocabulary["abbreviations"])
        self.words_of = {name: words for name in names if (words := self.words(name))}
        self._sounds = {name: _sound(words) for name, words in self.words_of.items()}
        self._longest = max(map(len, self.words_of.values()), default=0) + MOST_EXTRA_WORDS

    def words(self, text: str) -> list[Word]:
        words = []
        for each in Sentence(ELISION.sub(" ", text), self._language).words:
            letters = fold(each.written)
            is_common = letters in self._common or "'" in each.written
            marks = (is_common, letters in self._articles, each.start, each.end)
            in_full = self._abbreviations.get(each.text, "").split()
            for written in in_full or [each.written.lower()]:
                sound = self._unstressed.get(written) or sounds.phonemes(written, self._language)
                words.append(Word(fold(written) if in_full else each.text, written, sound, *marks))
        return words

    def find(self, words: Sequence[Word]) -> list[Match]:
        """Every match, the fullest first. They may overlap."""
        matches = [
            match
            for start in range(len(words))
            for stop in range(start + 1, min(start + self._longest, len(words)) + 1)
            for name in self._roughly(words[start:stop])
            if (match := self._match(name, words, range(start, stop)))
        ]
        exact = {place for each in matches if not each.distance for place in each.words}
        return sorted(
            (each for each in matches if not each.distance or exact.isdisjoint(each.misheard)),
            key=lambda each: (-_fullness(each, words), not each.is_sure, len(each.misheard)),
        )

    def is_same(self, one: Word, other: Word) -> bool:
        """But for a plural or a gender."""
        short, long = sorted((one.text, other.text), key=len)
        has_stem = len(short) >= SHORTEST_STEM and short.isalpha() and long.startswith(short)
        is_inflected = has_stem and long[len(short) :] in self._endings
        return short == long or (is_inflected and not (one.is_common or other.is_common))

    def _roughly(self, said: Sequence[Word]) -> Iterator[str]:
        """Quickly leave out the names that are nothing like these words."""
        scorer = Levenshtein.normalized_distance
        near = process.extract_iter(_sound(said), self._sounds, scorer=scorer, score_cutoff=0.6)
        return (name for _sound, _distance, name in near)

    def _match(self, name: str, words: Sequence[Word], span: range) -> Match | None:
        said, own = list(words[span.start : span.stop]), list(self.words_of[name])
        if [word.text for word in said] == [word.text for word in own]:
            return Match(name, span)
        before, after = [], []
        while said and own and self.is_same(said[0], own[0]):
            before.append(said.pop(0))
            del own[0]
        while said and own and self.is_same(said[-1], own[-1]):
            after.append(said.pop())
            del own[-1]
        misheard = range(span.start + len(before), span.stop - len(after))
        is_beside = any(not word.is_common for word in before + after)
        if said and own:
            graded = self._graded(said, own, is_beside, is_alone=len(span) == len(words))
        elif said:  # one more word inside the name
            graded = (False, FAR_BESIDE) if before and after and is_beside else None
        else:
            graded = (True, 0.0) if is_beside and all(word.is_article for word in own) else None
        return graded and Match(name, span, *graded, misheard or span[:1])

    def _graded(
        self, said: list[Word], own: list[Word], is_beside: bool, is_alone: bool
    ) -> tuple[bool, float] | None:
        """Whether these words are surely those others, and how far from them. None if too far."""
        heard, wanted = _sound(said), _sound(own)
        distance = sounds.distance(heard, wanted)
        is_common = all(word.is_common for word in said)
        if not distance:
            is_telling = not is_common and len(wanted) >= SHORT
            return (True, 0.0) if is_telling or is_beside or is_alone else None
        if is_common and not is_alone:
            return (False, distance) if is_beside and distance <= ALL_BUT_SAME else None
        has_numbers = [any(word.text.isdecimal() for word in each) for each in (said, own)]
        if all(has_numbers):  # "sixty" may be "sixteen", but it may be sixty
            return (False, distance) if is_beside and distance <= NEAR else None
        is_misspelt = any(not word.is_common and not self._is_word(word.written) for word in said)
        if is_misspelt:
            spellings = ("".join(word.text for word in each) for each in (said, own))
            distance = min(distance, OSA.normalized_distance(*spellings)) or ALL_BUT_SAME
        if is_beside:
            is_sure = distance <= NEAR_BESIDE and (is_misspelt or sounds.begin_alike(heard, wanted))
            return (is_sure, distance) if distance <= FAR_BESIDE else None
        if len(wanted) >= LONG:
            is_sure = distance <= (NEAR if is_misspelt else ALL_BUT_SAME)
        else:
            is_sure = is_misspelt and distance <= NEAR and sounds.begin_alike(heard, wanted)
        # One sound in three may be wrong if it is not the first: "tea" is perhaps "teak".
        near = NEAR_BESIDE if heard[:1] == wanted[:1] else NEAR
        is_near = distance <= (FAR_BESIDE if is_alone else near)
        return (is_sure and not any(has_numbers), distance) if is_near else None


def _sound(words: Sequence[Word]) -> str:
    return "".join(word.sound for word in words)


def _fullness(match: Match, words: Sequence[Word]) -> float:
    """How many of the text's sounds it accounts for."""
    whole, misheard = (
        _sound(words[each.start : each.stop]) for each in (match.words, match.misheard)
    )
    return len(whole) - 1.5 * match.distance * len(misheard)
