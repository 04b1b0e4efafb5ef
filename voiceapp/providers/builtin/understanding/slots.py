"""Picking a tool's arguments out of a turn. Every value is one that the caller gave."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator
from rapidfuzz import fuzz
from rapidfuzz.distance import Hamming

from tools.definitions.spec import ToolSpec
from tools.language import embedding
from tools.registry import Json
from tools.spoken import FORMATS, answer, find, plain
from tools.spoken.words import ONES
from voiceapp.providers.builtin.understanding.parameters import TEXT, Parameter, parameters_of
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook, name_in_words

WORD = re.compile(r"\w+(?:-\w+)*")
WRITTEN_CODE = re.compile(r"\b(?=[\w-]*\d)[^\W_]+(?:-[^\W_]+)*\b")
LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxLength", "pattern")
STRICTEST_FIRST = {"email": 1, "date": 2, "phone": 3, "phone-digits": 4, "postcode": 5}
# A choice may be named by a synonym, or in another language, if no other choice comes near it.
SYNONYM_CLOSENESS = 0.5
SYNONYM_LEAD = 0.12


class Candidate(NamedTuple):
    value: Any  # None only keeps the words from other parameters
    span: range = range(0)  # of the text, which no other parameter may then use


class SlotFiller:
    def __init__(self, tool: ToolSpec, phrasebook: Phrasebook) -> None:
        self.parameters = parameters_of(tool)
        self._examples = tool.examples.get(phrasebook.language, [])
        self._phrasebook = phrasebook
        self._language = phrasebook.language

    def values(self, text: str, have: Json, asked: Sequence[str] = ()) -> list[Json]:
        """The arguments that a text gives: one set, or one for each order that it names."""
        claims = [
            (parameter, candidate)
            for parameter in self.parameters.values()
            for candidate in self._candidates(parameter, text, have, parameter.name in asked)
            if candidate.value is None or _allows(parameter, candidate.value)
        ]
        claims.sort(key=lambda claim: _precedence(claim[0], claim[1], have, asked))
        values: Json = {}
        further: list[Json] = []
        taken: set[int] = set()
        for parameter, (value, span) in claims:
            name = parameter.name
            # Four bare digits may be either proof, and only the tool can tell which.
            is_shared = parameter.is_secret and any(
                self.parameters[other].is_secret and value == values[other] for other in values
            )
            if not (is_shared or taken.isdisjoint(span)):
                continue
            if name not in values:
                if value is not None and (name in asked or value != have.get(name)):
                    values[name] = value
            elif parameter.format == "order-number" and _is_sibling(value, values[name]):
                further.append({name: value})
            else:
                continue
            taken.update(span)
        return [values, *(values | each for each in further)]

    def _candidates(
        self, parameter: Parameter, text: str, have: Json, asked: bool
    ) -> Iterator[Candidate]:
        if parameter.choices:
            yield from self._choice(parameter, text, asked)
        elif parameter.type == "boolean":
            yield from self._boolean(parameter, text, asked)
        elif parameter.format in FORMATS:
            yield from self._formatted(parameter, text, asked)
        elif parameter.is_code and (codes := list(self._codes(text))):
            yield from codes
        elif asked:
            yield from self._answer(parameter, text)
        elif parameter.is_address:
            yield from self._address(text)
        elif parameter.identifies and parameter.required and parameter.name not in have:
            yield from self._as_in_examples(text)

    def _formatted(self, parameter: Parameter, text: str, asked: bool) -> Iterator[Candidate]:
        numeric = parameter.format in ("integer", "amount")
        rivals = sum(each.type in ("integer", "number") for each in self.parameters.values()) > 1
        for value, start, end in find(parameter.format, text, self._language):
            if numeric and not asked:
                beside = " ".join(text[:start].split()[-2:] + text[end:].split()[:1])
                is_article = text[start:end].lower() in ONES
                must_be_named = rivals or is_article or parameter.is_secret
                if must_be_named and not self._mentions(beside, parameter.words):
                    continue
            if parameter.type in ("integer", "number") and re.fullmatch(r"[\d.]+", value):
                number = float(value)
                yield Candidate(int(number) if number.is_integer() else number, range(start, end))
            else:
                yield Candidate(value, range(start, end))

    def _codes(self, text: str) -> Iterator[Candidate]:
        """As written, since only the tool knows whether the hyphen in "AB-12" matters."""
        for value, start, end in find("order-number", text, self._language):
            written = WRITTEN_CODE.fullmatch(text[start:end])
            yield Candidate(written[0] if written else value, range(start, end))
        for match in WRITTEN_CODE.finditer(text):
            if match[0][0].isalpha():
                yield Candidate(match[0], range(*match.span()))

    def _choice(self, parameter: Parameter, text: str, asked: bool) -> Iterator[Candidate]:
        choices = parameter.choices
        names = [name_in_words(str(choice)) for choice in choices]
        named = [name for name in names if self._mentions(text, name)]
        # "Extra large" also mentions "large".
        named = [a for a in named if not any(a != b and self._mentions(b, a) for b in named)]
        if len(named) == 1 and (asked or len(named[0]) > 1):
            yield Candidate(choices[names.index(named[0])])
        elif named or not asked:
            return
        elif (place := self._phrasebook.place(text, len(choices))) is not None:
            yield Candidate(choices[place])
        elif len(choices) > 1:
            said, *vectors = embedding.embed([self._phrasebook.bare(text), *names], self._language)
            (best, index), (second, _), *_ = sorted(
                ((float(said @ vector), index) for index, vector in enumerate(vectors)),
                reverse=True,
            )
            negated = self._phrasebook.patterns["negation"].search(text)
            if best >= SYNONYM_CLOSENESS and best - second >= SYNONYM_LEAD and not negated:
                yield Candidate(choices[index])

    def _boolean(self, parameter: Parameter, text: str, asked: bool) -> Iterator[Candidate]:
        if asked and (said := answer(text, self._language)) is not None:
            yield Candidate(said)
        elif self._mentions(text, parameter.words.removeprefix("is "), even_negated=True):
            yield Candidate(self._mentions(text, parameter.words.removeprefix("is ")))

    def _answer(self, parameter: Parameter, text: str) -> Iterator[Candidate]:
        if not (bare := self._phrasebook.bare(text)):
            return
        if parameter.type == "array":
            items = re.split(f",|{self._phrasebook.patterns['joint'].pattern}", bare)
            yield Candidate([item.strip() for item in items if item.strip()], range(len(text)))
        else:
            yield Candidate(bare, range(len(text)))

    def _address(self, text: str) -> Iterator[Candidate]:
        """One with no postcode must still be asked for, but its house number is no order's."""
        if street := self._phrasebook.patterns["street"].search(text):
            address = self._phrasebook.bare(text[street.start() :])
            is_whole = find("postcode", address[len(street[0]) :], self._language)
            yield Candidate(address if is_whole else None, range(street.start(), len(text)))

    def _as_in_examples(self, text: str) -> Iterator[Candidate]:
        """Given "the weather in Oslo" and "is it raining in Rome", a value is what follows "in"."""
        examples = [WORD.findall(example.lower()) for example in self._examples]
        uses = Counter(word for example in examples for word in set(example))
        is_function_word = self._phrasebook.patterns["function_word"].fullmatch

        def varies(word: str) -> bool:
            return uses[word.lower()] < 2 and not is_function_word(word)

        leads = Counter(
            before
            for example in examples
            for before, word in pairwise(example)
            if is_function_word(before) and varies(word)
        )
        words = list(WORD.finditer(text))
        spans = []
        for index, lead in enumerate(words):
            value = list(takewhile(lambda word: varies(word[0]), words[index + 1 :]))
            if value and leads[lead[0].lower()] > 1:
                spans.append(range(value[0].start(), value[-1].end()))
        free = [each for each in self.parameters.values() if each.is_free_text and each.required]
        if len(spans) == len(free) == 1:
            yield Candidate(text[spans[0].start : spans[0].stop], spans[0])

    def _mentions(self, text: str, name: str, *, even_negated: bool = False) -> bool:
        words, wanted = plain(text, self._language).split(), plain(name, self._language)
        size = len(wanted.split())
        for start in range(len(words)):
            said, before = " ".join(words[start : start + size]), words[max(start - 2, 0) : start]
            negated = self._phrasebook.patterns["negation"].search(" ".join(before))
            alike = said == wanted or (said.isalpha() and fuzz.ratio(said, wanted) >= 85)
            if alike and (even_negated or not negated):
                return True
        return False


