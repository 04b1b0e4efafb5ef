"""Which calls, cases, orders and customers a search for someone's data must read.

The sweep stores each one's `keys`. What it has not reached, or has changed since, is always read,
so the index can lag without hiding anything.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from orders.models import Case, CaseEvent, Customer, Order
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.tool_runs.saved_runs import UNFINISHED
from voiceapp.desk import text_index
from voiceapp.desk.models import PrivacyKeys
from voiceapp.desk.privacy import keys, mentions
from voiceapp.desk.reports.figures import ended_calls

BATCH = 200  # items per transaction, so that live calls never wait long to write
MOST_ALTERNATIVES = 100  # in one condition: SQLite limits its depth

Ids = Sequence[Any]
Texts = dict[Any, set[str]]  # by id


def to_read(model: type[Model], alternatives: Sequence[text_index.Strings]) -> QuerySet[Any]:
    """The ids of all that may hold one of these, as a subquery."""
    field = _field(model)
    rows = PrivacyKeys.objects.values(field)
    found = (
        text_index.holding(rows, alternatives[start : start + MOST_ALTERNATIVES])
        for start in range(0, len(alternatives), MOST_ALTERNATIVES)
    )
    unreached = model._default_manager.filter(_unreached(model)).order_by().values("pk")
    return unreached.union(rows.filter(is_stale=True), *found)


def mark_stale(model: type[Model], ids: Iterable[Any]) -> None:
    _store(model, dict.fromkeys(ids, ""))


def update() -> None:
    for model in _READERS:
        ids = list(_due(model).order_by("pk").values_list("pk", flat=True))
        with suppress(IntegrityError):  # one was erased meanwhile: the rest are done next time
            for start in range(0, len(ids), BATCH):
                _index(model, ids[start : start + BATCH])


def _unreached(model: type[Model]) -> Q:
    """Integer ids are indexed in order. A call's id has no order, so it is marked."""
    if model is Call:
        return Q(has_privacy_keys=False)
    field = _field(model)
    fresh = PrivacyKeys.objects.filter(is_stale=False, **{f"{field}__gt": 0})
    return Q(pk__gt=fresh.order_by(f"-{field}_id").values_list(field, flat=True).first() or 0)


def _due(model: type[Model]) -> QuerySet[Any]:
    if model is Call:  # a change whose outcome is unknown may yet report
        unsettled = ToolRun.objects.filter(state__in=[*UNFINISHED, ToolRun.State.UNKNOWN])
        settled = ended_calls().exclude(Exists(unsettled.filter(call_id=OuterRef("pk"))))
        return settled.filter(_unreached(Call))
    return model._default_manager.filter(Q(privacy_keys=None) | Q(privacy_keys__is_stale=True))


def _index(model: type[Model], ids: Ids) -> None:
    """Parsing holds no lock, so an item that changed meanwhile is left stale."""
    read, keys_of = _READERS[model]
    texts = read(ids)
    mark_stale(model, texts)
    words = {
        id: f" {' '.join(filter(None, {key for text in each for key in keys_of(text)}))} "
        for id, each in texts.items()
    }
    with transaction.atomic():
        rows = PrivacyKeys.objects.filter(**{f"{_field(model)}__in": ids})
        list(rows.select_for_update().values("pk"))  # a change that comes now waits for us
        same = [id for id, each in read(ids).items() if each == texts.get(id)]
        _store(model, {id: words[id] for id in same})
    if model is Call:
        Call.objects.filter(pk__in=same).update(has_privacy_keys=True)


def _store(model: type[Model], words: dict[Any, str]) -> None:
    field = _field(model)
    PrivacyKeys.objects.bulk_create(
        [
            PrivacyKeys(words=each, is_stale=not each, **{f"{field}_id": id})
            for id, each in words.items()
        ],
        update_conflicts=True,
        unique_fields=[field],
        update_fields=["words", "is_stale"],
    )


def _field(model: type[Model]) -> str:
    return model.__name__.lower()


def _texts(*tables: Iterable[tuple[Any, ...]]) -> Texts:
    """Each row is an id, then texts or JSON."""
    texts: Texts = defaultdict(set)
    for table in tables:
        for id, *values in table:
            texts[id].update(mentions.texts_in(values))
    return texts


def _of_calls(ids: Ids) -> Texts:
    return _texts(
        Call.objects.filter(pk__in=ids).values_list("pk", "address"),
        Entry.objects.filter(call__in=ids).order_by().values_list("call", "text"),
        ToolRun.objects.filter(call_id__in=ids).values_list("call_id", "arguments", "output"),
    )


def _of_cases(ids: Ids) -> Texts:
    fields = ("name", "contact", "words", "detail", "outcome")
    return _texts(
        Case.objects.filter(pk__in=ids).values_list("pk", *fields),
        CaseEvent.objects.filter(case__in=ids).values_list("case", "text", "contact"),
    )


def _of_orders(ids: Ids) -> Texts:
    return _texts(Order.objects.filter(pk__in=ids).values_list("pk", "name", "phone"))


def _of_customers(ids: Ids) -> Texts:
    return _texts(Customer.objects.filter(pk__in=ids).values_list("pk", "name"))


_READERS: dict[type[Model], tuple[Callable[[Ids], Texts], Callable[[str], Iterable[str]]]] = {
    Customer: (_of_customers, keys.of_name_or_phone),
    Order: (_of_orders, keys.of_name_or_phone),
    Case: (_of_cases, keys.of_text),
    Call: (_of_calls, keys.of_text),
}
