"""Values that are easily misheard: saying what we took them for, and putting a part right."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from tools.language.sentences import sentences
from tools.spoken import plain
from tools.spoken.amendments import amended, amended_email, ends_as_named, is_repeated_in
from tools.spoken.codes import codes
from tools.spoken.emails import SIGNS
from tools.spoken.spelt_words import SAME_WORD
from tools.spoken.words import Sentence
from voiceapp.providers.builtin.dialogue.state import Request
from voiceapp.providers.builtin.understanding.parameters import Parameter
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook

ALIKE = 0.7
LONGEST_REPEATED = 12  # a longer number may be a card's


def with_what_was_heard(
    refusal: str, request: Request, parameters: Iterable[Parameter], phrasebook: Phrasebook
) -> str:
    """It repeats only what the caller gave, so it shows nothing of which value was wrong."""
    if not (heard := what_was_heard(refusal, request, parameters, phrasebook)):
        return refusal
    first, *rest = sentences(refusal) or [""]
    return " ".join([first, heard, *rest] if rest else [heard, first])


def what_was_heard(
    reply: str, request: Request, parameters: Iterable[Parameter], phrasebook: Phrasebook
) -> str:
    """A sentence with the values that the reply does not name, if there are any."""
    nouns: dict[str, str] = {}
    for parameter, value in _dictated(request, parameters, phrasebook):
        is_named = value.replace("-", "") in reply.replace("-", "")
        if not is_named and (len(value) <= LONGEST_REPEATED or "@" in value):
            nouns.setdefault(value, parameter.noun(phrasebook))
    values = phrasebook.listed(f"{noun} {value}" for value, noun in nouns.items())
    return phrasebook.say("heard", values=values) if nouns else ""


def with_part_amended(
    request: Request, parameters: Iterable[Parameter], text: str, phrasebook: Phrasebook
) -> Request | None:
    """If the correction fits two values, or two places in one, the request has a question."""
    given, language = list(_dictated(request, parameters, phrasebook)), phrasebook.language
    named = [each for each in given if phrasebook.speaks_of(text, each[0].format)]
    if len(named) == 1 and not codes(Sentence(text, language)):
        name = named[0][0].name
        if name in request.amendments:
            return request.having(request.arguments | {name: request.amendments[name]})
    olds, news = {each.name: value for each, value in given}, {}
    for each, old in named or given:
        amend = amended_email if each.format == "email" else amended
        if (new := amend(old, text, language)) not in ("", old):
            news[each.name] = new
    # A letter is seldom misheard for a digit, or missed.
    news = {name: new for name, new in news.items() if _shape(new) == _shape(olds[name])} or news
    news = {n: new for n, new in news.items() if ends_as_named(olds[n], text, language)} or news
    unclear = [each for each, old in named or given if is_repeated_in(old, text, language)]
    if unclear and not news:
        again = unclear[0]
        return replace(request, question=again.question(phrasebook), asked=(again.name,))
    if len(set(news.values())) > 1:
        nouns = [each.noun(phrasebook) for each, _ in given if each.name in news]
        question = phrasebook.say("which_value", values=phrasebook.listed(nouns, "or"))
        return replace(request, question=question, amendments=news)
    return request.having(request.arguments | news) if news else None


def with_value_repeated(
    request: Request, parameters: Iterable[Parameter], text: str, phrasebook: Phrasebook
) -> Request | None:
    """A character was lost or added, so the shape misleads: after 1042, 10442 is no postcode."""
    said = codes(Sentence(text, phrasebook.language))
    if len(said) != 1 or said[0].cue:
        return None
    likeness = {
        each.name: Levenshtein.normalized_similarity(value, said[0].value, score_cutoff=ALIKE)
        for each, value in _dictated(request, parameters, phrasebook)
        if each.format in ("order-number", "postcode")
    }
    name = max(likeness, key=likeness.__getitem__, default="")
    is_new = 0 < likeness.get(name, 0) < 1 and len(request.arguments[name]) != len(said[0].value)
    return request.having(request.arguments | {name: said[0].value}) if is_new else None


def value_meant(
    request: Request, parameters: Iterable[Parameter], text: str, phrasebook: Phrasebook
) -> str:
    """The one name or address that a correction which we could not make was meant for, or ""."""
    said = plain(text, phrasebook.language).split()
    has_sign = any(SIGNS.get(word) == "." for word in said)

    def is_meant(parameter: Parameter) -> bool:
        own = re.findall(r"\w{4,}", str(request.arguments[parameter.name]).lower())
        is_like = any(fuzz.ratio(word, each) >= SAME_WORD for word in said for each in own)
        is_signed = has_sign and parameter.format == "email"
        return is_like or is_signed or parameter.words in said

    told = (p for p in parameters if p.is_name or p.is_address or p.format == "email")
    names = [each.name for each in told if not each.is_secret and is_meant(each)]
    return names[0] if len(names) == 1 else ""


def _dictated(
    request: Request, parameters: Iterable[Parameter], phrasebook: Phrasebook
) -> Iterator[tuple[Parameter, str]]:
    """Never a secret of an unknown kind, such as a PIN."""
    for each in parameters:
        value = request.arguments.get(each.name)
        is_known = each.format in phrasebook.formats or (each.is_code and not each.is_secret)
        if is_known and value and isinstance(value, str):
            yield each, value


def _shape(code: str) -> list[bool]:
    return [character.isdecimal() for character in code]
