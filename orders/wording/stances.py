"""Whether a request is about an item that it names, from the words on each side of the name."""

import re
from enum import Enum, auto

from orders.wording.matters import pattern, says


class Stance(Enum):
    WANTED = auto()
    ALONE = auto()  # it is wanted, and those named before it are not
    RULED_OUT = auto()
    KEPT = auto()  # it is ruled out, and an item that is set against it is wanted
    RECEIVED = auto()
    RECEIVED_UNLESS_ALONE = auto()  # it is wanted, if no other item is
    NAMES_THE_ORDER = auto()


class Stances:
    """Reads the items of one text in order, since each may take after the one before."""

    def __init__(self, text: str, *, is_answer: bool) -> None:
        self._text = text
        self._last: Stance | None = None
        # "I only want the pan" says what to keep, beside a wish to be rid of something. In an
        # answer to "Which item?", "not the teapot" is no such wish.
        self._lists_what_to_keep = says("matters.removal", text) or (
            not is_answer and says("items.refusing", text)
        )

    def next(self, before: str, after: str, *, is_first: bool) -> Stance:
        """`before` runs back to the last item or the clause's start, and `after` to its end."""
        self._last = self._read(before, after, is_first=is_first)
        return self._last

    def _read(self, before: str, after: str, *, is_first: bool) -> Stance:
        text, last = self._text, self._last
        is_excepted = _ends(before, "excepting") or (
            _ends(before, "breaks") and says("items.all_but", text)
        )
        if _starts(after, "at_all") and self._lists_what_to_keep:  # "no pole at all"
            return Stance.WANTED
        if is_excepted or _ends(before, "negation"):
            is_left_out = last in (Stance.KEPT, Stance.RECEIVED) and not _starts(after, "is_fine")
            is_left_out |= says(f"items.{'having_all_but' if is_excepted else 'got_another'}", text)
            return Stance.WANTED if is_left_out else Stance.RULED_OUT
        is_narrowed = leads_to_an_item(before, "only")
        is_sent = _ends(before, "wanting") and not says("matters.return", text)
        if (
            _ends(before, "keeping")
            or (is_sent and self._lists_what_to_keep)
            or (is_narrowed and says("items.instead_only", text))
        ):
            return Stance.KEPT
        if _ends(before, "ruled_out") or _starts(after, "is_fine"):
            return Stance.RULED_OUT
        if _ends(before, "order_before", "replacement") or _starts(after, "order_after"):
            return Stance.NAMES_THE_ORDER
        if last and is_narrowed and not _starts(after, "arrived"):
            return Stance.ALONE
        ends_there = not after or _starts(after, "joints", "in_the_box", "afterthoughts")
        is_all_that_came = is_narrowed and (
            _starts(after, "in_the_box") or says("items.the_box", text)
        )
        is_received = ends_there and (_ends(before, "received") or is_all_that_came)
        if is_received or _starts(after, "arrived"):
            return Stance.RECEIVED
        if _starts(after, "arrived_when"):
            return Stance.RECEIVED_UNLESS_ALONE
        is_like_last = leads_to_an_item(before, "joints") and ends_there and not is_first
        return last if is_like_last and last and last is not Stance.ALONE else Stance.WANTED


def _any_of(*names: str) -> str:
    return f"(?:{'|'.join(pattern(f'items.{name}') for name in names)})"


def _up_to_the_item(*names: str) -> str:
    return rf"{_any_of(*names)}(?:\s*\b{_any_of('determiners', 'qualities')})*$"


def is_bare(before: str) -> bool:
    """Nothing is said before the item."""
    return bool(re.fullmatch(rf"(?:\s*\b{_any_of('determiners', 'qualities')})*\s*", before))


def leads_to_an_item(before: str, name: str) -> bool:
    return bool(re.match(_up_to_the_item(name), before))


def _ends(before: str, *names: str) -> bool:
    return bool(re.search(rf"(?:\b|(?=n't)){_up_to_the_item(*names)}", before))


def _starts(after: str, *names: str) -> bool:
    return bool(re.match(rf"{_any_of(*names)}\b", after))
