"""People's names, whatever their case, accents and punctuation."""

import re
import unicodedata

from anyascii import anyascii

from tools.spoken.words import fold

_APOSTROPHE = re.compile("['’‘ʼ`´]")
# Other scripts are left alone: in Latin letters, different names would be spelled alike.
_LATIN_LETTER = re.compile("[\u00c0-\u02af\u1e00-\u1eff]")


def words_of(text: str) -> list[str]:
    words = re.findall(r"[^\W_ʼ]+", unicodedata.normalize("NFC", text))
    return [_LATIN_LETTER.sub(lambda letter: anyascii(letter[0]), fold(word)) for word in words]


def key(name: str) -> frozenset[str]:
    """The same for "Silva, Ana" as for "Ana Silva", and for "O'Neil" as for "ONeil"."""
    return frozenset(words_of(_APOSTROPHE.sub("", name)))


def same(one: str, other: str) -> bool:
    """Also "Anne-Marie O'Neil" and "Annemarie O Neil"."""
    return key(one) == key(other) or letters(one) == letters(other)


def is_part(part: str, name: str) -> bool:
    return key(part) <= key(name) or same(part, name)


def differ(one: str, other: str) -> bool:
    """Plainly two people: not so "P. Jones", "Pat Jones" and "Patricia Ann Jones"."""

    def shortens(short: str, long: str) -> bool:
        return all(any(word.startswith(start) for word in key(long)) for start in key(short))

    return not (same(one, other) or shortens(one, other) or shortens(other, one))


def is_in(name: str, words: list[str]) -> bool:
    return any(re.search(rf"\b{' ?'.join(form)}\b", " ".join(words)) for form in forms(name))


def forms(name: str) -> set[str]:
    """The letters of the whole name, and of its first and last parts either way round."""
    parts = [part for part in map(letters, name.split()) if part]
    if len(parts) < 2:
        return set(parts)
    return {"".join(parts), parts[0] + parts[-1], parts[-1] + parts[0]}


def letters(name: str) -> str:
    return "".join(words_of(name))
