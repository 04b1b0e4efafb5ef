"""Words that staff must see at once: an injury, a danger, a legal threat, a chargeback.

A list, since a classifier misses too many of them. All languages count at once.
"""

import re

from tools.language import packs
from tools.spoken.words import fold

URGENT = re.compile(rf"\b{packs.pattern('urgency.urgent')}\b")
DENIED = re.compile(rf"\b{packs.pattern('urgency.denials')} $")


def is_urgent(text: str) -> bool:
    for clause in re.split(r"[.,;!?]", text.replace("’", "'")):
        words = " ".join(map(fold, re.findall(r"[\w']+", clause)))
        if any(not DENIED.search(words[: each.start()]) for each in URGENT.finditer(words)):
            return True
    return False
