"""Hides card numbers and callers' proofs in text that is about to be stored."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from tools.spoken import FORMATS, plain
from tools.spoken.codes import CUES
from tools.spoken.spelling import Piece, spellings
from tools.spoken.words import Sentence

MASK = "••••"
CARD_LENGTHS = range(13, 20)
# Within a longer string of digits, only the usual shapes: one in ten of anything passes Luhn.
USUAL_CARD = re.compile(r"3[47]\d{13}|(2[2-7]|[3-6]\d)\d{14}")
MOST_WORDS_BETWEEN_GROUPS = 2  # "4111, and then 1111, okay, 1111"
PROOF_FORMATS = ("postcode", "phone-digits", "email", "amount")
SHORTEST_SECRET = 3

Span = tuple[int, int]
_number_checks: list[Callable[[str], bool]] = []


def known_numbers(check: Callable[[str], bool]) -> Callable[[str], bool]:
    """Register a check for digits that only look like a card: an order or tracking number."""
    _number_checks.append(check)
    return check


def mask(text: str, language: str, secrets: Collection[str] = ()) -> str:
    """The text without card numbers or the secrets, however they were spoken or typed."""
    return _mask(text, language, _spellings_of(secrets, language))


def mask_json(value: Any, language: str, secrets: Collection[str] = ()) -> Any:
    """A copy of a JSON value with every string and number masked."""
    hidden = _spellings_of(secrets, language)

    def masked(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: masked(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [masked(inner) for inner in item]
        if isinstance(item, str | int | float) and not isinstance(item, bool):
            text = _mask(str(item), language, hidden)
            return item if text == str(item) else text
        return item

    return masked(value)


def pieces_of_a_card(turns: Sequence[str], language: str) -> set[str]:
    """The digits of each of the latest turns, if together they make a card number. No query."""
    pieces: list[str] = []
    for turn in reversed(turns):
        pieces.insert(0, re.sub(r"\D", "", plain(turn, language)))
        if len(pieces[0]) < SHORTEST_SECRET:
            break
        whole = "".join(pieces)
        if len(pieces) > 1 and USUAL_CARD.fullmatch(whole) and _passes_luhn(whole):
            return set(pieces)
    return set()


def _mask(text: str, language: str, secrets: set[str]) -> str:
    sentence = Sentence(text, language)
    stretches = list(spellings(sentence))
    spans = list(_cards(sentence, stretches))
    if secrets:
        spans += _secrets(sentence, stretches, secrets)
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:]


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def _spellings_of(secrets: Collection[str], language: str) -> set[str]:
    """A secret may itself be as the caller said it, so take each reading of it."""
    readings = set()
    for secret in secrets:
        sentence = Sentence(secret, language)
        readings |= {secret, "".join(word.text for word in sentence.words)}
        for name in ("email",) if "@" in secret else PROOF_FORMATS:
            readings |= {found.value for found in FORMATS[name](sentence)}
    return {bare for bare in map(_bare, readings) if len(bare) >= SHORTEST_SECRET}


def _secrets(sentence: Sentence, stretches: list[list[Piece]], secrets: set[str]) -> Iterator[Span]:
    for name in PROOF_FORMATS:
        for found in FORMATS[name](sentence):
            if _bare(found.value) in secrets:
                yield found.start, found.end
    # Also wherever their characters come in a row, whatever the caller said they were.
    words = [Piece(word.text.upper(), i, i, word.gap) for i, word in enumerate(sentence.words)]
    openings = {secret[:length] for secret in secrets for length in range(1, len(secret) + 1)}
    for pieces in [words, *stretches]:
        for first in range(len(pieces)):
            spelt = ""
            for last in range(first, len(pieces)):
                spelt += pieces[last].characters
                if spelt not in openings:
                    break
                if spelt in secrets:
                    yield _span(sentence, pieces[first], pieces[last])


def _cards(sentence: Sentence, stretches: list[list[Piece]]) -> Iterator[Span]:
    numbers = [pieces for stretch in stretches for pieces in _numbers(stretch)]
    for index, pieces in enumerate(numbers):
        digits = _digits(pieces)
        is_phone = digits.startswith("0") or (pieces[0].gap.endswith("+") and len(digits) < 16)
        if len(digits) in CARD_LENGTHS and not is_phone and _passes_luhn(digits):
            if not _is_known(digits):
                yield _span(sentence, pieces[0], pieces[-1])
        elif len(digits) < 15:
            yield from _card_in_parts(sentence, numbers[index : index + 8])
        else:
            yield from _cards_within(sentence, pieces)


def _numbers(stretch: list[Piece]) -> list[list[Piece]]:
    """Its strings of digits. The parts of a time of day, "18:30:07+01", do not make one."""
    numbers: list[list[Piece]] = [[]]
    for piece in stretch:
        is_digits = piece.characters.isdecimal()
        if not is_digits or piece.gap in (":", "+"):
            numbers.append([])
        if is_digits:
            numbers[-1].append(piece)
    return [pieces for pieces in numbers if pieces]


def _card_in_parts(sentence: Sentence, numbers: list[list[Piece]]) -> Iterator[Span]:
    """A card that starts with the first number, and has a word or two between its groups."""
    pieces = numbers[0]
    for more in numbers[1:]:
        between = {word.text for word in sentence.words[pieces[-1].last + 1 : more[0].first][:3]}
        if not 0 < len(between) <= MOST_WORDS_BETWEEN_GROUPS or between & CUES.keys():
            return
        pieces = pieces + more
        is_grouped = all(len(piece.characters) <= 6 for piece in pieces)  # Not two order numbers.
        if is_grouped and _is_usual_card(_digits(pieces)):
            yield _span(sentence, pieces[0], pieces[-1])


def _cards_within(sentence: Sentence, pieces: list[Piece]) -> Iterator[Span]:
    """A card with its expiry date or an order number in the same breath."""
    if len(_digits(pieces)) <= 17:  # Unless grouped as a card, it is a marketplace's order number.
        pieces = [piece for piece in pieces if len(piece.characters) >= 4]
    for index, first in enumerate(pieces):
        digits = ""
        for last in pieces[index : index + 16]:
            digits += last.characters
            if _is_usual_card(digits):
                yield _span(sentence, first, last)


def _digits(pieces: list[Piece]) -> str:
    return "".join(piece.characters for piece in pieces)


def _is_usual_card(digits: str) -> bool:
    return bool(USUAL_CARD.fullmatch(digits)) and _passes_luhn(digits) and not _is_known(digits)


def _span(sentence: Sentence, first: Piece, last: Piece) -> Span:
    return sentence.words[first.first].start, sentence.words[last.last].end


def _is_known(digits: str) -> bool:
    return any(check(digits) for check in _number_checks)


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
