"""Reading a table: finding its header, and telling the rows of orders from titles and sums."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from orders.importing.columns import Layout, guess
from orders.importing.delimited import StrayQuote
from orders.importing.drafts import BadFile, Draft, Place, Refusal, Row, some_of
from orders.importing.endings import Ending
from orders.importing.files import File, Rows
from orders.importing.gathering import gather
from orders.importing.goods import with_only_goods
from orders.importing.joining import person_of
from orders.importing.rows import RowReader
from orders.importing.statuses import STATUS_FIELDS
from orders.importing.synonyms import title_key
from orders.importing.values import text_of
from orders.store.identity import is_same
from tools.language import packs

HEADER_WITHIN_ROWS = 50
_SAMPLED_ROWS = 20
_SUM = re.compile(
    "(?i){}?{}( {})? ?:?".format(
        *(packs.pattern(f"orders.sum_row.{key}") for key in ("before", "word", "after"))
    )
)
# A row with none of these, and no number, is a note or a sum rather than an order.
_SIGNS_OF_AN_ORDER = frozenset({"email", "placed_at", "name", "last_name", *STATUS_FIELDS})


class _Header(NamedTuple):
    score: tuple[int, int]
    titles: list[str]
    samples: list[list[str]]
    rows: Iterator[Row]  # those below it


class Table:
    def __init__(self, file: File, known_titles: Collection[str]) -> None:
        self.notes: list[str] = []
        known = set(map(title_key, known_titles))
        sheets = file.sheets() if file.is_workbook else dict(enumerate(file.splittings()))
        headers = {name: _find_header(rows, known) for name, rows in sheets.items()}
        best = max(headers.values(), key=lambda header: header.score, default=None)
        if not best or best.score[1] < 2:
            raise BadFile(_("No table was found: no row has two or more column titles."))
        self.titles, self.samples = best.titles, best.samples
        self.sheets = {"": best.rows}
        self.is_text = not file.is_workbook
        if self.is_text:
            return
        filled = {name: header for name, header in headers.items() if header.titles}
        if len(filled) > 1:
            self.sheets = {str(n): h.rows for n, h in filled.items() if h.titles == best.titles}
        for name, header in filled.items():
            if header.titles != best.titles:
                note = _("The sheet “%(name)s” has other columns, and was not read.")
                self.notes.append(note % {"name": name})

    def drafts(self, lay_out: Callable[[list[str]], Layout]) -> Iterator[Draft | Refusal]:
        layout = lay_out(self.titles)
        passed_over: list[Place] = []
        rows = (row for sheet in self.sheets for row in self._rows(sheet, layout, passed_over))
        for draft in gather(_with_their_neighbours(rows), layout, self.notes):
            yield with_only_goods(draft, layout)
        if passed_over:
            note = _("Passed over as titles, notes or sums: %(lines)s.")
            lines = [_("line %s") % str(place) for place in passed_over]
            self.notes.append(note % {"lines": some_of(lines)})

    def _rows(self, sheet: str, layout: Layout, passed_over: list[Place]) -> Iterator[Draft]:
        reader, width, number = RowReader(layout), len(self.titles), ""
        ending = Ending(layout)
        for line, written in self.sheets[sheet]:
            cells = written
            if len(cells) != width or type(cells) is StrayQuote:
                if reason := _misfit(cells, width):
                    faults = [Refusal(Place(sheet, line), reason)]
                    suspects = [text or number for text in _possible_numbers(cells, layout)]
                    for number in suspects:
                        given = {"number": number} if number else {}
                        is_known = bool(number) and len(suspects) == 1
                        yield Draft(line, given, faults=faults, is_unread=is_known)
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            row = reader.draft(line, cells)
            row.sheet = sheet
            if not row.values and not row.items:
                continue
            if not _is_an_order(row, cells, self.titles):
                passed_over.append(row.place)
                continue
            if number and row.items and _SIGNS_OF_AN_ORDER.isdisjoint(row.values):
                row.values.setdefault("number", number)  # a further item, under merged cells
            number = row.values.get("number", "")
            row.fingerprint = hash(tuple(cells))
            if self.is_text:
                ending.see(line, written, number)
            yield row
        for number in ending.cut_orders():
            faults = [Refusal(Place(sheet, ending.line), _("the file is cut short in this row"))]
            yield Draft(ending.line, {"number": number}, faults=faults)


def _with_their_neighbours(rows: Iterable[Draft]) -> Iterator[Draft]:
    """An item with no number may be of the order beside it, if that is the same customer's."""
    previous = None
    for row in rows:
        if previous and ("number" in row.values) != ("number" in previous.values):
            lost, beside = (previous, row) if "number" in row.values else (row, previous)
            if lost.items and is_same(person_of(lost), person_of(beside)):
                faults = [Refusal(lost.place, _("it has no order number"))]
                yield Draft(lost.line, {"number": beside.values["number"]}, faults=faults)
        yield row
        previous = row


def _find_header(rows: Rows, known: set[str]) -> _Header:
    """The row with the most titles that we know, or else the first of the fullest rows."""
    below = rows()
    top: list[Row] = []
    try:
        top.extend(islice(below, HEADER_WITHIN_ROWS + _SAMPLED_ROWS))
    except BadFile as fault:
        below = _failing(fault)  # it only matters if this turns out to be the right separator
    texts = [[text_of(cell)[:200] for cell in cells] for _line, cells in top]
    scores = [_score(titles, known) for titles in texts[:HEADER_WITHIN_ROWS]]
    if not scores:
        return _Header((0, 0), [], [], below)
    place = scores.index(max(scores))
    titles = texts[place]
    while titles and not titles[-1]:
        titles.pop()
    return _Header(scores[place], titles, texts[place + 1 :], chain(top[place + 1 :], below))


def _failing(fault: BadFile) -> Iterator[Row]:
    yield from ()
    raise fault


def _score(titles: list[str], known: set[str]) -> tuple[int, int]:
    recognised = len(guess("columns", tuple(titles)))
    recognised += len(known.intersection(map(title_key, filter(None, titles))))
    return recognised if recognised > 1 else 0, sum(map(bool, titles))


def _misfit(cells: list[Any], width: int) -> str:
    if type(cells) is StrayQuote:
        return _("it opens a quotation mark and does not close it")
    if any(map(text_of, cells[width:])):
        return _("it has more cells than the header has titles, perhaps from an unquoted separator")
    if len(cells) < width and any("\n" in str(cell) for cell in cells):
        return _("a stray quotation mark has run it into the lines below")
    return ""


def _possible_numbers(cells: list[Any], layout: Layout) -> list[str]:
    """The extra cells of a row that does not fit may have pushed its number to the right."""
    first = layout.places["number"][0]
    last = first + max(len(cells) - len(layout.titles), 0) if first else 0
    return [text_of(cell) for cell in cells[first : last + 1]] or [""]


def _is_an_order(row: Draft, cells: list[Any], titles: list[str]) -> bool:
    number = row.values.get("number", "")
    is_signed = not _SIGNS_OF_AN_ORDER.isdisjoint(row.values)
    if number and is_signed:
        return number not in titles and not _is_sum(number)
    if any(_is_sum(text_of(cell)) for cell in cells):
        return False
    if number:
        return (
            bool(row.items) or len(row.values) > 1 or (" " not in number and number[-1].isdigit())
        )
    return is_signed or bool(row.items) or "postcode" in row.values


def _is_sum(text: str) -> bool:
    return bool(_SUM.fullmatch(text))
