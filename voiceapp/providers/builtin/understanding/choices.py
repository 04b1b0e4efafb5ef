"""Which of a tool's `enum` choices a turn names. Each word counts for one parameter at most."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tools.definitions.spec import ToolSpec
from tools.language import embedding, packs
from tools.registry import Json
from tools.spoken.names import Word
from voiceapp.providers.builtin.understanding.mentions import Mention, Mentions, distinct, in_text
from voiceapp.providers.builtin.understanding.parameters import Doubt, Parameter, parameters_of
from voiceapp.providers.builtin.understanding.phrasebook import (
    Phrasebook,
    name_in_words,
    whole_words,
)

# A choice may be named by a synonym, or in another language, if no other choice comes near it.
SYNONYM_CLOSENESS = 0.5
SYNONYM_LEAD = 0.12


class Chosen(NamedTuple):
    value: Any
    spans: list[range]  # of the text


class Choices:
    def __init__(self, tool: ToolSpec, phrasebook: Phrasebook) -> None:
        self._phrasebook = phrasebook
        self._parameters = {p.name: p for p in parameters_of(tool).values() if p.choices}
        self._mentions = Mentions(tool, phrasebook)
        self._correction = whole_words(packs.read(phrasebook.language, "values.names.correction"))

    def chosen(self, text: str, have: Json, asked: Sequence[str]) -> dict[str, Chosen]:
        if not self._parameters:
            return {}
        words, mentions = self._mentions.find(text, have, asked)
        is_listing = any(each.is_sure for each in mentions)
        chosen = {}
        for name, own in self._by_parameter(words, mentions, have, asked).items():
            parameter = self._parameters[name]
            value = self._value(parameter, own, text, words, have.get(name))
            is_relevant = name in asked or is_listing or (parameter.required and name not in have)
            if is_relevant or not isinstance(value, Doubt):
                chosen[name] = Chosen(value, [in_text(each.words, words) for each in own])
        for name in self._parameters.keys() & asked if not mentions else ():
            for value in self._described(self._parameters[name], text, have.get(name)):
                chosen[name] = Chosen(value, [])
        return chosen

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
            values = distinct([each.options[parameter.name][0] for each in own])
            return values if len(settled) == len(own) else Doubt((values,))
        own = sure or own
        if len(own) > 1:
            last, earlier = (in_text(each.words, words) for each in (own[-1], own[-2]))
            if self._correction.search(text, earlier.stop, last.start):
                own = own[-1:]
        values = distinct([value for each in own for value in each.options[parameter.name]])
        # "A coffee, a latte please": one of them only says what the tool is for.
        values = [
            each for each in values if str(each).lower() not in self._mentions.subject
        ] or values
        values = [each for each in values if each in parameter.offered(before)] or values
        return values[0] if sure and len(values) == 1 else Doubt(tuple(values))

    def _described(self, parameter: Parameter, text: str, before: Any) -> Iterator[Any]:
        """An answer that names no choice may give its place, or a synonym."""
        book, choices = self._phrasebook, parameter.offered(before)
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
