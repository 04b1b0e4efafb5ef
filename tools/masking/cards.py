"""Card numbers: which digits make one, and which only look like one."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, combinations

from django.db import Error as DatabaseError

from tools.spoken.codes import CUES
from tools.spoken.spelling import Piece
from tools.spoken.words import Sentence

MASK = "••••"
CARD_LENGTHS = range(13, 20)
# Within a longer string of digits, only the usual shapes: one in ten of anything passes Luhn.
USUAL_CARD = re.compile(r"3[47]\d{13}|(2[2-7]|[3-6]\d)\d{14}")
OPENING = re.compile(r"2[2-7]|3[04-8]|4|5[0-8]|6[02457]")  # what the payment networks issue
WRITTEN_CARD = re.compile(r"(?<![\w-])[2-6](?:[ -]?\d){12,18}(?![\w-])")
MOST_WORDS_BETWEEN_GROUPS = 2  # "4111, and then 1111, okay, 1111"

Span = tuple[int, int]
_number_checks: list[Callable[[str], bool]] = []


def known_numbers(check: Callable[[str], bool]) -> Callable[[str], bool]:
    """Register a check for digits that only look like a secret: an order or tracking number."""
    _number_checks.append(check)
    return check


def without_written_cards(text: str) -> str:
    """For what programs write, such as a log line. It is quick, and makes no query."""
    return WRITTEN_CARD.sub(
        lambda found: MASK if _passes_luhn(re.sub(r"\D", "", found[0])) else found[0], text
    )


def cards(sentence: Sentence, stretches: list[list[Piece]]) -> Iterator[Span]:
    """The whole card numbers among a sentence's `spellings`."""
    numbers = [pieces for stretch in stretches for pieces in _numbers(stretch)]
    for index, pieces in enumerate(numbers):
        digits = _digits(pieces)
        is_phone = digits.startswith("0") or (pieces[0].gap.endswith("+") and len(digits) < 15)
        if len(digits) in CARD_LENGTHS and not is_phone and _passes_luhn(digits):
            if not is_known(digits):
                yield span(sentence, pieces[0], pieces[-1])
        elif len(digits) < 15:
            yield from _card_in_parts(sentence, numbers[index : index + 8])
        else:
            yield from _cards_within(sentence, pieces)


def parts_of(groups: list[str]) -> set[str]:
    """What may be quoted of a card: any run of its groups, as they were said or are printed."""
    digits = "".join(groups)
    edges = {*range(0, len(digits), 4), len(digits)}
    if min(map(len, groups), default=0) > 2:
        edges.update(accumulate(map(len, groups)))
    return {digits[start:end] for start, end in combinations(sorted(edges), 2) if end - start >= 4}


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
        if is_grouped and is_usual_card(_digits(pieces)):
            yield span(sentence, pieces[0], pieces[-1])


def _cards_within(sentence: Sentence, pieces: list[Piece]) -> Iterator[Span]:
    """A card with its expiry date or an order number in the same breath."""
    if len(_digits(pieces)) <= 17:  # Unless grouped as a card, it is a marketplace's order number.
        pieces = [piece for piece in pieces if len(piece.characters) >= 4]
    for index, first in enumerate(pieces):
        digits = ""
        for last in pieces[index : index + 16]:
            digits += last.characters
            if is_usual_card(digits):
                yield span(sentence, first, last)


def _digits(pieces: list[Piece]) -> str:
    return "".join(piece.characters for piece in pieces)


def is_usual_card(digits: str) -> bool:
    return bool(USUAL_CARD.fullmatch(digits)) and _passes_luhn(digits) and not is_known(digits)


def span(sentence: Sentence, first: Piece, last: Piece) -> Span:
    return sentence.words[first.first].start, sentence.words[last.last].end


def is_known(digits: str) -> bool:
    try:
        return any(check(digits) for check in _number_checks)
    except DatabaseError:  # with nobody to ask, it is safer hidden
        return False


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
