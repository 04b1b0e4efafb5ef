"""The rows of a workbook's sheets.

calamine holds a whole sheet in memory, so a long XLSX sheet is handed to it a slice at a time, each
in a copy of the workbook that has only those rows.
"""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any
from xml.etree import ElementTree

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from orders.importing.drafts import BadFile, Row

SLICE_BYTES = 1_000_000  # of a sheet's XML, at least
SHEETS = "xl/worksheets/"
DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError)

_TEXTS = "xl/sharedStrings.xml"
_ROWS_OPEN = re.compile(rb"<(\w+:)?sheetData>")


def shown_sheets(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            sheets = CalamineWorkbook.from_filelike(file).sheets_metadata
    except DAMAGE:
        raise unreadable() from None
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def sheet_rows(path: Path, name: str) -> Iterator[Row]:
    line = 0
    try:
        for sheet in _slices(path, name):
            if sheet.start:
                top, left = sheet.start
                margin: list[Any] = [""] * left
                line = max(line, top)  # a row need not say its number
                for cells in islice(sheet.iter_rows(), top, None):
                    line += 1
                    yield line, margin + cells if left else cells
    except DAMAGE:
        raise unreadable() from None


def unreadable() -> BadFile:
    return BadFile(
        _("This workbook is damaged or has a password, or it is a zip file that must be unpacked.")
    )


def _slices(path: Path, name: str) -> Iterator[CalamineSheet]:
    if not (part := _long_part(path, name)):
        with path.open("rb") as file:
            yield _sheet(CalamineWorkbook.from_filelike(file), name)
        return
    with zipfile.ZipFile(path) as book, book.open(part) as xml:
        # The workbook's list of texts is read again for each slice, so a long one needs fewer.
        texts = sum(each.file_size for each in book.infolist() if each.filename == _TEXTS)
        for rows in _cut_between_rows(xml, max(SLICE_BYTES, texts // 4)):
            with NamedTemporaryFile(suffix=".xlsx") as file:
                _copy(book, file, part, rows)
                file.flush()
                yield _sheet(CalamineWorkbook.from_path(file.name), name)


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with book:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _long_part(path: Path, name: str) -> str:
    """Where in the archive the sheet is, if it is worth slicing."""
    if not zipfile.is_zipfile(path):
        return ""
    with zipfile.ZipFile(path) as book:
        long = [each.filename for each in book.infolist() if each.file_size > SLICE_BYTES]
        if not long or "xl/workbook.xml" not in book.namelist():
            return ""
        sheets, links = (
            ElementTree.fromstring(book.read(part))
            for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    own = (s.attrib for s in sheets.iterfind("{*}sheets/{*}sheet") if s.get("name") == name)
    target = next((targets[v] for a in own for key, v in a.items() if key.endswith("}id")), "")
    return next((part for part in long if part in (f"xl/{target}", target.lstrip("/"))), "")


def _cut_between_rows(xml: IO[bytes], size: int) -> Iterator[bytes]:
    """Each piece is a whole document. In XML, a cell's text cannot look like a row's end tag."""
    pending = xml.read(size)
    if opening := _ROWS_OPEN.search(pending):
        head, prefix = pending[: opening.end()], opening[1] or b""
        ending = b"</%bsheetData></%bworksheet>" % (prefix, prefix)
        while more := xml.read(size):
            rows, row_end, rest = pending.rpartition(b"</%brow>" % prefix)
            if row_end:
                yield rows + row_end + ending
            pending = (head if row_end else b"") + rest + more
    yield pending + xml.read()


def _copy(book: zipfile.ZipFile, file: IO[bytes], part: str, rows: bytes) -> None:
    with zipfile.ZipFile(file, "w") as copy:
        copy.writestr(part, rows)
        for name in book.namelist():
            if name.endswith((".xml", ".rels")) and not name.startswith(SHEETS):
                with book.open(name) as original, copy.open(name, "w") as same:
                    shutil.copyfileobj(original, same)
