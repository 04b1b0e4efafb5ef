"""Where one code ends and the next begins, when at most a pause is between them."""

import re
from collections.abc import Iterator

from tools.spoken.spelling import Piece

# The British and Canadian forms, which nothing else resembles.
LETTERED_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]?\d[A-Z]{2}|[A-Z]\d[A-Z]\d[A-Z]\d")
THOUSANDS_AND_REST = re.compile(r"[1-9]\d?000 [1-9]\d\d?")  # "1000, 42" was said as 1042.
AMAZON_GROUPS = [3, 7, 7]
# An order number and a postcode in figures. A phone number starts with a zero.
LONG_OR_LETTERED = r"[A-Z]+\d{3,}|[A-Z]{7,}|\d{17}"
POSTCODE_LAST = re.compile(
    rf"([A-Z]*[1-9]\d{{3,6}}|{LONG_OR_LETTERED}) (\d{{5}}|\d{{4}}[A-Z]{{2}})"
)
POSTCODE_FIRST = re.compile(rf"[1-9]\d{{4}} ([1-9]\d{{3}}|{LONG_OR_LETTERED})")


def joined(pieces: list[Piece]) -> str:
    parts = [piece.characters for piece in pieces]
    if len(parts) > 1 and THOUSANDS_AND_REST.fullmatch(" ".join(parts[-2:])):
        parts[-2] = parts[-2][: -len(parts[-1])]
    return "".join(parts)


def split_codes(stretch: list[Piece], *, is_named: bool) -> Iterator[list[Piece]]:
    """Separate two codes said together: "CMD-1042, 75011", "1042 SW1A 1AA"."""
    start = index = 0
    postcode_edge = _postcode_edge(stretch, is_named)
    while index < len(stretch):
        if end := _postcode_end(stretch, index):
            if start < index:
                yield stretch[start:index]
            yield stretch[index:end]
            start = index = end
            continue
        if start < index and (index == postcode_edge or _starts_another(stretch, index)):
            yield stretch[start:index]
            start = index
        index += 1
    if start < len(stretch):
        yield stretch[start:]


def _postcode_end(stretch: list[Piece], index: int) -> int:
    """Where a lettered postcode that starts here ends, if one does and is not inside a code."""
    if not stretch[index].characters.isalpha() or (index and " " not in stretch[index].gap):
        return 0
    spelt = ""
    for end, piece in enumerate(stretch[index : index + 7], index + 1):
        spelt += piece.characters
        if LETTERED_POSTCODE.fullmatch(spelt) and (end == len(stretch) or " " in stretch[end].gap):
            return end
    return 0


def _starts_another(stretch: list[Piece], index: int) -> bool:
    before, piece = stretch[index - 1].characters, stretch[index]
    if " " not in piece.gap or not before.isdecimal() or len(before) < 4:
        return False
    if THOUSANDS_AND_REST.fullmatch(f"{before} {piece.characters}"):
        return False
    if [len(each.characters) for each in stretch[max(index - 2, 0) : index + 1]] == AMAZON_GROUPS:
        return False
    if not piece.characters.isdecimal():  # The next one's prefix, unless it ends "1012 AB".
        is_spelt_end = len(before) == 4 and [len(p.characters) for p in stretch[index:]] == [1, 1]
        return (piece.gap != " " and not is_spelt_end) or len(piece.characters) > 2
    if len(piece.characters) == 3 and len(before) == 6 and index == len(stretch) - 1:
        return False  # three groups of three, of which the first two were run together
    return piece.gap != " " and (len(piece.characters) > 1 or index < len(stretch) - 1)


def _postcode_edge(stretch: list[Piece], is_named: bool) -> int | None:
    """Where a postcode in figures meets an order number: "10 42, 7 5 0 1 1", "75011 1042"."""
    if "+" in stretch[0].gap:
        return None
    breaks = [i for i, piece in enumerate(stretch) if i and " " in piece.gap]
    pauses = [i for i in breaks if stretch[i].gap.strip() in (",", ".")]
    if len(pauses) == 1:
        breaks = pauses
    elif len(breaks) > 3:  # Evenly dictated, it is one code, unless its end was written whole.
        breaks = [i for i in breaks[-1:] if len(stretch[i].characters) == 5]
    for index in breaks:
        is_grouped = len(stretch[index - 1].characters) <= 3 and len(stretch[index].characters) < 5
        both = f"{joined(stretch[:index])} {joined(stretch[index:])}"
        # After "order", "12345 6789" is all one number.
        fits = POSTCODE_LAST.fullmatch(both) or (not is_named and POSTCODE_FIRST.fullmatch(both))
        if fits and (index in pauses or not is_grouped):
            return index
    return None
