"""Picking a tool's arguments out of a turn. Every value is one that the caller gave."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator
from rapidfuzz import fuzz
from rapidfuzz.distance import Hamming

from tools.definitions.spec import ToolSpec
from tools.registry import Json
from tools.spoken import FORMATS, Found, answer, find, plain
from tools.spoken.codes import CUES, Cue
from tools.spoken.identifiers import card_numbers
from tools.spoken.spelt_words import address_as_written, as_written
from tools.spoken.words import ONES, Sentence
from voiceapp.providers.builtin.understanding.choices import Choices
from voiceapp.providers.builtin.understanding.corrections import settled
from voiceapp.providers.builtin.understanding.parameters import TEXT, Parameter, parameters_of
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook
from voiceapp.providers.builtin.understanding.subjects import WORD, Subjects

WRITTEN_AMOUNT = re.compile(r"\d+[.,]\d\d")
WRITTEN_CODE = re.compile(r"\b(?=[\w-]*\d)[^\W_]+(?:-[^\W_]+)*\b")
SPELT = re.compile(r"\d+( \d+){2,}")  # digit by digit
LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxLength", "pattern")
STRICTEST_FIRST = {"email": 1, "date": 2, "phone": 3, "phone-digits": 4, "postcode": 5}


class Candidate(NamedTuple):
    value: Any  # None only keeps the words from other parameters
    span: range = range(0)  # of the text, which no other parameter may then use
    is_sure: bool = False  # it is written as only this parameter's values are


Finder = Callable[[str, str], list[Found]]  # of a format, in a text


def finder(language: str) -> Finder:
    """For one call's tools to share: a turn is searched for each request that it may answer."""
    return lru_cache(maxsize=64)(partial(find, language=language))


