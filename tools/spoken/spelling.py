"""Which words spell a code, and with which characters: "B as in Bravo", "double A", "see MD"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from tools.spoken.words import HOMOPHONES, ONES, REPEATS, Sentence, Word, vocabulary

ALPHABET = vocabulary(
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"
)
# Only names that are seldom anything else beside a letter: not "you", "are" or "de".
LETTER_NAMES = {
    "en": {"ay": "A", "bee": "B", "see": "C", "sea": "C", "cee": "C", "dee": "D", "eff": "F"}
    | {"gee": "G", "aitch": "H", "jay": "J", "kay": "K", "el": "L", "em": "M", "en": "N"}
    | {"pee": "P", "cue": "Q", "ess": "S", "tee": "T", "vee": "V", "zed": "Z", "zee": "Z"},
    "fr": {"bé": "B", "cé": "C", "dé": "D", "effe": "F", "gé": "G", "ache": "H", "ji": "J"}
    | {"ka": "K", "emme": "M", "enne": "N", "pé": "P", "erre": "R", "esse": "S", "té": "T"}
    | {"vé": "V", "ixe": "X", "zède": "Z"},
}
TWO_WORD_LETTERS = {
    ("double", "you"): "W",
    ("double", "u"): "W",
    ("double", "ve"): "W",
    ("double", "v"): "W",
    ("i", "grec"): "Y",
    ("x", "ray"): "X",
}
# Said in the middle of a code without being part of it.
SILENT = vocabulary("dash hyphen slash space tiret espace uh um er erm euh heu")
NEVER_SPELT = vocabulary(
    "order commande number numero no nr num ref id is ok zip cp tel mm hm hmm mhm mmm mr mrs pls "
    "svp stp thx kg km cm"
)
ORDINAL_ENDINGS = vocabulary("st nd rd th er ere eme e")
OUTWARD_CODE = re.compile(r"\b[a-z]{1,2}\d[a-z\d]?,? ?$", re.IGNORECASE)
WORD_IN_CAPITALS = re.compile(r"\b(?=[A-Z]{2,12}\b)[A-Z]*[AEIOUY]")
UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{6}|^[^aeiouy]{4}|^[^aeiouy]+$")


class Doubt(Enum):
    """Why a word may be no part of the code beside it."""

    ARTICLE = auto()  # "a", "I", "y"
    ONE = auto()  # "one", "un", "une"
    NAME = auto()  # "see", "hotel"


@dataclass(slots=True)
class Piece:
    """Some characters of a code, spelt by the words `first` to `last`."""

    characters: str
    first: int
    last: int
    gap: str
    doubt: Doubt | None = None


def spellings(sentence: Sentence) -> Iterator[list[Piece]]:
    """Each unbroken stretch of digits and letters."""
    # Capitals mark a code, unless a whole sentence is in them.
    shouted = sentence.text.isupper() and len(WORD_IN_CAPITALS.findall(sentence.text)) > 1
    stretch: list[Piece] = []
    index = 0
    while index < len(sentence.words):
        piece = _piece(sentence, index, shouted)
        if piece:
            stretch.append(piece)
        elif stretch and sentence.at(index) not in SILENT:
            yield from _trimmed(stretch)
            stretch = []
        index = piece.last + 1 if piece else index + 1
    yield from _trimmed(stretch)


def _piece(sentence: Sentence, index: int, shouted: bool) -> Piece | None:
    word, after = sentence.words[index], sentence.at(index + 1)
    text = word.text

    def piece(characters: str, words: int = 1, doubt: Doubt | None = None) -> Piece:
        return Piece(characters.upper(), index, index + words - 1, word.gap, doubt)

    if word.ordinal or _in_written_ordinal(sentence, index):
        return None
    if word.is_number:
        if text == "4" and sentence.at(index - 1) == "last":
            return None
        return piece(text, doubt=Doubt.ONE if word.written.lower() in ONES else None)
    if not text.isascii() or (text in NEVER_SPELT and not _is_glued(sentence, index, ("",), 2)):
        return None
    if text in HOMOPHONES and len(after) <= 2 and _follows_outward_code(sentence, word):
        return piece(HOMOPHONES[text]) if sentence.text[word.end : word.end + 2].isupper() else None
    if letter := TWO_WORD_LETTERS.get((text, after)):
        return piece(letter, 2)
    if text in REPEATS and len(after) == 1:
        return piece(after * REPEATS[text], 2)
    if example := _example_at(sentence, index):
        return piece(sentence.at(example)[0], example - index + 1)
    if _is_glued(sentence, index, ("", "-", "_")):
        return piece(text)
    if len(text) == 1:
        is_word = word.written in ("a", "à", "À", "i", "I", "y")
        return piece(text, doubt=Doubt.ARTICLE if is_word else None)
    if word.written.isalpha() and (
        (word.written.isupper() and not shouted) or UNPRONOUNCEABLE.search(text)
    ):
        return piece(text)
    letter = LETTER_NAMES[sentence.language].get(word.written.lower(), text)
    if len(letter) == 1 or text in ALPHABET:
        return piece(letter[0], doubt=Doubt.NAME)
    return None


def _example_at(sentence: Sentence, index: int) -> int:
    """Where the example is in "B as in Bravo", "B for Bob" or "B comme Bernard", if this is one."""
    letter, link = sentence.at(index), sentence.at(index + 1)
    if (link, sentence.at(index + 2)) == ("as", "in"):
        example = sentence.at(index + 3)
        # The example is heard better than the letter, which may be written "Be" or "D".
        fits = len(letter) <= 3 and (example in ALPHABET or example[:1] == letter[0])
        return index + 3 if fits else 0
    fits = link in ("for", "like", "comme") and sentence.at(index + 2)[:1] == letter
    return index + 2 if fits else 0


def _is_glued(sentence: Sentence, index: int, gaps: tuple[str, ...], most: int = 12) -> bool:
    """Whether letters are written in one with digits, as in "cmd-1042" or "1aa" (not "3-day")."""
    word = sentence.words[index]
    before = sentence.words[max(index - 1, 0) : index]
    after = sentence.words[index + 1 : index + 2]
    return (
        len(word.text) <= most
        and word.written.isalpha()
        and (
            any(other.written.isdecimal() and not word.gap for other in before)
            or any(other.written.isdecimal() and other.gap in gaps for other in after)
        )
    )


def _in_written_ordinal(sentence: Sentence, index: int) -> bool:
    """Whether this is either half of "3rd" or "1er", unless that ends a postcode: "n1 3rd"."""
    index -= not sentence.words[index].is_number
    if index < 0 or sentence.at(index + 1) not in ORDINAL_ENDINGS:
        return False
    number, ending = sentence.words[index : index + 2]
    return (
        number.is_number
        and len(number.text) <= 2
        and bool(number.gap or not index)
        and not ending.gap
        and ending.written.islower()
        and not _follows_outward_code(sentence, number)
    )


def _follows_outward_code(sentence: Sentence, word: Word) -> bool:
    """The first half of a British postcode, after which "for BT" is 4BT."""
    return bool(OUTWARD_CODE.search(sentence.text, max(word.start - 6, 0), word.start))


def _trimmed(stretch: list[Piece]) -> Iterator[list[Piece]]:
    """Drop the ordinary words at either end: "a CMD-1042", "1042 a un problème"."""
    first, last = 0, len(stretch) - 1
    while first < last and not _belongs(stretch[last], stretch[last - 1]):
        last -= 1
    while first < last and not _belongs(stretch[first], stretch[first + 1]):
        first += 1
    if first < last or (stretch and not stretch[first].doubt):
        yield stretch[first : last + 1]


def _belongs(piece: Piece, neighbour: Piece) -> bool:
    beside = neighbour.characters
    match piece.doubt:
        case Doubt.ARTICLE:
            return len(beside) == 1 and beside.isalpha()
        case Doubt.ONE:
            return len(beside) < 4 and neighbour.doubt is not Doubt.ARTICLE
        case Doubt.NAME:
            return (beside.isalpha() and neighbour.doubt is not Doubt.ARTICLE) or len(beside) == 1
    return True
