"""Words that staff must see at once: an injury, a danger, a legal threat, a chargeback, anger.

Lists, since a classifier misses too many of them. All languages count at once.
"""

import re

from tools.language import packs
from tools.spoken.words import fold

DANGER = re.compile(rf"\b{packs.pattern('urgency.danger')}\b")
DISPUTE = re.compile(rf"\b{packs.pattern('urgency.dispute')}\b")
ANGER = re.compile(rf"\b{packs.pattern('concerns.anger')}\b")
HASTE = re.compile(rf"\b{packs.pattern('concerns.haste')}\b")
DENIED = re.compile(rf"\b{packs.pattern('urgency.denials')} $")


def is_urgent(text: str) -> bool:
    return is_dangerous(text) or _asserts(DISPUTE, text)


def is_dangerous(text: str) -> bool:
    return _asserts(DANGER, text)


def is_called_urgent(text: str) -> bool:
    """By the caller, which is not enough to put a case first."""
    return _asserts(HASTE, text)


def is_angry(text: str) -> bool:
    return _asserts(ANGER, text)


def _asserts(pattern: re.Pattern[str], text: str) -> bool:
    for clause in re.split(r"[.,;!?]", text.replace("’", "'")):
        words = " ".join(map(fold, re.findall(r"[\w']+", clause)))
        if any(not DENIED.search(words[: each.start()]) for each in pattern.finditer(words)):
            return True
    return False
