"""Keeping card details from tools, and so from staff's inbox, the queue and the shop's servers."""

import re
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from tools.definitions.spec import ToolSpec, question_in
from tools.language import packs
from tools.masking.cards import Span, is_known
from tools.masking.gate import LONGEST_POSTCODE, Gate, Source
from tools.masking.passage import Passage
from tools.registry import Json, ToolError
from tools.spoken import plain

# Narrower than what is masked in the record, as a wrong guess here stops a tool from working.
ISSUED = re.compile(
    r"3[068]\d{12}|3[47]\d{13}|(2[2-7]|35|5[0-8])\d{14}|(4\d|6[02457])\d{14}(\d{3})?"
)
IDENTIFIER = re.compile(r"(?=.*[A-Za-z])(?=.*\d)[\w-]+")
LONG_NUMBERS = re.compile(rf"\b{packs.pattern('masking.parameters.long_numbers')}")
LONGEST_EXPIRY = 6  # in digits
STORE_WORDS = ("message", "adds_words")  # roles of tools that take no proof
VAGUE = re.compile(rf"\b{packs.pattern('masking.parameters.vague')}\b")


def without_cards(gate: Gate, spec: ToolSpec, arguments: Json, language: str) -> Json:
    """Card details among other words are masked. A card in place of a value raises `ToolError`."""

    def screened(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: screened(name, inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [screened(name, inner) for inner in value]
        if type(value) not in (str, int) or IDENTIFIER.fullmatch(text := str(value)):
            return value
        passage = gate.read(text, language, Source.PERSON, final=False)
        schema = spec.parameters.get("properties", {}).get(name, {})
        is_stored = spec.role in STORE_WORDS and schema.get("format") == "utterance"
        also = _short_secrets(passage) if is_stored else []
        if (masked := gate.without_cards(passage, also)) == passage.text:
            return value
        if (
            schema.get("format") == "utterance"
            or not (digits := _digits(text, language)).isdecimal()
        ):
            return masked
        cards = [_digits(passage.text[start:end], language) for start, end in passage.cards]
        if schema.get("format") != "phone":
            cards = [each for each in cards if ISSUED.fullmatch(each)]
        is_a_code = digits in gate.security_codes
        if (is_a_code or digits in gate.proved_parts) and not is_known(digits):
            cards.append(digits)
        if not cards and schema.get("format") == "text" and len(digits) <= LONGEST_EXPIRY:
            return masked
        if all(_takes(spec, name, card, language) for card in cards):
            return value
        with translation.override(language):
            if is_a_code:
                message = _("That looks like a card's security code, which I can't take.")
            else:
                message = _("That looks like a payment card's number, which I can't take.")
        question = question_in(schema, language)
        raise ToolError(f"{message} {question}".strip(), code="card_number", ask=[name])

    return {name: screened(name, value) for name, value in arguments.items()}


def _short_secrets(passage: Passage) -> list[Span]:
    """Those that only the call shows to be secret. A whole phone number is a way to reply."""
    short = (value for value in passage.values if len(value.characters) <= LONGEST_POSTCODE)
    return [value.span for value in short if value.span in passage.repeats]


def _digits(text: str, language: str) -> str:
    return plain(text, language).replace(" ", "")


def _takes(spec: ToolSpec, name: str, number: str, language: str) -> bool:
    """Whether a parameter is meant for it: a loyalty card's can have just the same shape."""
    schema = spec.parameters.get("properties", {}).get(name, {})
    about = plain(f"{name} {schema.get('description', '')}", language)
    if schema.get("format") == "phone":
        return False
    if "pattern" in schema or str(len(number)) in about.split():
        return True
    if VAGUE.search(about) and schema.get("format") != "order-number":
        about += " " + plain(f"{spec.name} {spec.description}", language)
    return bool(LONG_NUMBERS.search(about))
