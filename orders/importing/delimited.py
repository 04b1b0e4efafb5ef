"""The rows of delimited text. A stray quotation mark spoils its own line, and not those below."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from django.utils.translation import gettext as _

from orders.importing.drafts import BadFile, Row

MAX_CELL_CHARS = 1_000_000
_END = "\ufdd0"  # a character that no text holds

csv.field_size_limit(MAX_CELL_CHARS)


class StrayQuote(list[str]):
    """The cells of a line that opens a quotation mark and does not close it."""


class Unended(list[str]):
    """The cells of a last line that has no line break."""


def text_rows(text: Iterable[str], separator: str) -> Iterator[Row]:
    taken: list[str] = []  # the lines of the row in hand
    again: deque[str] = deque()

    def lines() -> Iterator[str]:
        for each in chain(text, [_END]):
            again.append(each)
            while again:
                taken.append(again.popleft())
                yield taken[-1]

    line, width = 1, 0
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if cells == [_END]:
                return
            if taken[-1] == _END:
                break
            if len(taken) > 1 and _has_run_on(taken, separator, width):
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
                yield line, StrayQuote(cell.strip('"') for cell in taken[0].split(separator))
            else:
                width = len(cells) or width
                yield line, cells if taken[-1].endswith(("\n", "\r")) else Unended(cells)
            line += len(taken)
            taken.clear()
    except csv.Error:
        pass  # a cell past the limit, which is how an open quote shows in a large file
    message = _("Line %(line)d opens a quotation mark that is never closed, or is too long.")
    raise BadFile(message % {"line": line})


def _has_run_on(lines: list[str], separator: str, width: int) -> bool:
    """A true cell of several lines is closed properly, and its lines are not rows themselves."""
    if width < 2 or lines[0].count(separator) < width - 1:
        return False
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    alone = [next(csv.reader([each], delimiter=separator)) for each in lines[1:] if each.strip()]
    return width > 2 and 2 * sum(len(cells) == width for cells in alone) > len(alone)
