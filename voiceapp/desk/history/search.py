"""Finding past calls.

Each ended call is reduced to its distinct words, without case, accents or punctuation, which
`text_index` searches. Part of a word will do, so "1042" finds "CMD-1042".
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from uuid import UUID

from django.db import IntegrityError
from django.db.models import OuterRef, QuerySet, Subquery

from orders.models import Case
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.desk import phones, text_index
from voiceapp.desk.live.callers import callers_of
from voiceapp.desk.models import IndexedCall
from voiceapp.desk.reports.figures import DAY, ended_calls, midnight

BATCH = 200
SHORTEST_NUMBER = 4  # digits. A shorter group is taken for a part of one
_PHONE = re.compile(r"(?<![\w-])(\(?\+?[0-9][0-9\s().\-/]{5,}[0-9])(?!\w)")
_PUNCTUATION = re.compile(r"[^\w\s]|_")


def find(
    words: str = "",
    outcome: str = "",
    rating: bool | None = None,
    first: date | None = None,
    last: date | None = None,
) -> QuerySet[IndexedCall]:
    found = IndexedCall.objects.order_by("-started_at")
    for text in _PHONE.split(words):
        if words_in(text):
            found = text_index.holding(found, _readings(text))
    if outcome:
        found = found.filter(outcome=outcome)
    if rating is not None:  # for an exact match, Django writes what SQLite has no index for
        found = found.filter(rating__in=[rating])
    if first:
        found = found.filter(started_at__gte=midnight(first))
    if last:
        found = found.filter(started_at__lt=midnight(last + DAY))
    return found


def words_in(text: str) -> list[str]:
    bare = _PUNCTUATION.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return list(dict.fromkeys(bare.split()))


def _readings(text: str) -> list[text_index.Strings]:
    """What a call may hold to match this stretch of a query."""
    words, number = words_in(text), phones.plain(text)
    # A phone number's leading zero is gone once it has a country code.
    parts = [word.lstrip("0") or word for word in words]
    if not number:
        return [parts]
    if min(map(len, words)) < SHORTEST_NUMBER:  # most calls have "12" somewhere
        parts = [f" {word} " for word in words]
    return [parts, [number.lstrip("+0") or number], *zip(_ways_to_write(number))]


def _ways_to_write(number: str) -> list[str]:
    """What the index holds for this number, whether it was stored with a country code or not."""
    if not phones.ending(number):
        return []
    digits = number.lstrip("+0")
    national = (digits[length:] for length in range(1, phones.LONGEST_COUNTRY_CODE + 1))
    same = [each for each in national if phones.same(each, number)]
    return [f"{digits} ", *(f" {zero}{each} " for each in same for zero in ("", "0"))]


def index_latest() -> None:
    """Cheap enough to run before every search, so that a call is found as soon as it ends."""
    latest = Call.objects.order_by("-started_at").values("pk")[:BATCH]
    _index(list(_unindexed().filter(pk__in=latest)))


def index_all() -> None:
    ids = list(_unindexed().order_by("started_at").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        _index(list(Call.objects.filter(pk__in=ids[start : start + BATCH]).order_by("started_at")))


def index_again(ids: Sequence[UUID]) -> None:
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        IndexedCall.objects.filter(call__in=batch).delete()
        _index(list(_unindexed().filter(pk__in=batch)))


def _unindexed() -> QuerySet[Call]:
    return ended_calls().filter(indexed=None)


def _index(calls: list[Call]) -> None:
    texts = defaultdict(list)
    for id, text in Entry.objects.filter(call__in=calls).values_list("call", "text"):
        texts[id].append(text)
    runs = ToolRun.objects.filter(call_id__in=[call.pk for call in calls])
    for id, name, arguments in runs.values_list("call_id", "name", "arguments"):
        texts[id] += [name, *map(str, arguments.values())]
    cases = Case.objects.filter(call_id__in=[str(call.pk) for call in calls])
    for call_id, name, contact in cases.values_list("call_id", "name", "contact"):
        # A contact is masked everywhere else.
        texts[UUID(call_id)] += [name, phones.plain(contact) or contact]

    rows = []
    for caller in callers_of(calls):
        call = caller.call
        about = [
            f"{order.number} {order.email} {order.name} {phones.plain(order.phone)}"
            for order in caller.orders
        ]
        text = " ".join([caller.known_as, call.email, caller.phone, *about, *texts[call.pk]])
        words = f" {' '.join(words_in(text))} "
        rows.append(
            IndexedCall(call=call, started_at=call.started_at, outcome=call.outcome, words=words)
        )
    with suppress(IntegrityError):  # one was erased meanwhile: the rest are done next time
        IndexedCall.objects.bulk_create(rows, ignore_conflicts=True)
    # Last of all, as a caller may have just given it.
    rating = Call.objects.filter(pk=OuterRef("call")).values("rating")
    IndexedCall.objects.filter(call__in=calls).update(rating=Subquery(rating))
