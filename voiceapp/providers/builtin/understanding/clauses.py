"""Cutting a turn into clauses, and writing its spoken codes as the examples do."""

import re

from tools.spoken import find
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook

MAX_CLAUSES = 8


def clauses_of(text: str, phrasebook: Phrasebook) -> list[str]:
    """Cut at punctuation and at "and", but never inside a number or a list of them."""
    joint = phrasebook.patterns["joint"].pattern
    numbers = find("order-number", text, phrasebook.language)
    clauses, start = [], 0
    for cut in re.finditer(rf"(?:[.,;!?]+\s|{joint})(?!\s*[\w#-]*\d)", text, re.IGNORECASE):
        if not any(number.start <= cut.start() < number.end for number in numbers):
            clauses.append(text[start : cut.start()].strip())
            start = cut.end()
    clauses = [clause for clause in (*clauses, text[start:].strip()) if clause]
    return [
        part for clause in clauses[-MAX_CLAUSES:] for part in _split_at_restart(clause, phrasebook)
    ]


def _split_at_restart(clause: str, phrasebook: Phrasebook) -> list[str]:
    """A refusal ends where the caller starts again: "I don't want to cancel I just…"."""
    patterns = phrasebook.patterns
    refusal = patterns["refusal"].search(clause)
    if restart := refusal and patterns["restart"].search(clause, refusal.end() + 1):
        return [clause[: restart.start()].strip(), clause[restart.start() :]]
    return [clause]


def in_digits(text: str, phrasebook: Phrasebook) -> str:
    """A spoken code, as the examples write it."""
    for format in ("postcode", "order-number"):
        codes = find(format, text, phrasebook.language)
        for code in sorted(codes, key=lambda code: -code.start):
            if not code.value.isalpha():
                text = f"{text[: code.start]}1234{text[code.end :]}"
    return text
