"""Opening a file by what it holds, whatever its name: a workbook, JSON or delimited text."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import accumulate
from pathlib import Path
from typing import Any

import ijson
from django.utils.translation import gettext as _

from orders.importing import workbooks
from orders.importing.delimited import text_rows
from orders.importing.drafts import BadFile, Row
from tools.language.encodings import encoding_of, is_wide

MAX_FILE_MB = 1000  # for a workbook, once unpacked
MAX_SHEET_CELLS = 50_000_000  # up to its last, as the empty ones take memory too
MAX_DEPTH = 50

Rows = Callable[[], Iterator[Row]]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BLOCK = 2**18
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{])')
_WRAPPED_LIST = re.compile(r'\s*\{\s*"(orders|data|results)"\s*:\s*\[')


class File:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            self.magic = file.read(4)
        self.is_workbook = self.magic in (_ZIP, _OLD_EXCEL)
        if self._is_too_large():
            raise BadFile(too_large())
        self.opening = ""
        if not self.is_workbook:
            self.encoding = self._encoding()
            with self._text() as text:
                self.opening = text.read(1000)
            if not self.opening.strip():
                raise BadFile(_("The file is empty."))
        is_named_json = path.suffix.lower() == ".json" and "{" in self.opening
        self.is_json = is_named_json or bool(_JSON.match(self.opening))

    def sheets(self) -> dict[str, Rows]:
        names = workbooks.shown_sheets(self.path)
        return {name: partial(workbooks.sheet_rows, self.path, name) for name in names}

    def splittings(self) -> list[Rows]:
        """The text as a table, by each separator that it might have."""
        return [partial(self._text_rows, separator) for separator in ",;\t|"]

    def objects(self) -> Iterator[Any]:
        """The items of a JSON list one at a time, or else each whole value in the file."""
        wrapped = _WRAPPED_LIST.match(self.opening)
        is_list = self.opening.lstrip().startswith("[")
        prefix = f"{wrapped[1]}.item" if wrapped else "item" if is_list else ""
        try:
            # Checked first, as `ijson.items` needs memory by the square of the depth.
            with self._utf8() as file:
                events = ijson.basic_parse(file, multiple_values=True)
                depths = accumulate(
                    _NESTING[event] for event, _value in events if event in _NESTING
                )
                if any(depth > MAX_DEPTH for depth in depths):
                    message = _("The JSON is nested more than %(most)d levels deep.")
                    raise BadFile(message % {"most": MAX_DEPTH})
            with self._utf8() as file:
                yield from ijson.items(file, prefix, multiple_values=True)
        except (ijson.JSONError, UnicodeError) as error:
            fault = " ".join(str(error).replace("(right here) ------^", "").split())
            raise BadFile(_("The JSON is broken: %(fault)s") % {"fault": fault}) from None

    def _utf8(self) -> codecs.StreamRecoder:
        return codecs.EncodedFile(self.path.open("rb"), "utf-8", self.encoding)

    def _is_too_large(self) -> bool:
        if self.magic != _ZIP:
            return self.path.stat().st_size > MAX_FILE_MB * 10**6
        try:
            with zipfile.ZipFile(self.path) as book:
                if sum(part.file_size for part in book.infolist()) > MAX_FILE_MB * 10**6:
                    return True
                sheets = [name for name in book.namelist() if name.startswith(workbooks.SHEETS)]
                return any(_cells(book.open(name).read(2000)) > MAX_SHEET_CELLS for name in sheets)
        except (zipfile.BadZipFile, zlib.error, RuntimeError):
            raise workbooks.unreadable() from None

    def _encoding(self) -> str:
        """Judged from the first block that is not ASCII, as a whole file may not fit in memory."""
        with self.path.open("rb") as file:
            sample = file.read(_BLOCK)
            if not is_wide(sample):
                while sample and sample.isascii():
                    sample = file.read(_BLOCK)
                sample += file.readline(_BLOCK)
        if not (encoding := encoding_of(sample)):
            raise BadFile(_("This is not a CSV, Excel or JSON file, or its encoding is unknown."))
        return encoding

    def _text(self) -> io.TextIOWrapper:
        return self.path.open(encoding=self.encoding, errors="replace", newline="")

    def _text_rows(self, separator: str) -> Iterator[Row]:
        with self._text() as text:
            yield from text_rows(text, separator)


def too_large() -> str:
    return _(
        "The file is too large: the limits are %(megabytes)d MB, and %(cells)d million cells up to "
        "a sheet's last. Export it in several parts, or as CSV."
    ) % {"megabytes": MAX_FILE_MB, "cells": MAX_SHEET_CELLS // 10**6}


def _cells(sheet_opening: bytes) -> int:
    if not (last := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet_opening)):
        return 0
    return reduce(lambda columns, letter: columns * 26 + letter - 64, last[1], 0) * int(last[2])
