"""Words that staff must see at once: an injury, a danger, a legal threat, a chargeback.

A list, since a classifier misses too many of them. All languages count at once.
"""

import re

from tools.language import packs
from tools.spoken.words import fold

DANGER = re.compile(rf"\b{packs.pattern('urgency.danger')}\b")
DISPUTE = re.compile(rf"\b{packs.pattern('urgency.dispute')}\b")
DENIED = re.compile(rf"\b{packs.pattern('urgency.denials')} $")


def is_urgent(text: str) -> bool:
    return is_dangerous(text) or _asserts(DISPUTE, text)


def is_dangerous(text: str) -> bool:
    return _asserts(DANGER, text)


def _asserts(pattern: re.Pattern[str], text: str) -> bool:
    for clause in re.split(r"[.,;!?]", text.replace("’", "'")):
        words = " ".join(map(fold, re.findall(r"[\w']+", clause)))
        if any(not DENIED.search(words[: each.start()]) for each in pattern.finditer(words)):
            return True
    return False
