"""Markdown and HTML as the plain text that a reader would see, less what is struck out."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from tools.language import packs

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAY_HAVE_MARKUP = re.compile(r"[*_`~<\[\n]|&#?\w+;|^\s*(#+|[-+>•])\s")
# Only real tags go: "<your name>" and "<3" are text.
BREAK = r"p|br|hr|div|li|[ou]l|d[ldt]|h[1-6]|t[rdh]|table|thead|tbody|blockquote|section|pre"
INLINE = r"a|b|i|u|s|strike|em|strong|span|small|big|su[bp]|font|mark|code|del|ins|img|abbr|bdi|wbr"
ATTRIBUTES = r"(?:\s+[\w-]+=[^<>]*)?\s*/?"
BREAK_TAG = re.compile(rf"</?(?:{BREAK}){ATTRIBUTES}>", re.IGNORECASE)
UNSEEN = re.compile(
    rf"<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|</?(?:{INLINE}){ATTRIBUTES}>", re.IGNORECASE
)
STRUCK_TAG = re.compile(
    r"""<(?=(\w+))(?:(?:del|s|strike)(?:\s[^<>]*)?|\w+\s[^<>]*line-through[^<>]*)>
    (?:<\1\b[^<>]*>[^<]*</\1>|(?!<\1\b).){0,5000}?</\1>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Markdown's own rule would miss "~~20 €~~15 €".
STRUCK = re.compile(r"~~[^\s~](?:[^~]|~(?!~))*(?<!\s)~~")
STRUCK_AT_EDGE = re.compile(rf"^{STRUCK.pattern}[,.](?!\d)| {STRUCK.pattern}(?=[,.](?!\d))")
FORMER = re.compile(
    rf"(?i)\b{packs.pattern('pronunciation.before_struck_out')}:? {STRUCK.pattern},? "
)
# Markdown would take these for emphasis or a list, and "20*30*40" would become 203040.
LITERAL = re.compile(r"(?<=\w)\*(?=\w)|_(?=[\w.+-]{0,63}@)|(?<=\d)[.)](?=\s|$)|\\")
BULLET = re.compile(r"^[ \t]*(?:•|(?=\d+[.)] ))", re.MULTILINE)
ENDED = re.compile(r"""[.!?:;,…]["'”’»)\s]*$""")
MOST_LAYERS = 4  # as in "&amp;lt;b&amp;gt;"


def without_markup(text: str) -> str:
    """On one line. Each heading, item or row ends in punctuation, so none runs into the next."""
    for _ in range(MOST_LAYERS):
        if not MAY_HAVE_MARKUP.search(text):
            break
        text = STRUCK_TAG.sub("~~-~~", text)
        source = BULLET.sub("\n", BREAK_TAG.sub("\n\n", UNSEEN.sub("", text)))
        blocks = filter(None, _blocks(_parser().parse(LITERAL.sub(r"\\\g<0>", source))))
        *earlier, last = list(blocks) or [""]
        text = " ".join([*(each + "." * (not ENDED.search(each)) for each in earlier), last])
    return text


def _blocks(tokens: "list[Token]") -> Iterator[str]:
    row: list[str] = []
    for token in tokens:
        if token.type in ("inline", "fence"):
            row.append(_without_struck_out(_text(token)))
        elif token.type not in ("th_open", "th_close", "td_open", "td_close"):
            yield ", ".join(filter(None, row))
            row = []
    yield ", ".join(row)


def _without_struck_out(text: str) -> str:
    return " ".join(STRUCK.sub(" ", STRUCK_AT_EDGE.sub("", FORMER.sub("", text))).split())


def _text(token: "Token") -> str:
    if token.children:
        return "".join(map(_text, token.children))
    return " " if token.type.endswith("break") else token.content


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most text has no need of it

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["code", "reference"])
