"""Whisper may write a turn, or its end, several times over, until it has no room for more."""

import re

from tools.spoken import plain

WORD = re.compile(r"[^\W_]+")
SHORTEST_TURN_CHARS = 4  # "twenty twenty" is a number
SHORTEST_PHRASE_WORDS = 3


def said_once(text: str, language: str, *, ran_out: bool = False) -> str:
    """`ran_out` means that the text was cut short, as a loop is, at any point in a round."""
    found = list(WORD.finditer(text))
    words = [each[0].casefold() for each in found]
    if ran_out and (again := _new_start(words)):
        return text[: found[again].start()].rstrip(" ,-")
    for start in range(len(words)):
        if not (size := _period(words[start:], ran_out)):
            continue
        phrase = plain(" ".join(words[start : start + size]), language)
        is_long = len(phrase.replace(" ", "")) >= SHORTEST_TURN_CHARS
        # A number may well end in the same digits twice.
        is_prose = size >= SHORTEST_PHRASE_WORDS and re.search(r"[^\W\d]{3}", phrase)
        if is_long and (ran_out or is_prose or not start):
            return text[: found[start + size].start()].rstrip(" ,-")
    return text


def _new_start(words: list[str]) -> int:
    """Where the opening words come again. What follows them may differ from round to round."""
    opening = words[:SHORTEST_PHRASE_WORDS]
    if not any(len(word) > 2 and word.isalpha() for word in opening):
        return 0
    places = range(len(opening), len(words))
    return next((at for at in places if words[at : at + len(opening)] == opening), 0)


def _period(words: list[str], ran_out: bool) -> int:
    """How many words are repeated all the way to the end, if any are."""
    words = words[:-1] if ran_out else words  # which may be a scrap of one
    for size in range(1, len(words) // 2 + 1):
        if words[size:] == words[:-size] and (ran_out or not len(words) % size):
            return size
    return 0
