"""The turns that went wrong, with like questions grouped.

A turn joins its topic once, after its call. So the list is as quick with any number of calls.
"""

from collections import defaultdict
from contextlib import suppress
from uuid import UUID

import numpy as np
from django.db import IntegrityError
from django.db.models import Count, F, OuterRef, QuerySet, Subquery

from orders.store.database import locked
from tools.documents.keywords import wording
from tools.documents.likeness import Comparison, Likeness
from tools.documents.vectors import vector_of
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.masked_record import Row
from voiceapp.desk.history.timeline import time_of
from voiceapp.desk.models import BadTurn, Topic
from voiceapp.desk.reports.figures import ended_calls
from voiceapp.desk.teaching import review

BATCH = 200
WORTH_COMPARING = 0.3  # the cosine of a turn with a topic's first
MOST_COMPARED = 1000  # the latest topics, of those that a turn might join
LOCK = "topics"


def listed(*, dismissed: bool) -> QuerySet[Topic]:
    """The commonest first. SQLite would use no index for an exact match of a boolean."""
    topics = Topic.objects.filter(is_dismissed__in=[dismissed], lesson=None)
    return topics.order_by("-times", "-id")


def latest_turns(topics: list[Topic], most: int) -> dict[Topic, list[BadTurn]]:
    """Each wording once, among a topic's `most` latest turns. A topic with none is left out."""
    latest = BadTurn.objects.filter(topic=OuterRef("pk")).order_by("-entry_id").values("pk")
    places = [Subquery(latest[place : place + 1]) for place in range(most)]
    rows = Topic.objects.filter(pk__in=[each.pk for each in topics]).values_list(*places)
    turns = BadTurn.objects.filter(pk__in=[pk for row in rows for pk in row if pk])
    found: dict[int, dict[tuple[str, ...], BadTurn]] = defaultdict(dict)
    for turn in turns.select_related("entry", "reply").defer("vector").order_by("-entry_id"):
        found[turn.topic_id].setdefault(wording(turn.entry.text), turn)
    return {each: list(found[each.pk].values()) for each in topics if each.pk in found}


def collect_latest() -> None:
    """Cheap enough to run for every page, so that a turn is listed as soon as its call ends."""
    _collect(list(_unreviewed().order_by("-started_at")[:BATCH])[::-1])


def collect_all() -> None:
    ids = list(_unreviewed().order_by("started_at").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        _collect(
            list(Call.objects.filter(pk__in=ids[start : start + BATCH]).order_by("started_at"))
        )
    _recount()


def _unreviewed() -> QuerySet[Call]:
    """A rating makes its call unreviewed again."""
    return ended_calls().filter(is_reviewed=False)


def _collect(calls: list[Call]) -> None:
    if not calls:
        return
    rows: dict[UUID | None, list[Row]] = defaultdict(list)
    runs = ToolRun.objects.filter(call_id__in=[call.pk for call in calls])
    entries = Entry.objects.filter(call__in=calls)
    every: list[Row] = [*entries, *runs.only("call_id", "started_at", "state")]
    for row in every:
        rows[row.call_id].append(row)
    found: dict[tuple[int, str], list[BadTurn]] = defaultdict(list)
    for call in (each for each in calls if not each.is_rehearsal):
        for turn in review.bad_turns(call, sorted(rows[call.pk], key=time_of)):
            turn.vector = vector_of(turn.entry.text, call.language).tobytes()
            found[call.agent_id, call.language].append(turn)
    # If one was erased meanwhile, the rest are done next time.
    with suppress(IntegrityError), locked(LOCK):
        for (agent_id, language), turns in found.items():
            _group(turns, agent_id, language)
        now_good = [call for call in calls if call.rating]
        BadTurn.objects.filter(entry__call__in=now_good, kind=BadTurn.Kind.BADLY_RATED).delete()
        for rating in (True, False, None):  # one that was rated meanwhile is done again
            ids = [call.pk for call in calls if call.rating is rating]
            Call.objects.filter(pk__in=ids, rating=rating).update(is_reviewed=True)


def _recount() -> None:
    """For the turns that went with their calls."""
    with locked(LOCK):
        Topic.objects.filter(turns=None).delete()
        for topic in Topic.objects.annotate(left=Count("turns")).exclude(times=F("left")):
            Topic.objects.filter(pk=topic.pk).update(times=topic.left)


def _group(turns: list[BadTurn], agent_id: int, language: str) -> None:
    """What goes wrong again after a lesson is a new topic. A dismissed one stays dismissed."""
    stored = BadTurn.objects.filter(entry__in=[turn.entry for turn in turns])
    known = set(stored.values_list("entry", flat=True))
    first = BadTurn.objects.filter(topic=OuterRef("pk")).order_by("entry_id").values("pk")[:1]
    untaught = Topic.objects.filter(agent=agent_id, language=language, lesson=None).order_by("-pk")
    ids = list(untaught.values_list(Subquery(first), flat=True)[:MOST_COMPARED])
    firsts = list(BadTurn.objects.filter(pk__in=ids).select_related("entry"))
    for turn in (each for each in turns if each.entry_id not in known):
        if same := next((each for each in firsts if _is_same(turn, each, language)), None):
            turn.topic_id = same.topic_id
        else:
            turn.topic = Topic.objects.create(agent_id=agent_id, language=language)
            firsts.append(turn)
        turn.save()
        Topic.objects.filter(pk=turn.topic_id).update(times=F("times") + 1)


def _is_same(turn: BadTurn, first: BadTurn, language: str) -> bool:
    """A topic's turns become one lesson's wordings, so each must get its answer, yes or no too.

    Until the embedder is downloaded, only the same words are.
    """
    if turn.entry.text.casefold() == first.entry.text.casefold():
        return True
    cosine = np.frombuffer(turn.vector, np.float32) @ np.frombuffer(first.vector, np.float32)
    if cosine < WORTH_COMPARING:
        return False
    return Comparison(turn.entry.text, first.entry.text, "", language).likeness() is Likeness.SAME
