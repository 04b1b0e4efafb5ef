"""What a caller's words are about, by the patterns in each pack's requests.toml."""

import re
import unicodedata
from functools import cache

from orders.speech.dates import language
from tools.language import packs
from tools.language.sentences import sentences
from tools.masking import MASK

MOST_WORDS_IN_A_WISH = 12


def folded(text: str) -> str:
    """In lower case and without accents, a character for a character, so that places agree."""
    return "".join(unicodedata.normalize("NFD", each.lower())[0] for each in text).replace("’", "'")


def entries(path: str) -> list[str]:
    written = packs.read(language(), f"requests.{path}")
    return written.split() if isinstance(written, str) else written


def pattern(path: str) -> str:
    return f"(?:{'|'.join(entries(path)) or '(?!)'})"


def says(path: str, text: str) -> bool:
    """Whether any clause, or the text as a whole, has one of the patterns."""
    search, text = _whole_words(pattern(path)).search, folded(text)
    return any(search(part.strip()) for part in [text, *re.split(r"[,.;!?]", text)])


def is_about(matter: str, words: str) -> bool:
    return says(f"matters.{matter}", words)


def is_whole(matter: str, words: str) -> bool:
    """No sentence of theirs says anything else."""
    return all(
        re.fullmatch(pattern(f"matters.{matter}"), each) for each in sentences(folded(words))
    )


def _clauses(words: str) -> list[str]:
    return re.split(rf"[,.;!?]|\b{pattern('items.breaks')}\b", folded(words))


def last_asked(words: str, *matters: str) -> str:
    """Of these matters, the one that was asked for last and not refused since, or ""."""
    asked = (m for clause in reversed(_clauses(words)) for m in matters if asks_for(m, clause))
    return next((matter for matter in asked if asks_for(matter, words)), "")


def asks_for(matter: str, words: str) -> bool:
    """The last clause on the matter does not refuse it, as "don't delete anything" does."""
    on_it = [clause for clause in _clauses(words) if is_about(matter, clause)]
    refusal = pattern("matters.refusing").replace("MATTER", pattern(f"matters.{matter}"))
    return bool(on_it) and not _whole_words(refusal).search(on_it[-1])


def wish(name: str, words: str) -> str:
    """The latest few words that say what is wanted, as in "swap it for *a large*"."""
    clauses = re.split(r"[,;!?]|\.(?!\d)", words)
    for at, clause in reversed(list(enumerate(clauses))):
        if wanted := _wish_in(name, clause.strip()):
            is_put_right = name == "replacement" and _is_put_right(wanted, clauses[at + 1 :])
            return "" if is_put_right else wanted
    return ""


def _wish_in(name: str, clause: str) -> str:
    for each in entries(f"wishes.{name}"):
        if found := re.search(rf"\b{each}", folded(clause)):
            end = _whole_words(pattern("wishes.ends")).search(found[1])
            said = clause[found.start(1) : found.end(1)][: end.start() if end else None]
            if kept := said.partition(MASK)[0].split()[:MOST_WORDS_IN_A_WISH]:
                return " ".join(kept)
    return ""


def _is_put_right(wanted: str, later: list[str]) -> bool:
    """ "No, not large. Extra large" leaves staff to read what is wanted."""
    text, qualities = folded(" ".join(later)), set(entries("items.qualities"))
    is_of_a_kind = not qualities.isdisjoint(folded(wanted).split()) or re.search(r"\d", wanted)
    names_another = not qualities.isdisjoint(text.split()) or re.search(r"\b\d\d?\b", text)
    return bool(is_of_a_kind and names_another) and says("wishes.second_thoughts", text)


@cache
def _whole_words(pattern: str) -> re.Pattern[str]:
    """A pattern may start at "n't", which is inside a word."""
    return re.compile(rf"(?:\b|(?=n't)){pattern}\b")