def _allows(parameter: Parameter, value: Any) -> bool:
    limits = {name: parameter.schema[name] for name in LIMITS if name in parameter.schema}
    return Draft202012Validator(limits).is_valid(value)


def _precedence(
    parameter: Parameter, candidate: Candidate, have: Json, asked: Sequence[str]
) -> tuple[float, ...]:
    """Who gets words that fit several parameters, as four digits do. The lowest wins."""
    is_asked = parameter.name in asked
    before = have.get(parameter.name, "")
    likeness = _likeness(candidate.value, before)
    length, length_before = len(_digits(candidate.value)), len(_digits(before))
    if parameter.is_code:
        is_too_long = before and length > max(length_before, 4)  # so it is a postcode or a phone
        shape = 9 if is_too_long or (before and not _end_alike(candidate.value, before)) else 0
    else:
        shape = (
            -1 if before and length == length_before else STRICTEST_FIRST.get(parameter.format, 8)
        )
    return (
        # An address or a reason may hold any number.
        not (parameter.is_free_text and (is_asked or parameter.format == TEXT)),
        # What we had, said again or put right.
        -likeness if is_asked or likeness == 1 or not asked else 0,
        not is_asked,
        shape,
    )


def _likeness(one: Any, other: Any) -> float:
    """From 0 to 1. A misheard number is like the right one, and a shop's numbers are alike."""
    first, second = _digits(one), _digits(other)
    if not first or len(first) != len(second) or not _end_alike(one, other):
        return 0
    return Hamming.normalized_similarity(first, second, score_cutoff=0.5)


def _end_alike(one: Any, other: Any) -> bool:
    """Both in a digit or both in a letter, unlike order 1048 and the postcode 1012 AB."""
    return str(one)[-1:].isdigit() == str(other)[-1:].isdigit()


def _digits(value: Any) -> str:
    return re.sub(r"\D", "", str(value))


def _is_sibling(number: str, first: str) -> bool:
    """A second order, and not the postcode or phone digits that follow the first."""
    has_prefix = number[0].isalpha() and not number.isalpha()
    return has_prefix or _likeness(number, first) > 0
