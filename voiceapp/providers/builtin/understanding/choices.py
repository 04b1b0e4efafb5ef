"""Which of a tool's `enum` choices a turn names. Each word counts for one parameter at most."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
    whole_words,
)

# A choice may be named by a synonym, or in another language, if no other choice comes near it.
SYNONYM_CLOSENESS = 0.5
SYNONYM_LEAD = 0.12
TOO_CLOSE_TO_CALL = 0.1  # between the distances of two names from the same words
NEGATES_WORDS = NEIGHBOURS_WORDS = 2


@dataclass(frozen=True)
class Doubt:
    """It stands for an argument until the caller has said which of these they meant, if any."""

    values: tuple[Any, ...]


class Chosen(NamedTuple):
    value: Any
    spans: list[range]  # of the text


class Mention(NamedTuple):
    words: range
    options: dict[str, list[Any]]  # by parameter, the choices that the words fit
    is_sure: bool


class Choices:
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
        self._subject = set(name_in_words(f"{tool.name} {tool.description}").strip(".").split())
        self._correction = whole_words(packs.read(language, "values.names.correction"))
        self._read = lru_cache(maxsize=8)(self._matches)

    def chosen(self, text: str, have: Json, asked: Sequence[str]) -> dict[str, Chosen]:
        if not self._parameters:
            return {}
        words, matches = self._read(text)
        mentions = self._whole(matches, words, asked)
        for name in (name for name in self._parameters if name not in self._strict):
            mentions = self._with_part_of_a_name(name, words, mentions, have, name in asked)
        mentions = list(self._affirmed(text, words, sorted(mentions, key=lambda m: m.words.start)))
        is_listing = any(each.is_sure for each in mentions)
        chosen = {}
        for name, own in self._by_parameter(words, mentions, have, asked).items():
            parameter = self._parameters[name]
            value = self._value(parameter, own, text, words, have.get(name))
            is_relevant = name in asked or is_listing or (parameter.required and name not in have)
            if is_relevant or not isinstance(value, Doubt):
                chosen[name] = Chosen(value, [_in_text(each.words, words) for each in own])
        for name in self._parameters.keys() & asked if not mentions else ():
            for value in self._described(self._parameters[name], text, have.get(name)):
                chosen[name] = Chosen(value, [])
        return chosen

    def evidence(self, text: str) -> float:
        """From 0 to 1: how much of a turn is this tool's choices. One alone counts for half."""
        if self._parameters.keys() <= self._strict:
            return 0
        words, matches = self._read(text)
        sure = [each for each in self._whole(matches, words, ()) if each.is_sure]
        named = {place for each in sure for place in each.words if not words[place].is_common}
        share = len(named) / max(sum(not word.is_common for word in words), 1)
        return share if sure[1:] else share / 2

    # What the words may name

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
                        options[name] = _distinct([*options.get(name, ()), choice])
            if options:
                mentions.append(Mention(best.words, options, best.is_sure))
                taken.update(best.words)
        return mentions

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

    def _part(
        self, parameter: Parameter, words: dict[int, Word], before: Any, is_asked: bool
    ) -> Mention | None:
        """The choices that have the most of these words."""
        offered = _offered(parameter, before)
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
        if all(word.text in self._subject for word in heard) and not is_asked:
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
        """Without those that follow a "not" or a "without" in their clause."""
        position, patterns = 0, self._phrasebook.patterns
        for mention in mentions:
            span = _in_text(mention.words, words)
            clause = re.split(rf"[,.;:!?]|{patterns['joint'].pattern}", text[position : span.start])
            articles = {word.start for word in words if word.is_article}
            start = span.start - len(clause[-1] or "")
            before = re.compile(r"\S+").finditer(text, start, span.start)
            near = [each[0] for each in before if each.start() not in articles][-NEGATES_WORDS:]
            if not patterns["negation"].search(" ".join(near)):
                yield mention
            position = span.stop

    # Which parameter they are for

    def _by_parameter(
        self, words: list[Word], mentions: list[Mention], have: Json, asked: Sequence[str]
    ) -> dict[str, list[Mention]]:
        """A choice that two parameters share is for the one named beside it, asked for or empty."""
        own: dict[str, list[Mention]] = {}

        def claim(name: str, mention: Mention) -> tuple[bool, ...]:
            rivals = (self._parameters[other].words for other in mention.options if other != name)
            cues = set(self._parameters[name].words.split()) - set(" ".join(rivals).split())
            start, stop = mention.words.start, mention.words.stop
            before, after = (
                any(word.text in cues for word in near)
                for near in (words[max(start - 1, 0) : start], words[stop : stop + 1])
            )
            return name not in own, before, after, name in asked, name not in have

        for mention in sorted(mentions, key=lambda each: len(each.options)):
            claims = {name: claim(name, mention) for name in mention.options}
            first, *tied = [name for name in claims if claims[name] == max(claims.values())]
            own.setdefault(first, []).append(mention._replace(is_sure=mention.is_sure and not tied))
        return own

    def _value(
        self, parameter: Parameter, own: list[Mention], text: str, words: list[Word], before: Any
    ) -> Any:
        own = sorted(own, key=lambda each: each.words.start)
        sure = [each for each in own if each.is_sure]
        if parameter.type == "array":
            settled = [
                e.options[parameter.name] for e in sure if len(e.options[parameter.name]) == 1
            ]
            values = _distinct([each.options[parameter.name][0] for each in own])
            return values if len(settled) == len(own) else Doubt((values,))
        own = sure or own
        if len(own) > 1:
            last, earlier = (_in_text(each.words, words) for each in (own[-1], own[-2]))
            if self._correction.search(text, earlier.stop, last.start):
                own = own[-1:]
        values = _distinct([value for each in own for value in each.options[parameter.name]])
        # "A coffee, a latte please": one of them only says what the tool is for.
        values = [each for each in values if str(each).lower() not in self._subject] or values
        values = [each for each in values if each in _offered(parameter, before)] or values
        return values[0] if sure and len(values) == 1 else Doubt(tuple(values))

    def _described(self, parameter: Parameter, text: str, before: Any) -> Iterator[Any]:
        """An answer that names no choice may give its place, or a synonym."""
        book, choices = self._phrasebook, _offered(parameter, before)
        index = book.place(text, len(choices))
        if index is None and len(choices) > 1 and not parameter.is_secret:
            names = [name_in_words(str(choice)) for choice in choices]
            said, *vectors = embedding.embed([book.bare(text), *names], book.language)
            (best, nearest), (second, _), *_ = sorted(
                ((float(said @ vector), at) for at, vector in enumerate(vectors)), reverse=True
            )
            is_clear = best >= SYNONYM_CLOSENESS and best - second >= SYNONYM_LEAD
            index = nearest if is_clear and not book.has("negation", text) else None
        if index is not None:
            yield [choices[index]] if parameter.type == "array" else choices[index]


def _offered(parameter: Parameter, before: Any) -> list[Any]:
    """The choices that the caller was asked to pick from."""
    is_narrowed = isinstance(before, Doubt) and len(before.values) > 1
    return list(before.values) if is_narrowed else parameter.choices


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


def _in_text(span: range, words: Sequence[Word]) -> range:
    return range(words[span.start].start, words[span.stop - 1].end)


def _distinct(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]
