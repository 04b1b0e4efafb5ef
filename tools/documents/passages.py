"""From a document's blocks to passages that are short enough to be read out."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from tools.documents.reading import Block
from tools.language import packs
from tools.language.sentences import STOPS, sentences

MAX_PASSAGE_CHARS = 500
_ASKS, _ANSWERS = packs.pattern("search.question_labels"), packs.pattern("search.answer_labels")
_LABEL = re.compile(rf"(?:^|(?<=[.!?]) )(?:({_ASKS})|{_ANSWERS})\d* ?: ")
# A labelled question that is no sentence, as in "Q: Shipping A: It is free."
_UNSTOPPED = re.compile(rf"^({_ASKS}\d* ?: [^.!?]+?) (?={_ANSWERS}\d* ?: )")
_QUESTION_CHARS = 200
_TITLE_WORDS = 6
_BARE_TITLE = re.compile(r"(?P<number>\d+\.[.\d]* )?(\d+ )?[^\d:.!,;]{1,80}")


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
    parted = [part for block in blocks for part in _questions_apart(block)]
    for block, following in pairwise([*_marked(parted), Block("", "row")]):
        text = block.text
        if block.role == "heading" and following.text:
            heading = text[:200]
            continue
        gathered.append(text)
        unfinished = block.role != "row" and not text.endswith(STOPS)
        introduces = text.endswith(":") and following.role == "text"
        if not (following.role == "item" or introduces or (unfinished and _is_line(following))):
            yield heading, _joined(gathered)
            gathered = []


def _questions_apart(block: Block) -> Iterator[Block]:
    """A FAQ's question may share a paragraph with its answer, with labels or without."""
    start, *labelled = _LABEL.split(_UNSTOPPED.sub(r"\1. ", block.text))
    first, *others = sentences(start) or [""]
    if others and block.role != "heading" and _is_question(first):
        yield from (Block(first, "heading"), Block(" ".join(others)))
    elif start:
        yield Block(start, block.role)
    for asks, text in zip(labelled[::2], labelled[1::2], strict=True):
        if text:
            yield Block(text, "heading" if asks and len(text) < _QUESTION_CHARS else "text")


def _is_question(text: str) -> bool:
    return text.endswith("?") and len(text) < _QUESTION_CHARS


def _joined(lines: list[str]) -> str:
    text = " ".join(line if line.endswith((*STOPS, *":;,")) else f"{line};" for line in lines)
    return text if text.endswith(STOPS) else f"{text[:-1]}."


def _marked(blocks: list[Block]) -> Iterator[Block]:
    """Find the headings and list items that a file, such as a PDF, does not mark as such."""
    listing = asked = False
    for block, following in pairwise([*blocks, Block("", "heading")]):
        role = block.role
        # What stands under a question is its answer, however much it looks like a title.
        answers = asked and not block.text.endswith("?")
        names_the_document = block is blocks[0] and _bare_title(block)
        heads = following.role != "heading" and _is_title(block, following)
        if role == "text" and not answers and (names_the_document or heads):
            role = "heading"
        elif listing and _is_line(block):
            role = "item"
        listing = role == "item" or block.text.endswith(":")
        asked = role == "heading" and block.text.endswith("?")
        yield Block(block.text, role)


def _is_title(block: Block, following: Block) -> bool:
    """A question, or a few bare words that are not one of several such lines.

    A numbered title may stand over a list whose items have no numbers.
    """
    if block.text.endswith("?"):
        return _is_question(block.text)
    bare, next_bare = _bare_title(block), _BARE_TITLE.fullmatch(following.text)
    return bool(bare and (not next_bare or (bare["number"] and not next_bare["number"])))


def _bare_title(block: Block) -> re.Match[str] | None:
    return _BARE_TITLE.fullmatch(block.text) if len(block.text.split()) <= _TITLE_WORDS else None


def _is_line(block: Block) -> bool:
    return block.role == "text" and len(block.text) < 80 and not block.text.endswith(STOPS)
