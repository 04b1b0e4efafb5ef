"""Where a turn names a tool's `enum` choices: whole, in part or misheard."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from tools.definitions.spec import ToolSpec
from tools.language import embedding, packs
from tools.registry import Json
from tools.spoken.names import Match, Names, Word
from voiceapp.providers.builtin.understanding.parameters import Parameter, parameters_of
from voiceapp.providers.builtin.understanding.phrasebook import (
    Phrasebook,
    name_in_words,
)

TOO_CLOSE_TO_CALL = 0.1  # between the distances of two names from the same words
NEGATES_WORDS = NEIGHBOURS_WORDS = 2


class Mention(NamedTuple):
    words: range
    options: dict[str, list[Any]]  # by parameter, the choices that the words fit
    is_sure: bool


class Mentions:
    def __init__(self, tool: ToolSpec, phrasebook: Phrasebook) -> None:
        self._phrasebook, language = phrasebook, phrasebook.language
        self._parameters = {p.name: p for p in parameters_of(tool).values() if p.choices}
        # A proof is never guessed at, and the classifier picks among choices that have examples.
        self._strict = self._parameters.keys() - tool.spoken_choices().keys()
        self._owners: dict[str, list[tuple[str, Any]]] = {}
        for parameter in self._parameters.values():
            for choice in parameter.choices:
                owners = self._owners.setdefault(name_in_words(str(choice)), [])
                owners.append((parameter.name, choice))
        is_word = lru_cache(maxsize=1024)(partial(embedding.is_word, language=language))
        self._names = Names(list(self._owners), language, is_word)
        self._vocabulary: dict[str, set[str]] = {name: set() for name in self._parameters}
        for choice, words in self._names.words_of.items():
            for name, _value in self._owners[choice]:
                self._vocabulary[name].update(word.text for word in words)
        self.subject = set(name_in_words(f"{tool.name} {tool.description}").strip(".").split())
        self._definite = set(packs.read(language, "values.names.definite").split())
        self._modifiers = packs.read(language, "values.names.modifiers").split()
        self._or: str = packs.read(language, "pronunciation.words.or")
        self._stand_in: str = packs.read(language, "goods.stand_in")
        self._read = lru_cache(maxsize=8)(self._matches)

    def find(self, text: str, have: Json, asked: Sequence[str]) -> tuple[list[Word], list[Mention]]:
        """The text's words, and the mentions among them in order."""
        words, matches = self._read(text)
        mentions = self._whole(matches, words, asked)
        for name in (name for name in self._parameters if name not in self._strict):
            mentions = self._with_part_of_a_name(name, words, mentions, have, name in asked)
            if name not in have or name in asked:
                mentions = self._with_homophone(name, text, words, mentions, name in asked)
        mentions = [self._with_alternative(each, words) for each in mentions]
        mentions = [
            m._replace(is_sure=False) if self._is_a_tail(m, text, words) else m for m in mentions
        ]
        mentions = list(self._affirmed(text, words, sorted(mentions, key=lambda m: m.words.start)))
        return words, mentions

    def evidence(self, text: str) -> float:
        """From 0 to 1: how much of a turn is this tool's choices. One alone counts for half."""
        if self._parameters.keys() <= self._strict:
            return 0
        words, matches = self._read(text)
        sure = [each for each in self._whole(matches, words, ()) if each.is_sure]
        named = {place for each in sure for place in each.words if not words[place].is_common}
        share = len(named) / max(sum(not word.is_common for word in words), 1)
        return share if sure[1:] else share / 2

    def as_any_product(self, text: str) -> str:
        """With the stand-in for a choice in "the coffee grinder" or "my latte", if it has one."""
        if self._parameters.keys() <= self._strict:
            return ""
        words, matches = self._read(text)
        for mention in self._whole(matches, words, ()):
            start, stop = mention.words.start, mention.words.stop
            while start and not (
                words[start - 1].is_common or words[start - 1].text in self._definite
            ):
                start -= 1
            if start and words[start - 1].text in self._definite:
                if stop < len(words) and not words[stop].is_common:
                    stop += 1
                span = in_text(range(start, stop), words)
                return text[: span.start] + self._stand_in + text[span.stop :]
        return ""

    def _matches(self, text: str) -> tuple[list[Word], list[Match]]:
        words = self._names.words(text)
        return words, self._names.find(words)

    def _whole(
        self, matches: list[Match], words: list[Word], asked: Sequence[str]
    ) -> list[Mention]:
        """The fullest matches that do not overlap: "medium roast" is no "medium" size."""
        mentions, taken = [], set[int]()
        for best in matches:
            if not taken.isdisjoint(best.words):
                continue
            rivals = [each for each in matches if _is_as_good(each, best)]
            options: dict[str, list[Any]] = {}
            for match in rivals:
                # "The blue one" and "vitamin C" name no size or grade.
                is_slight = len(match.words) == len(words[match.words.start].text) == 1
                for name, choice in self._owners[match.name]:
                    is_loose = name in self._strict and match.misheard
                    if not is_loose and (name in asked or not is_slight):
                        options[name] = distinct([*options.get(name, ()), choice])
            if options:
                mentions.append(Mention(best.words, options, best.is_sure))
                taken.update(best.words)
        return mentions

    def _is_a_tail(self, mention: Mention, text: str, words: list[Word]) -> bool:
        """ "1.5 litres" is not "5 litres", nor "semi-gloss" "gloss"."""
        before = text[: in_text(mention.words, words).start].lower()
        is_decimal = words[mention.words.start].text.isdecimal() and re.search(r"\d[.,]$", before)
        return bool(is_decimal) or before.strip(" -").rpartition(" ")[2] in self._modifiers

    def _with_alternative(self, mention: Mention, words: list[Word]) -> Mention:
        """ "A ten or twelve inch" names two sizes, and only the second in full."""
        start, stop = mention.words.start, mention.words.stop
        before = [word for word in words[:start] if not word.is_article][-2:]
        if stop - start < 2 or len(before) < 2 or before[1].text != self._or:
            return mention
        other, options = [before[0], *words[start + 1 : stop]], dict(mention.options)
        for match in self._names.find(other):
            for name, choice in self._owners[match.name] if len(match.words) == len(other) else ():
                if name in options and not match.distance:
                    options[name] = distinct([choice, *options[name]])
        return mention._replace(options=options)

    def _with_part_of_a_name(
        self, name: str, words: list[Word], mentions: list[Mention], have: Json, is_asked: bool
    ) -> list[Mention]:
        """ "A dark latte" has a dark roast. "Roast" alone leaves it to be asked which."""
        sure = [each for each in mentions if each.is_sure]
        if any(name in each.options for each in sure):
            return mentions
        # Asked for the roast, "medium" is no size.
        own = self._vocabulary[name] if is_asked else set()
        kept = [m for m in sure if not own.issuperset(words[place].text for place in m.words)]
        taken = {place for each in kept for place in each.words}
        free = {place: word for place, word in enumerate(words) if place not in taken}
        if not (part := self._part(self._parameters[name], free, have.get(name), is_asked)):
            return mentions
        is_in_a_list = any(_gap(part.words, each.words) <= NEIGHBOURS_WORDS for each in kept)
        if part.is_sure and (is_asked or is_in_a_list):
            return [part, *(each for each in mentions if _gap(part.words, each.words) >= 0)]
        is_free = all(_gap(part.words, each.words) >= 0 for each in mentions)
        is_telling = is_in_a_list or is_asked or part.is_sure
        return [*mentions, part._replace(is_sure=False)] if is_free and is_telling else mentions

    def _with_homophone(
        self, name: str, text: str, words: list[Word], mentions: list[Mention], is_asked: bool
    ) -> list[Mention]:
        """An everyday word is a choice as the whole answer, and perhaps in "a large time"."""
        parameter, sure = self._parameters[name], [each for each in mentions if each.is_sure]
        if any(name in each.options for each in sure):
            return mentions
        by_sound = {
            own[0].sound: choice
            for choice in parameter.choices
            if len(own := self._names.words_of.get(name_in_words(str(choice)), [])) == 1
        }
        answer = [
            w.text for w in self._names.words(self._phrasebook.bare(text)) if not w.is_article
        ]
        for place, word in enumerate(words):
            span, is_answer = range(place, place + 1), is_asked and answer == [word.text]
            is_listed = min((_gap(span, each.words) for each in sure), default=1) == 0
            if word.sound in by_sound and (is_answer or (is_listed and parameter.required)):
                others = [each for each in mentions if _gap(span, each.words) >= 0]
                return [*others, Mention(span, {name: [by_sound[word.sound]]}, is_answer)]
        return mentions

    def _part(
        self, parameter: Parameter, words: dict[int, Word], before: Any, is_asked: bool
    ) -> Mention | None:
        """The choices that have the most of these words."""
        offered = parameter.offered(before)
        names = [self._names.words_of.get(name_in_words(str(each)), []) for each in offered]
        said = [
            [
                place
                for place, word in words.items()
                if not word.is_common and (is_asked or not word.text.isdecimal())
                if any(self._names.is_same(word, each) for each in own)
            ]
            for own in names
        ]
        if not (most := max(map(len, said))):
            return None
        shared = set.intersection(*({word.text for word in own} for own in names))
        generic = (shared if names[1:] else set()) | set(parameter.words.split())
        best = [index for index, places in enumerate(said) if len(places) == most]
        places = said[best[0]]
        heard = [words[place] for place in places]
        if all(word.text in self.subject for word in heard) and not is_asked:
            return None
        whole = [
            index
            for index in best
            if all(
                own.text in generic or any(self._names.is_same(word, own) for word in heard)
                for own in names[index]
            )
        ]
        is_telling = any(word.text not in generic for word in heard)
        is_sure = is_telling and (bool(whole) or is_asked)
        options = {parameter.name: [offered[index] for index in whole or best]}
        return Mention(range(places[0], places[-1] + 1), options, is_sure)

    def _affirmed(self, text: str, words: list[Word], mentions: list[Mention]) -> Iterator[Mention]:
        """Without those that follow a "not", a "without" or an "except"."""
        position, patterns = 0, self._phrasebook.patterns
        for mention in mentions:
            span = in_text(mention.words, words)
            clause = re.split(rf"[,.;:!?]|{patterns['joint'].pattern}", text[position : span.start])
            articles = {word.start for word in words if word.is_article}
            start = span.start - len(clause[-1] or "")
            before = re.compile(r"\S+").finditer(text, start, span.start)
            near = [each[0] for each in before if each.start() not in articles][-NEGATES_WORDS:]
            excepted = [*patterns["excepting"].finditer(text, 0, span.start)][-1:]
            is_excepted = any(len(text[e.end() : span.start].split()) < 2 for e in excepted)
            is_excepted |= bool(patterns["unfit"].match(text[span.stop :].lstrip(" ,")))
            if not (is_excepted or patterns["negation"].search(" ".join(near))):
                yield mention
            position = span.stop


def _is_as_good(match: Match, best: Match) -> bool:
    """It is another reading of the same words."""
    if not best.distance:
        return match.words == best.words and (match.distance, match.misheard) == (0, best.misheard)
    if match.words == best.words:
        return match.distance <= best.distance + TOO_CLOSE_TO_CALL
    return _gap(match.misheard, best.misheard) < 0 < match.distance < best.distance


def _gap(one: range, other: range) -> int:
    """The words between them. It is negative if they overlap."""
    return max(one.start - other.stop, other.start - one.stop)


def in_text(span: range, words: Sequence[Word]) -> range:
    return range(words[span.start].start, words[span.stop - 1].end)


def distinct(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]
