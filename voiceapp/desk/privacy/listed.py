"""A list of matches, carried in its form: after an erasure, a search would not find the rest."""

from collections.abc import Iterable

from django.core import signing
from django.utils.translation import gettext as _

from voiceapp.desk.privacy.selection import KINDS, Selection, token_of
from voiceapp.desk.privacy.subject import Match

_SALT = "desk.privacy.listed"
_LONGEST_QUOTE = 200  # characters


def packed(matches: Iterable[Match]) -> str:
    rows = {
        each.token: (each.reasons, each.doubt, each.needed_token, each.quote[:_LONGEST_QUOTE])
        for each in matches
    }
    return signing.dumps(rows, salt=_SALT, compress=True)


def remaining(text: str) -> list[Match]:
    """Those that still exist, all unticked."""
    try:
        rows = signing.loads(text, salt=_SALT)
    except signing.BadSignature:
        return []
    listed = Selection(rows)
    items = {token_of(item): item for model in KINDS for item in listed[model]}
    return [
        Match(items[token], reasons, doubt or _("Not erased"), items.get(needed), quote)
        for token, (reasons, doubt, needed, quote) in rows.items()
        if token in items
    ]
