"""Names and addresses as they are written, when the caller has spelt part of them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz import fuzz

from tools.language import packs
from tools.spoken import sounds
from tools.spoken.identifiers import postcodes
from tools.spoken.spelling import Piece, pieces
from tools.spoken.splitting import LETTERED_POSTCODE
from tools.spoken.words import HOMOPHONES, Found, Sentence, fold

SHORTEST_SPELT = 3
ALIKE = 45  # out of 100: a misheard name seldom keeps more than half of its letters
ALIKE_AS_TWO_WORDS = 60  # or a surname would be lost with the first name
SAME_WORD = 70
SAME_START = 15  # what the same first sound adds
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
INTRODUCING = packs.pattern("spoken.spelt_words.introductions")
INTRODUCTION = re.compile(rf"\W*\b{INTRODUCING}\W*$", re.IGNORECASE)
RESTATING = re.compile(rf"\W*\b{packs.pattern('spoken.spelt_words.restating')}\W*$", re.I)
CAPITALS = r"[A-Z]+\b(?![ -]?\d|['’])"  # and no start of a postcode
IN_CAPITALS = re.compile(
    rf"(?P<before>\b(?i:{INTRODUCING})\W+)(?P<letters>{CAPITALS}(?:[-., ]+{CAPITALS})*)"
)
HINT = re.compile(
    rf"""[ ,]*\b{packs.pattern("spoken.spelt_words.hints")}
    [ ](?:(?P<double>{packs.pattern("spoken.spelt_words.doubled")})[ ]?)?(?P<letter>[a-z])
    (?(double)'?s?)(?![\w'’-])(?P<end>[ ]{packs.pattern("spoken.spelt_words.at_the_end")})?""",
    re.IGNORECASE | re.VERBOSE,
)
NAMED = re.compile(
    rf"""(?P<word>\w{{3,}}),?[ ](?:(?P<without>{packs.pattern("spoken.spelt_words.without")})
    |{packs.pattern("spoken.spelt_words.hints")})[ ](?P<letter>[a-z])\b""",
    re.IGNORECASE | re.VERBOSE,
)
APOSTROPHE = re.compile(rf"\W+{packs.pattern('spoken.spelt_words.apostrophe')}\W+", re.IGNORECASE)
CONFUSED = packs.listed("spoken.spelt_words.confused")
FLAT = rf"\b({packs.pattern('spoken.spelt_words.flats')}) "
# "Apartment for, Leeds" and "flat 3B27 Mill Road", as a recogniser writes them.
FLAT_AS_A_WORD = re.compile(rf"{FLAT}({'|'.join(HOMOPHONES)})(?=,| (?-i:[A-Z\d]))", re.IGNORECASE)
FLAT_AND_HOUSE = re.compile(rf"{FLAT}(\d+[a-z])(?=\d+ )", re.IGNORECASE)
AS_WRITTEN = re.compile(r"\w+(?:[ -]\w{2,4})?")


def as_written(text: str, language: str) -> str:
    """ "Shavorn Murphy, that's S-I-O-B-H-A-N" is "Siobhan Murphy"."""
    text, written, position = IN_CAPITALS.sub(_as_letters, APOSTROPHE.sub(" ", text)), "", 0
    for word, start, end in spelt_words(Sentence(text, language)):
        before = written + text[position:start]
        if introduction := INTRODUCTION.search(before):
            before = before[: introduction.start()]
        said, again = _without_word_said_again(before.rstrip(" ,."))
        merged = with_spelling(said, word, language, is_sure=bool(introduction or again))
        written, position = merged or f"{before} {word}", end
    written += text[position:]
    while hint := HINT.search(written):
        said, again = _without_word_said_again(written[: hint.start()])
        if not (hinted := _with_hint(said, hint, again)):
            break
        written = hinted + written[hint.end() :]
    return " ".join(written.split())


def address_as_written(text: str, language: str) -> str:
    """The same, with its postcode in figures and capitals however it was dictated."""
    text = FLAT_AS_A_WORD.sub(lambda flat: f"{flat[1]} {HOMOPHONES[flat[2].lower()]}", text)
    text = as_written(FLAT_AND_HOUSE.sub(r"\1 \2, ", text), language)
    found = max(postcodes(Sentence(text, language)), key=lambda each: each.end, default=None)
    if not found or AS_WRITTEN.fullmatch(text, found.start, found.end):
        return text
    code = found.value
    if LETTERED_POSTCODE.fullmatch(code):
        code = f"{code[:-3]} {code[-3:]}"
    elif re.search(r"\d\d", text[found.start : found.end]):
        return text  # it may run into a house number
    return text[: found.start] + code + text[found.end :]


def respelt(value: str, turn: str, language: str) -> str:
    """The value as a later turn spells a word of it, or "" if that turn does not."""
    new = value
    for word, _start, _end in spelt_words(Sentence(IN_CAPITALS.sub(_as_letters, turn), language)):
        new = with_spelling(new, word, language) or new
    if renamed := _as_named(new, turn):
        return renamed
    if hint := HINT.search(turn):
        named = WORD.findall(turn[: hint.start()])[-1:]
        new = _with_hint(new, hint, *named) or new
    return new if new != value else ""


def _as_named(value: str, turn: str) -> str:
    """ "John with an H" for Jon: the turn's own spelling bears the hint out."""
    if not (said := NAMED.search(turn)):
        return ""
    word, letter = said["word"], said["letter"].lower()
    old = max(
        WORD.finditer(value), key=lambda w: fuzz.ratio(w[0].lower(), word.lower()), default=None
    )
    if not old or fuzz.ratio(old[0].lower(), word.lower()) < SAME_WORD:
        return ""
    gained = word.lower().count(letter) - old[0].lower().count(letter)
    is_borne_out = gained < 0 if said["without"] else gained > 0
    new = word.lower() if old[0].islower() else word.capitalize()
    return value[: old.start()] + new + value[old.end() :] if is_borne_out else ""