class SlotFiller:
    def __init__(self, tool: ToolSpec, phrasebook: Phrasebook, find: Finder) -> None:
        self.parameters = parameters_of(tool)
        self._subjects = Subjects(tool, phrasebook)
        self._choices = Choices(tool, phrasebook)
        self._phrasebook = phrasebook
        self._language = phrasebook.language
        self._find = find

    def values(self, text: str, have: Json, asked: Sequence[str] = ()) -> list[Json]:
        """The arguments that a text gives: one set, or one for each order or product in it."""
        chosen = self._choices.chosen(text, have, asked)
        # The 12 of "12 ounce" is no count.
        named = {
            place
            for each in chosen.values()
            for span in each.spans
            if " " in plain(text[span.start : span.stop], self._language)
            for place in span
        }
        claims = [
            (parameter, candidate)
            for parameter in self.parameters.values()
            if not parameter.choices
            for candidate in self._candidates(parameter, text, have, parameter.name in asked)
            if candidate.value is None or _allows(parameter, candidate.value)
            if not (candidate.span and parameter.format in FORMATS and named >= set(candidate.span))
            if not self._is_misheard_proof(parameter, candidate, text, have, asked)
        ]
        claims.sort(key=lambda claim: _precedence(claim[0], claim[1], have, asked))
        values = {n: v for n, (v, _spans) in chosen.items() if n in asked or v != have.get(n)}
        further: list[Json] = []
        taken: set[int] = set()
        for parameter, (value, span, _is_sure) in claims:
            name = parameter.name
            # Four bare digits may be either proof, and only the tool can tell which.
            is_shared = parameter.is_secret and any(
                self.parameters[other].is_secret and value == values[other] for other in values
            )
            if not (is_shared or taken.isdisjoint(span)):
                continue
            # A number in one word, as in "a thousand pieces", is no proof and no second order.
            is_one_word = text[span.start : span.stop].isalpha() and name not in asked
            if is_one_word and (parameter.is_secret or (parameter.is_code and name in values)):
                continue
            if name not in values:
                if value is not None and (name in asked or value != have.get(name)):
                    values[name] = value
            elif _is_another(parameter, value, values[name]):
                further.append({name: value})
            else:
                continue
            taken.update(span)
        return [values, *(values | each for each in further)]

    def _is_misheard_proof(
        self, parameter: Parameter, found: Candidate, text: str, have: Json, asked: Sequence[str]
    ) -> bool:
        """When only a proof is asked for, a new code must be named, or be like the one we have."""
        before = have.get(parameter.name)
        wants_proof = bool(asked) and all(self.parameters[name].is_secret for name in asked)
        if not (parameter.is_code and before and wants_proof):
            return False
        is_alike = _likeness(found.value, before) or _letters(found.value) == _letters(before) != ""
        nouns = [word for word in parameter.noun(self._phrasebook).split() if len(word) > 2]
        return not is_alike and not any(self._mentions(text, word) for word in nouns)

    def _candidates(
        self, parameter: Parameter, text: str, have: Json, asked: bool
    ) -> Iterator[Candidate]:
        if parameter.type == "boolean":
            yield from self._boolean(parameter, text, asked)
        elif parameter.format == "integer" and parameter.is_called_a_code:
            codes = self._codes(parameter, text, asked)
            yield from (c._replace(value=int(c.value)) for c in codes if c.value.isdecimal())
            yield from self._formatted(parameter, text, asked)
        elif parameter.format in FORMATS:
            yield from self._formatted(parameter, text, asked)
        elif parameter.is_code and (found := list(self._codes(parameter, text, asked))):
            yield from found
        elif parameter.is_name:
            yield from self._name(parameter, text, asked)
        elif spans := self._subject(parameter, text, have, asked):
            named = [Candidate(text[span.start : span.stop], span, is_sure=True) for span in spans]
            whole = Candidate([each.value for each in named], range(spans[0].start, spans[-1].stop))
            yield from [whole] if parameter.type == "array" else named
        elif asked:
            yield from self._answer(parameter, text)
        elif parameter.is_address:
            yield from self._address(text)

    def _formatted(self, parameter: Parameter, text: str, asked: bool) -> Iterator[Candidate]:
        numeric = parameter.format in ("integer", "amount")
        rivals = sum(each.type in ("integer", "number") for each in self.parameters.values()) > 1
        found = list(self._find(parameter.format, text))
        if sum(each.format == "date" for each in self.parameters.values()) > 1:
            found.sort(key=lambda each: each.start if parameter.format == "date" else 0)
        for value, start, end in found:
            is_sure = parameter.format == "amount" and bool(
                WRITTEN_AMOUNT.fullmatch(text, start, end)
            )
            if numeric and not asked:
                beside = " ".join(text[:start].split()[-2:] + text[end:].split()[:1])
                is_article = text[start:end].lower() in ONES
                must_be_named = rivals or is_article or parameter.is_secret
                if must_be_named and not self._mentions(beside, parameter.words):
                    continue
            if parameter.type in ("integer", "number") and re.fullmatch(r"[\d.]+", value):
                number = float(value)
                typed = int(number) if number.is_integer() else number
                yield Candidate(typed, range(start, end), is_sure)
            else:
                yield Candidate(value, range(start, end), is_sure)

    def _codes(self, parameter: Parameter, text: str, asked: bool) -> Iterator[Candidate]:
        """As written, since only the tool knows whether the hyphen in "AB-12" matters."""
        found = self._find("order-number", text)
        if any(CUES.get(word) is Cue.OTHER for word in WORD.findall(parameter.about.lower())):
            found = [*card_numbers(Sentence(text, self._language), asked), *found]
        for value, start, end in found:
            written = WRITTEN_CODE.fullmatch(text[start:end])
            yield Candidate(written[0] if written else value, range(start, end))
        for match in WRITTEN_CODE.finditer(text):
            if match[0][0].isalpha():
                yield Candidate(match[0], range(*match.span()))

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
        elif not parameter.format and SPELT.fullmatch(digits := plain(bare, self._language)):
            is_written = not any(map(str.isalpha, bare))
            yield Candidate(bare if is_written else digits.replace(" ", ""), range(len(text)))
        elif parameter.is_address:
            address = address_as_written(settled(bare, self._phrasebook), self._language)
            yield Candidate(address, range(len(text)))
        else:
            yield Candidate(bare, range(len(text)))

    def _name(self, parameter: Parameter, text: str, asked: bool) -> Iterator[Candidate]:
        """The words before it are left out first, or "N-I-A-M-H" might be taken to spell "name"."""
        patterns = self._phrasebook.patterns
        if said := patterns["my_name"].search(text):
            start = said.start("name")
            written = text[:start] + as_written(text[start:], self._language)
            yield Candidate((patterns["my_name"].search(written) or said)["name"])
        elif asked:
            name = self._phrasebook.bare(patterns["i_am"].sub("", text))
            yield from self._answer(parameter, as_written(name, self._language))

    def _address(self, text: str) -> Iterator[Candidate]:
        """One with no postcode must still be asked for, but its house number is no order's."""
        if street := self._phrasebook.patterns["street"].search(text):
            said = self._phrasebook.bare(text[street.start() :])
            address = address_as_written(settled(said, self._phrasebook), self._language)
            is_whole = find("postcode", address[len(street[0]) :], self._language)
            yield Candidate(address if is_whole else None, range(street.start(), len(text)))

    def _subject(self, parameter: Parameter, text: str, have: Json, asked: bool) -> list[range]:
        """Where a text names a plain value, such as a product or a town."""
        if not parameter.is_product and not (parameter.identifies and parameter.required):
            return []
        taken = self._taken(text)
        if asked and parameter.is_product:
            return self._subjects.products(text, taken) or self._subjects.listed(text, taken)
        if asked:  # all of the answer, unless it also gives another value: "Oslo, tomorrow"
            spans = self._subjects.listed(text, taken) if taken else []
            starts = [span.start for span in spans]
            return spans if starts == [text.find(self._phrasebook.bare(text))] else []
        if parameter.name in have:
            return []
        if parameter.is_product and (spans := self._subjects.products(text, taken)):
            return spans
        free = [each for each in self.parameters.values() if each.is_free_text and each.required]
        return self._subjects.as_in_examples(text, taken) if free == [parameter] else []

    def _taken(self, text: str) -> set[int]:
        """The places in a text that hold a count, a choice, a date or the like."""
        spans = [
            span for each in self._choices.chosen(text, {}, ()).values() for span in each.spans
        ]
        for each in self.parameters.values():
            if each.format in FORMATS:
                for _value, start, end in self._find(each.format, text):
                    # A count comes before its product. The 15 of "iPhone 15" is part of the name.
                    if each.type != "integer" or self._subjects.begins_phrase(text, start):
                        spans.append(range(start, end))
            if each.type == "boolean":
                matches = re.finditer(rf"\b{re.escape(each.words)}\b", text, re.IGNORECASE)
                spans += [range(*match.span()) for match in matches]
        return {place for span in spans for place in span}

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
        not candidate.is_sure,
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


def _letters(value: Any) -> str:
    return "".join(filter(str.isalpha, str(value))).upper()


def _is_another(parameter: Parameter, value: Any, first: Any) -> bool:
    """Whether a second value for a parameter asks for the tool a second time."""
    if value in (None, first):
        return False
    return _is_sibling(value, first) if parameter.is_code else parameter.is_free_text


def _is_sibling(number: str, first: str) -> bool:
    """A second order, and not the postcode or phone digits that follow the first."""
    has_prefix = number[0].isalpha() and not number.isalpha()
    return has_prefix or _likeness(number, first) > 0
