"""Telling which encoding a user's file is in."""

from charset_normalizer import CharsetMatch, from_bytes

from tools.language import packs

_NARROW = ["utf_8", "cp1252", "mac_roman"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def is_wide(content: bytes) -> bool:
    return b"\0" in content[:4]


def encoding_of(content: bytes) -> str | None:
    """The name to decode it with, which also drops a byte order mark."""
    possible = from_bytes(content, cp_isolation=_WIDE if is_wide(content) else _NARROW, threshold=1)
    best = possible.best() if is_wide(content) else max(possible, key=_likelihood, default=None)
    return None if best is None else best.encoding.replace("utf_8", "utf_8_sig")


def _likelihood(match: CharsetMatch) -> tuple[bool, int, bool]:
    """The library ranks by likeness to prose, and takes the UTF-8 of "€9.00" for Windows-1252."""
    frequent = sum(map(str(match).count, packs.words("search.frequent_characters")))
    return match.encoding == "utf_8", frequent, match.encoding == "cp1252"