def spelt_words(sentence: Sentence) -> Iterator[Found]:
    runs: list[list[Piece]] = [[]]
    for piece in pieces(sentence):
        is_letter = piece.characters.isalpha() and len(set(piece.characters)) == 1
        if not is_letter or (runs[-1] and runs[-1][-1].last + 1 != piece.first):
            runs.append([])
        runs[-1] += [piece] * is_letter
    for run in runs:
        for letters in _split_at_pauses(run):
            word = "".join(piece.characters for piece in letters)
            if len(word) >= SHORTEST_SPELT:
                start, end = sentence.words[letters[0].first], sentence.words[letters[-1].last]
                yield Found(word.capitalize(), start.start, end.end)


def with_spelling(text: str, word: str, language: str, *, is_sure: bool = False) -> str:
    """The text with `word` in place of the one or two words most like it, or "" if none is."""
    words = list(WORD.finditer(text))
    spans = [each.span() for each in words]
    pairs = [(a.start(), b.end()) for a, b in pairwise(words) if b.start() == a.end() + 1]

    def likeness(span: tuple[int, int]) -> float:
        return fuzz.ratio(re.sub(r"\W", "", fold(text[span[0] : span[1]])), word.lower())

    def rank(span: tuple[int, int]) -> tuple[float, int]:
        """A name that is spelt is seldom written as it sounds, but for its first sound."""
        heard, spelt = (sounds.phonemes(each, language) for each in (text[slice(*span)], word))
        return likeness(span) + SAME_START * sounds.begin_alike(heard, spelt), span[0]

    spans += [pair for pair in pairs if not is_sure or likeness(pair) >= ALIKE_AS_TWO_WORDS]
    best = max((s for s in spans if is_sure or likeness(s) >= ALIKE), key=rank, default=None)
    if not best:
        return ""
    # Letters say nothing of accents or of "O'Neill", so the same word stays as it is.
    return text if likeness(best) == 100 else text[: best[0]] + word + text[best[1] :]


def _as_letters(capitals: re.Match[str]) -> str:
    """ "That's B. EAUCH AMP" is how a recogniser may write letters, if they spell a word before."""
    letters = re.sub(r"\W", "", capitals["letters"])
    before = WORD.findall(capitals.string[: capitals.start()].lower())
    is_like = any(fuzz.ratio(word, letters.lower()) >= ALIKE for word in before)
    is_run_together = re.search(r"\w\w", capitals["letters"]) and not capitals.string.isupper()
    is_spelt = is_like and is_run_together and len(letters) >= SHORTEST_SPELT
    return capitals["before"] + "-".join(letters) if is_spelt else capitals[0]


def _without_word_said_again(text: str) -> tuple[str, str]:
    """ "Jo Clark, that's Clark" names the word that is about to be spelt. It is given apart."""
    words = list(WORD.finditer(text))
    if not words or words[-1].end() < len(text):
        return text, ""
    last = words[-1]
    before = text[: last.start()]
    introduction = INTRODUCTION.search(before) or RESTATING.search(before)
    said = before[: introduction.start()] if introduction else before
    least = ALIKE if introduction else SAME_WORD if "," in before[-2:] else 100
    others = (each[0].lower() for each in words if each.end() <= len(said))
    if any(fuzz.ratio(each, last[0].lower()) >= least for each in others):
        return said.rstrip(" ,."), last[0]
    return text, ""


def _split_at_pauses(run: list[Piece]) -> Iterator[list[Piece]]:
    """ "J-O-H-N, S-M-I-T-H" is two words."""
    is_hyphenated = sum(piece.gap == "-" for piece in run) > len(run) / 2
    pauses = [
        at
        for at, (before, piece) in enumerate(pairwise(run), 1)
        if is_hyphenated and piece.gap != "-" and len(before.characters + piece.characters) == 2
    ]
    return (run[start:end] for start, end in pairwise([0, *pauses, len(run)]))


def _with_hint(text: str, hint: re.Match[str], named: str = "") -> str:
    """ "Catherine with a K", "Philips with two Ls"."""
    words = list(WORD.finditer(text))
    words.sort(
        key=lambda word: (fuzz.ratio(word[0].lower(), named.lower()) < SAME_WORD, -word.start())
    )
    for word in words:
        if new := _hinted(word[0], hint):
            new = new.capitalize() if word[0].istitle() else new
            return text[: word.start()] + new + text[word.end() :]
    return ""


def _hinted(word: str, hint: re.Match[str]) -> str:
    letter, lower = hint["letter"].lower(), word.lower()
    if hint["double"]:
        return re.sub(f"(?<=.){letter}+", letter * 2, lower, count=1) if letter in lower[1:] else ""
    if hint["end"]:
        return lower.removesuffix(letter) + letter
    for heard in (heard for meant, heard in CONFUSED if meant == letter):
        if re.search(heard, lower):
            return re.sub(heard, letter, lower, count=1)
    return word if letter in lower else ""
