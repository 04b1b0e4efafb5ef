"""People's names, whatever their case, accents and punctuation."""

import re
import unicodedata

from tools.spoken.words import fold


def words_of(text: str) -> list[str]:
    return [fold(word) for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))]


def key(name: str) -> frozenset[str]:
    """The same for "Silva, Ana" as for "Ana Silva", and for "O'Neil" as for "ONeil"."""
    return frozenset(words_of(re.sub(r"['’]", "", name)))


def is_in(name: str, words: list[str]) -> bool:
    """Whether the words hold the whole name, or its first and last parts either way round."""
    if not (parts := [part for part in map(words_of, name.split()) if part]):
        return False
    forms = [[word for part in parts for word in part]]
    if len(parts) > 1:
        forms += [parts[0] + parts[-1], parts[-1] + parts[0]]
    return any(re.search(rf"\b{' ?'.join(form)}\b", " ".join(words)) for form in forms)
