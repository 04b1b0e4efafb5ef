"""From a document's blocks to passages that are short enough to be read out."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from tools.documents.reading import Block
from tools.text import sentences

MAX_PASSAGE_CHARS = 500
_STOPS = (".", "!", "?", "…", '."', ".”", ".)", "»")
_QUESTION_OR_ANSWER = re.compile(r"^[QAR] ?: ")
_BARE_TITLE = re.compile(r"(\d+[.\d]* )?[^\d:.!,;]{1,80}")


def passages(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    """Each passage with its heading. None runs from one paragraph into the next."""
    for heading, paragraph in _paragraphs(blocks):
        passage = ""
        for sentence in sentences(paragraph):
            long = len(sentence) > MAX_PASSAGE_CHARS
            for piece in textwrap.wrap(sentence, MAX_PASSAGE_CHARS) if long else [sentence]:
                if passage and len(passage) + len(piece) >= MAX_PASSAGE_CHARS:
                    yield heading, passage
                    passage = ""
                passage = f"{passage} {piece}".lstrip()
        yield heading, passage


def _paragraphs(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    """A list, or a run of short lines such as opening hours, stays with the line before it."""
    heading = ""
    gathered: list[str] = []
    for block, following in pairwise([*blocks, Block("", "row")]):
        text = _QUESTION_OR_ANSWER.sub("", block.text)
        if following.text and (block.role == "heading" or _is_title(block, following)):
            heading = text[:200]
            continue
        gathered.append(text)
        unfinished = block.role != "row" and not text.endswith(_STOPS)
        if not (following.role == "item" or (unfinished and _is_line(following))):
            *lines, last = gathered
            joined = [
                line if line.endswith((*_STOPS, ":", ";", ",")) else f"{line};" for line in lines
            ]
            yield heading, " ".join([*joined, last if last.endswith(_STOPS) else f"{last}."])
            gathered = []


def _is_title(block: Block, following: Block) -> bool:
    """Whether a line is a heading that its file does not mark as one."""
    if block.role != "text":
        return False
    return (block.text.endswith("?") and len(block.text) < 150) or bool(
        _BARE_TITLE.fullmatch(block.text) and not _BARE_TITLE.fullmatch(following.text)
    )


def _is_line(block: Block) -> bool:
    short = len(block.text) < 80 and not block.text.endswith(_STOPS)
    return block.role == "text" and short and not _BARE_TITLE.fullmatch(block.text)
