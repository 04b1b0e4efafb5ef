"""Email addresses, typed or spoken: "jane dot doe at example dot com"."""

import re
from collections.abc import Iterator

from tools.language import packs
from tools.spoken.spelling import spellings
from tools.spoken.spelt_words import INTRODUCTION, SHORTEST_SPELT, spelt_words, with_spelling
from tools.spoken.words import Found, Sentence

TYPED = re.compile(r"(?<![\w.%+-])\w[\w.%+'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
ADDRESS = re.compile(r"\w[\w.+-]*@(?:[\w-]+\.)+[a-z]{2,24}")
SIGNS = packs.meanings("spoken.emails.signs")
UNDERSCORES = dict(packs.listed("spoken.emails.underscores"))
WITHIN_A_NAME = re.compile(rf"{packs.pattern('spoken.emails.within_a_name')} $")
LEAD_INS = packs.words("spoken.emails.lead_ins")  # An address starts after one of these.
ASIDE = re.compile(rf"{packs.pattern('spoken.emails.asides')}\b", re.IGNORECASE)
LONGEST_HALF_PARTS = 40


def emails(sentence: Sentence) -> Iterator[Found]:
    """The last comes first, as it may correct the one before."""
    found = [Found(m[0].lower(), *m.span()) for m in TYPED.finditer(sentence.text)]
    parts = _parts(sentence)
    for index, part in enumerate(parts):
        if part.value == "@":
            before = parts[max(index - LONGEST_HALF_PARTS, 0) : index]
            name = _name(before)
            domain = _domain(parts[index + 1 : index + LONGEST_HALF_PARTS])
            address = "".join(part.value for part in [*name, part, *domain])
            if ADDRESS.fullmatch(address):
                reading = Found(address, name[0].start, domain[-1].end)
                found.append(_with_what_it_spells(sentence, reading, name, before[: -len(name)]))
    return (_as_spelt_after(sentence, each) for each in _outermost(sentence, found))


def _with_what_it_spells(
    sentence: Sentence, address: Found, name: list[Found], before: list[Found]
) -> Found:
    """In "p dot newin, that's N-G-U-Y-E-N, at…", the letters are only part of the name."""
    introduction = INTRODUCTION.search(sentence.text, max(address.start - 30, 0), address.start)
    if not introduction or len(name) < SHORTEST_SPELT or any(len(set(p.value)) > 1 for p in name):
        return address
    said = _name([part for part in before if part.start < introduction.start()])
    if not said or said[-1].value in LEAD_INS:
        return address
    letters, _, domain = address.value.partition("@")
    heard = " ".join(part.value for part in said)
    respelt = with_spelling(heard, letters, sentence.language, is_sure=True) or letters
    return Found(f"{respelt.replace(' ', '')}@{domain}", said[0].start, address.end)


def _as_spelt_after(sentence: Sentence, address: Found) -> Found:
    """ "jane dot do at example dot com, that's D-O-E"."""
    for word, start, end in spelt_words(sentence):
        if address.end <= start and INTRODUCTION.fullmatch(sentence.text, address.end, start):
            value = with_spelling(address.value, word, sentence.language).lower() or address.value
            return Found(value, address.start, end)
    return address


def _outermost(sentence: Sentence, found: list[Found]) -> Iterator[Found]:
    """Of two readings of one address, "jane dot doe@example.com" is the spoken one."""
    by_end: dict[int, Found] = {}
    for reading in found:
        typed = by_end.setdefault(reading.end, reading)
        if WITHIN_A_NAME.search(sentence.text[: typed.start][-12:]):
            by_end[reading.end] = reading
    return (by_end[end] for end in sorted(by_end, reverse=True))


def _parts(sentence: Sentence) -> list[Found]:
    """The words and signs of the sentence as an address would hold them; "," where it pauses."""
    examples = {  # "B as in Bravo", "double L"
        piece.first: piece
        for stretch in spellings(sentence)
        for piece in stretch
        if piece.last > piece.first
    }
    parts: list[Found] = []
    index = 0
    while index < len(sentence.words):
        word = sentence.words[index]
        if aside := ASIDE.match(sentence.text, word.start):
            index += sum(each.start < aside.end() for each in sentence.words[index : index + 6])
            continue
        value, last = SIGNS.get(word.text, word.text), index
        if piece := examples.get(index):
            value, last = piece.characters.lower(), piece.last
        elif UNDERSCORES.get(word.text) in (sentence.at(index + 1), sentence.at(index + 2)):
            value, last = (
                "_",
                index + (1 if sentence.at(index + 1) == UNDERSCORES[word.text] else 2),
            )
        spelling = bool(parts) and min(len(value), len(parts[-1].value)) == 1
        if word.gap.strip() == "@" or word.gap in (".", "_", "+"):
            parts.append(Found(word.gap.strip(), word.start, word.start))
        elif word.gap == "-" and not (spelling and len(value) == len(parts[-1].value)):
            parts += [] if _is_at_a_sign(parts, value) else [Found("-", word.start, word.start)]
        elif not (word.follows_on or spelling or _is_at_a_sign(parts, value)):
            parts.append(Found(",", word.start, word.start))
        parts.append(Found(value, word.start, sentence.words[last].end))
        index = last + 1
    return parts


def _is_at_a_sign(parts: list[Found], value: str) -> bool:
    """A pause beside "dot" or "at" does not end an address."""
    return value in SIGNS.values() or any(part.value in SIGNS.values() for part in parts[-1:])


def _name(before: list[Found]) -> list[Found]:
    start = len(before)
    while start and before[start - 1].value not in (",", "@"):
        joined = start == len(before) or not before[start].value.isalnum()
        if before[start - 1].value in LEAD_INS and not joined:
            break
        start -= 1
    return before[start:]


def _domain(after: list[Found]) -> list[Found]:
    """Up to the word that follows the last dot, or the letters that spell it."""
    end = 0
    for index, part in enumerate(after):
        previous = after[index - 1].value if index else ""
        spelt = end == index and len(previous) == len(part.value) == 1 and part.value.isalpha()
        if previous == "." or (end and spelt):
            end = index + 1
        elif part.value in (",", "@") or (end and part.value != "."):
            break
    return after[:end]
