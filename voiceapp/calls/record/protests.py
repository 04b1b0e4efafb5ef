"""A caller's words against the answer before them: "that's not what I asked"."""

import re

from tools.documents.keywords import bare
from tools.language import packs

_PROTEST = re.compile(rf"\b{packs.pattern('outcomes.protests')}(?= ?(?:[,.!]|$))")


def is_protest(text: str) -> bool:
    return bool(_PROTEST.search(_plain(text)))


def without_protests(text: str) -> str:
    return _PROTEST.sub("", _plain(text)) if is_protest(text) else text


def _plain(text: str) -> str:
    return re.sub("[-'’]", " ", bare(text.casefold())).strip()
