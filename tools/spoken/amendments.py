"""Putting right part of a code that was read back: "B, not D", "the last digit is 3"."""

import re

from tools.language import packs
from tools.spoken.spelling import Piece, pieces
from tools.spoken.spelt_words import respelt
from tools.spoken.words import SEVERAL_ZEROS, Sentence, fold

LONGEST_PART = 3  # four digits are a value of their own, such as the end of a phone number
NOT = re.compile(rf"\b{packs.pattern('spoken.amendments.rather_than')}\b", re.IGNORECASE)
ENDS = {word: int(place) for word, place in packs.meanings("spoken.amendments.ends").items()}
MISSED = re.compile(rf"\b{packs.pattern('spoken.amendments.missed')}\b", re.IGNORECASE)
BESIDE = {word: int(side) for word, side in packs.meanings("spoken.amendments.beside").items()}
LAST = packs.words("spoken.amendments.last")
KINDS = packs.meanings("spoken.amendments.kinds")
ARTICLES = packs.words("spoken.amendments.articles")
IS_OF_KIND = {"digit": str.isdecimal, "letter": str.isalpha, "any": str.isalnum}
ZEROS = re.compile("00+")


def amended(code: str, turn: str, language: str) -> str:
    """The code as the turn would have it, or "" if the turn corrects no part of it."""
    stated, wrong = _stated_and_denied(turn, language)
    return (
        _with_zeros(code, stated)
        or _with_more(code, stated)
        or _with_place(code, stated)
        or _replacing(code, wrong, _characters(stated))
    )


def is_repeated_in(code: str, turn: str, language: str) -> bool:
    """Whether the part that the turn would replace comes more than once in the code."""
    stated, wrong = _stated_and_denied(turn, language)
    return bool(_replacing(wrong, wrong, _characters(stated))) and code.count(wrong) > 1


def amended_email(address: str, turn: str, language: str) -> str:
    """A word of it spelt or replaced, or one of its characters."""
    right, *denied = (
        re.findall(r"[^\W_]{3,}", part.lower()) for part in NOT.split(turn, maxsplit=1)
    )
    if new := respelt(address, turn, language):
        return new.lower()
    if denied and denied[0] and denied[0][0] in address and (words := denied[0][1:] or right):
        return address.replace(denied[0][0], words[-1], 1)
    name, _, domain = address.partition("@")
    new = amended(name.upper(), turn, language)
    return new and f"{new.lower()}@{domain}"


def ends_as_named(code: str, turn: str, language: str) -> bool:
    """Whether the turn speaks of "the last letter" (or digit), and the code ends in one."""
    words = [word.text for word in Sentence(turn, language).words]
    kinds = [KINDS[word] for word in words if word in KINDS]
    return bool(kinds) and not LAST.isdisjoint(words) and IS_OF_KIND[kinds[-1]](code[-1:])


def _stated_and_denied(turn: str, language: str) -> tuple[Sentence, str]:
    right, *denied = NOT.split(turn, maxsplit=1)
    wrong, *later = re.split("[,.;]", "".join(denied), maxsplit=1)
    return Sentence(right + " ".join(later), language), _characters(Sentence(wrong, language))


def _with_more(code: str, stated: Sentence) -> str:
    """ "You missed the 6 at the end", "there's a B before the S"."""
    if not (missed := MISSED.search(stated.text)):
        return ""
    rest = Sentence(stated.text[missed.end() :], stated.language)
    for at, word in enumerate(rest.words):
        if word.text in ENDS or word.text in BESIDE:
            beside = _characters(rest, after=at)
            new = _characters(rest).removesuffix(beside)
            if word.text in ENDS:
                place = 0 if ENDS[word.text] == 1 else len(code)
            elif beside and code.count(beside) == 1:
                place = code.index(beside) + len(beside) * BESIDE[word.text]
            else:
                return ""
            return code[:place] + new + code[place:] if 0 < len(new) <= LONGEST_PART else ""
    return ""


def _with_zeros(code: str, stated: Sentence) -> str:
    """ "There are seven zeros"."""
    is_count = not SEVERAL_ZEROS.isdisjoint(map(fold, re.findall(r"\w+", stated.text)))
    runs = [piece.characters for piece in pieces(stated) if ZEROS.fullmatch(piece.characters)]
    run = max(ZEROS.finditer(code), key=lambda each: len(each[0]), default=None)
    if not (run and is_count and runs and _characters(stated) == runs[0]):
        return ""
    return code[: run.start()] + runs[0] + code[run.end() :]


def _with_place(code: str, stated: Sentence) -> str:
    """ "It starts with N", "the third digit is 5", "the last two digits are 43"."""
    words = stated.words
    kinds = [at for at, word in enumerate(words) if word.text in KINDS]
    named = [
        at
        for at, word in enumerate(words)
        if word.text in ENDS or (kinds and (word.ordinal or word.text in LAST))
    ]
    if not named:
        return ""
    new = _characters(stated, after=max(named[0], *kinds[-1:], 0))
    fits = IS_OF_KIND[KINDS[words[kinds[-1]].text] if kinds else "any"]
    places = [at for at, character in enumerate(code) if fits(character)]
    where = words[named[0]]
    place = int(where.text) if where.ordinal else ENDS.get(where.text, -1)
    start = len(places) - len(new) if place < 0 else place - 1
    if not new or len(new) > LONGEST_PART or not 0 <= start <= len(places) - len(new):
        return ""
    if place == 1 and new.isalpha() and code[0].isdecimal():
        return new + code
    return code[: places[start]] + new + code[places[start + len(new) - 1] + 1 :]


def _replacing(code: str, wrong: str, right: str) -> str:
    """Only if it is plain which is meant."""
    is_part = wrong and right and max(len(wrong), len(right)) <= LONGEST_PART
    return code.replace(wrong, right) if is_part and code.count(wrong) == 1 else ""


def _characters(sentence: Sentence, after: int = -1) -> str:
    """All that is spelt after some word, but for the article of "it's a B"."""
    said = [piece for piece in pieces(sentence) if piece.first > after]

    def is_article(piece: Piece) -> bool:
        word = sentence.words[piece.first]
        has_more = piece.first == piece.last < len(sentence.words) - 1
        return has_more and word.written in ARTICLES and sentence.words[piece.last + 1].follows_on

    return "".join(piece.characters for piece in said if not is_article(piece))
