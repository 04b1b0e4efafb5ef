"""Which words spell a code, and with which characters: "B as in Bravo", "double A", "see MD"."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from tools.language import packs
from tools.spoken.words import HOMOPHONES, ONES, REPEATS, Sentence, Word

ALPHABET = packs.words("spoken.spelling.alphabet")
EXAMPLES = ALPHABET | packs.words("spoken.spelling.examples")
SOUND_ALIKES = dict(packs.listed("spoken.spelling.sound_alikes"))
LETTER_NAMES = {
    language: dict(names)
    for language, names in packs.by_language("spoken.spelling.letter_names").items()
}
TWO_WORD_LETTERS = packs.meanings("spoken.spelling.two_word_letters")
NOT_LETTERS = packs.words_by_language("spoken.spelling.not_letters")
ONE_LETTER_WORDS = packs.words("spoken.spelling.one_letter_words")
TEXT_MESSAGE_WORDS = packs.words("spoken.spelling.text_message_words")
NEVER_SPELT = packs.words("spoken.spelling.never_spelt")
ASIDES = packs.meanings("spoken.spelling.asides")
EXAMPLE_LINKS = packs.words("spoken.spelling.example_links")
SURE_EXAMPLE_LINKS = packs.words("spoken.spelling.sure_example_links")
BEFORE_FOUR_DIGITS = packs.words("spoken.spelling.before_four_digits")
UNITS = packs.words("spoken.spelling.units")
OF_THEM = packs.words("spoken.spelling.of_them")
CURRENCIES = packs.words("spoken.words.currencies")
ORDINAL_ENDINGS = packs.words("spoken.words.ordinal_endings")
OUTWARD_CODE = re.compile(r"\b[a-z]{1,2}\d[a-z\d]?,? ?$", re.IGNORECASE)
WORD_IN_CAPITALS = re.compile(r"\b(?=[A-Z]{2,12}\b)[A-Z]*[AEIOUY]")
UNPRONOUNCEABLE = re.compile(
    r"[^aeiouy]{6}|^[^aeiouy]{4}|^[^aeiouy]+$"
    # PrestaShop's references are nine letters, so at that length one odd pair is enough.
    r"|^(?=.{9}$).*(q[^u]|j[^aeiou]|v[^aeiouyr]|[^aeiouyn]x|x[bdgjkmnrvwz]|[bdfghkmpsw]z|z[^aeiouyzl])"
)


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
    index, gap = 0, ""
    while index < len(sentence.words):
        if stretch and (aside := _phrase_at(sentence, index, ASIDES)):
            gap = "" if ASIDES[aside] == " " else ASIDES[aside]
            index += len(aside.split())
        elif piece := _piece(sentence, index, shouted):
            piece.gap = gap or piece.gap
            stretch += _digit_by_digit(piece) if sentence.words[index].is_run else [piece]
            index, gap = piece.last + 1, ""
        else:
            yield from _without_count(sentence, stretch)
            stretch, index, gap = [], index + 1, ""
    yield from _without_count(sentence, stretch)


def pieces(sentence: Sentence) -> list[Piece]:
    """Every word that may spell something, however doubtful."""
    found: list[Piece] = []
    for index in range(len(sentence.words)):
        if not (found and index <= found[-1].last) and (piece := _piece(sentence, index, True)):
            found.append(piece)
    return found


def _digit_by_digit(run: Piece) -> list[Piece]:
    """Or "six zeros" would look like a whole number, which a pause ends."""
    gaps = [run.gap, *[""] * (len(run.characters) - 1)]
    return [Piece(run.characters[0], run.first, run.last, gap) for gap in gaps]


def _phrase_at(sentence: Sentence, index: int, phrases: Container[str]) -> str:
    """The longest of the phrases that starts at this word, if any does."""
    words = [word.text for word in sentence.words[index : index + 3]]
    while words and " ".join(words) not in phrases:
        words.pop()
    return " ".join(words)


def _piece(sentence: Sentence, index: int, shouted: bool) -> Piece | None:
    word, after = sentence.words[index], sentence.at(index + 1)
    text = word.text

    def piece(characters: str, words: int = 1, doubt: Doubt | None = None) -> Piece:
        return Piece(characters.upper(), index, index + words - 1, word.gap, doubt)

    if word.ordinal or _in_written_ordinal(sentence, index):
        return None
    if word.is_number:
        if text == "4" and sentence.at(index - 1) in BEFORE_FOUR_DIGITS:
            return None
        return piece(text, doubt=Doubt.ONE if word.written.lower() in ONES else None)
    if example := _example_at(sentence, index):
        is_two_words = f"{sentence.at(example)} {sentence.at(example + 1)}" in TWO_WORD_LETTERS
        return piece(sentence.at(example)[0], example - index + 1 + is_two_words)
    if not text.isascii() or (text in NEVER_SPELT and not _is_glued(sentence, index, ("",), 2)):
        return None
    if text in HOMOPHONES and len(after) <= 2 and _follows_outward_code(sentence, word):
        return piece(HOMOPHONES[text]) if sentence.text[word.end : word.end + 2].isupper() else None
    if letter := TWO_WORD_LETTERS.get(f"{text} {after}"):
        return piece(letter, 2)
    if text in REPEATS and len(after) == 1:
        return piece(after * REPEATS[text], 2)
    if _is_glued(sentence, index, ("", "-", "_")):
        return piece(text)
    if len(text) == 1:
        if f"{word.written} {after}" in NOT_LETTERS[sentence.language]:
            return None
        is_word = word.written in ONE_LETTER_WORDS or (
            word.written in TEXT_MESSAGE_WORDS and len(after) > 2 and after.isalpha()
        )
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
    letter = sentence.at(index)
    sounds_like = SOUND_ALIKES.get(letter, "")
    if len(letter) > 3 and not sounds_like:
        return 0
    if not (link := _phrase_at(sentence, index + 1, EXAMPLE_LINKS)):
        return 0
    place = index + 1 + len(link.split())
    example = sentence.at(place)
    is_usual = example in EXAMPLES or f"{example} {sentence.at(place + 1)}" in TWO_WORD_LETTERS
    # The letter may be misheard, and written "Be", "and" or "M", so the example has the last word.
    if is_usual and (
        sounds_like == example[0] or (len(letter) == 1 and letter not in ONE_LETTER_WORDS)
    ):
        return place
    if link in SURE_EXAMPLE_LINKS:
        return place if is_usual or example[:1] == letter[0] else 0
    return place if example[:1] == letter and len(example) > 2 else 0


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


def _without_count(sentence: Sentence, stretch: list[Piece]) -> Iterator[list[Piece]]:
    """Set apart a last number that counts what follows it: "order 1042, 2 weeks ago"."""
    if len(stretch) > 1 and _counts(sentence, stretch[-1], stretch[:-1]):
        yield from _trimmed(stretch[:-1])
        stretch = stretch[-1:]
    yield from _trimmed(stretch)


def _counts(sentence: Sentence, number: Piece, code: list[Piece]) -> bool:
    after = sentence.words[number.last + 1 : number.last + 2]
    if not (after and after[0].follows_on and " " in number.gap and number.characters.isdecimal()):
        return False
    length = sum(len(piece.characters) for piece in code)
    if len(number.characters) > 3 or length < 4 or 12 <= length < 16:  # The last may end a card.
        return False
    if after[0].text in UNITS | CURRENCIES or _phrase_at(sentence, number.last + 1, OF_THEM):
        return True
    # Before any other word, only a digit that breaks the rhythm of the code.
    is_only_pause = "," in number.gap and not any("," in piece.gap for piece in code[1:])
    return len(number.characters) == 1 and (is_only_pause or len(code[-1].characters) >= 4)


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
            return (
                len(beside) < 4 or not beside.strip("0")
            ) and neighbour.doubt is not Doubt.ARTICLE
        case Doubt.NAME:
            return (beside.isalpha() and neighbour.doubt is not Doubt.ARTICLE) or len(beside) == 1
    return True
