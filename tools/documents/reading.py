"""From a file's bytes to its headings and paragraphs.

Each parser is imported by its reader, so that a process that only takes calls never loads them.
"""

import io
import logging
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from typing import Any, Literal

from django.utils.translation import gettext as _

from tools.language.encodings import encoding_of
from tools.language.sentences import STOPS

Role = Literal["text", "heading", "item", "row"]

MAX_CHARS = 5_000_000
MAX_PAGES = 2000
MAX_UNZIPPED_BYTES = 100_000_000
_MARGIN_LINES = 2
_CELL_CHARS = 80
_WIDEST_WRAP = 130  # characters: a text with longer lines has a paragraph on each
_BULLET = re.compile(r"[-*•◦▪–\uf0b7\x7f]\s+")
# Ligatures are spelt out, and control characters and soft hyphens dropped. 1½ must stay 1½.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN |= dict.fromkeys([*range(9), *range(14, 28), 0xAD, *range(0xD800, 0xE000)], "")
_NOT_CONTENT = ["head", "script", "style", "template", "noscript", "nav", "footer", "svg"]
_STRUCK_OUT = "del, s, strike, [style*=line-through]"
_STRUCK_OUT_RUNS = (
    ".//w:r[(w:rPr/w:strike | w:rPr/w:dstrike)[not(@w:val='0' or @w:val='false' or @w:val='off')]]"
)
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6", "summary", "dt"]
_BLOCKS = [*_HEADINGS, "p", "li", "div", "dd", "pre", "blockquote", "section", "td", "th"]


class Unreadable(Exception):
    """Its text tells staff why a file cannot be indexed."""


@dataclass(frozen=True)
class Block:
    text: str
    role: Role = "text"


def read(file_name: str, content: bytes) -> list[Block]:
    blocks, size = [], 0
    try:
        for block in reader_for(file_name)(content):
            _check_length(size := size + len(block.text))
            words = unicodedata.normalize("NFC", block.text).translate(_PLAIN).split()
            blocks += [Block(" ".join(words), block.role)] if words else []
    except Unreadable:
        raise
    except Exception as error:  # parsers fail on a damaged file in every way there is
        raise Unreadable(_("It is damaged, or is not the kind of file its name says.")) from error
    if not blocks:
        raise Unreadable(_("It has no text. If it is a scan or a picture, run OCR on it first."))
    return blocks


def reader_for(file_name: str) -> Callable[[bytes], Iterable[Block]]:
    try:
        return READERS[PurePath(file_name).suffix.lower()]
    except KeyError:
        raise Unreadable(_("Only these kinds of file are read: %s.") % ", ".join(READERS)) from None


def _pdf(content: bytes) -> Iterator[Block]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # staff get our reason instead
    reader = pypdf.PdfReader(io.BytesIO(content))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable(_("It is locked by a password."))
    if len(reader.pages) > MAX_PAGES:
        raise Unreadable(_("It has more than %d pages. Split it up.") % MAX_PAGES)
    pages = [page.extract_text().strip().splitlines() for page in reader.pages]
    return _unwrapped("\n".join(_without_margins(pages)))


def _without_margins(pages: list[list[str]]) -> Iterator[str]:
    """Without headers and footers: lines at every page's edge that differ only by its number."""

    def forms(line: str, number: int) -> set[str]:
        spans = (match.span() for match in re.finditer(rf"\b{number}\b", line))
        return {line, *(f"{line[:start]}#{line[end:]}" for start, end in spans)}

    edges = [
        {line: forms(line, number) for line in lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]}
        for number, lines in enumerate(pages, 1)
    ]
    seen = Counter(form for edge in edges for form in set().union(*edge.values()))
    running = {form for form, count in seen.items() if count == len(pages) > 1}
    for lines, edge in zip(pages, edges, strict=True):
        margins = {line for line in edge if edge[line] & running and not line.endswith(STOPS)}
        yield from (line for line in lines if line not in margins)


def _docx(content: bytes) -> Iterator[Block]:
    import docx.table

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
            raise Unreadable(_("It unpacks to more than 100 MB. Split it up."))
    document = docx.Document(io.BytesIO(content))
    for run in document.element.xpath(_STRUCK_OUT_RUNS):
        run.getparent().remove(run)
    styles = {style.style_id: style.name or "" for style in document.styles}
    for part in document.iter_inner_content():
        if isinstance(part, docx.table.Table):
            yield from _rows([[cell.text for cell in row.cells] for row in part.rows])
        # Asking each paragraph for its style object would search all the styles every time.
        elif (style := styles.get(part._p.style, "")).startswith(("Heading", "Title")):
            yield Block(part.text, "heading")
        else:
            yield Block(part.text, "item" if style.startswith("List") else "text")


def _html(content: bytes | str) -> Iterator[Block]:
    from bs4 import BeautifulSoup

    whole = BeautifulSoup(content, "lxml")
    for struck_out in whole.select(_STRUCK_OUT):
        struck_out.clear()
    page = whole.main or whole
    parts: list[str] = []
    # The tree is walked with a stack, each node beside the block that holds it.
    stack: list[tuple[Any, Any]] = [(page, page)]
    holder = page
    while stack:
        node, inside = stack.pop()
        is_data = node.name == "table" and _is_data(node)
        if is_data or (inside is not holder and node.name is None):
            yield _html_block(parts, holder)
            parts, holder = [], inside
        if is_data:
            cells = [[cell.get_text(" ") for cell in row(["th", "td"])] for row in node("tr")]
            yield from _rows(cells, headed=bool(node.thead or not node.tr.td))
        elif node.name in (None, "br"):
            parts.append(node.get_text() if node.name is None else " ")
        elif node.name not in _NOT_CONTENT:
            inside = node if node.name in _BLOCKS else inside
            stack += [(child, inside) for child in reversed(node.contents)]
    yield _html_block(parts, holder)


def _is_data(table: Any) -> bool:
    """It has headers, or rows of short cells. Any other is layout, and its cells are paragraphs."""
    if table.table or not table.tr:
        return False
    short = all(len(cell.get_text().strip()) < _CELL_CHARS for cell in table("td"))
    return bool(table.tr.th or (short and len(table.tr("td")) > 1))


def _html_block(parts: list[str], holder: Any) -> Block:
    is_item = holder.name == "li" or (holder.name == "p" and holder.parent.name == "li")
    role: Role = "heading" if holder.name in _HEADINGS else "item" if is_item else "text"
    return Block("".join(parts), role)


def _markdown(content: bytes) -> Iterator[Block]:
    from markdown_it import MarkdownIt

    text = re.sub(r"\A---\r?\n.*?\n---\r?\n", "", _decoded(content), flags=re.S)  # front matter
    return _html(MarkdownIt().enable(["table", "strikethrough"]).render(text))


def _text(content: bytes) -> Iterator[Block]:
    return _unwrapped(_decoded(content))


def _decoded(content: bytes) -> str:
    if not (encoding := encoding_of(content)) or "\0" in (text := content.decode(encoding)):
        raise Unreadable(_("It is not text. Save it as UTF-8."))
    _check_length(len(text))
    return text


def _check_length(characters: int) -> None:
    if characters > MAX_CHARS:
        raise Unreadable(_("It has more than 5 million characters. Split it up."))


def _unwrapped(text: str) -> Iterator[Block]:
    """Paragraphs from lines: one ends where a line stops short, or before a bullet."""
    lines = [line.strip() for line in text.splitlines() if not re.fullmatch(r"[-=_*]{3,}\s*", line)]
    width = max(map(len, lines), default=0)
    gathered: list[str] = []
    for line, following in pairwise([*lines, ""]):
        gathered.append(line)
        full = width <= _WIDEST_WRAP and len(line) > 0.75 * max(width, 60)
        before_title = (
            line.endswith(STOPS) and len(following) < 50 and not following.endswith(STOPS)
        )
        runs_on = following[:1].islower() or (full and following and not before_title)
        if line and runs_on and not _BULLET.match(following):
            continue
        paragraph, gathered = " ".join(gathered), []
        bullet = _BULLET.match(paragraph)
        yield Block(paragraph[bullet.end() :], "item") if bullet else Block(paragraph)


def _rows(table: list[list[str]], headed: bool = False) -> Iterator[Block]:
    """Each row as a sentence that names its columns. `headed` is for a header that is marked."""
    header, *rows = [[cell.strip() for cell in row] for row in table] or [[]]
    in_first, *in_others = (bool(re.search(r"\d", "".join(row))) for row in (header, *rows))
    # Two columns may be a name and a value on each row: a header shows by alone having no figures.
    if not (headed or (rows and (len(header) > 2 or (all(in_others) and not in_first)))):
        header, rows = [], [header, *rows]
    for row in rows:
        named = [
            f"{name}: {cell}" if name else cell
            for name, cell in zip(header, row, strict=False)
            if cell
        ]
        yield Block(", ".join(named) or ": ".join(filter(None, row)), "row")


READERS: dict[str, Callable[[bytes], Iterable[Block]]] = {
    ".pdf": _pdf,
    ".docx": _docx,
    ".md": _markdown,
    ".markdown": _markdown,
    ".html": _html,
    ".htm": _html,
    ".txt": _text,
}
