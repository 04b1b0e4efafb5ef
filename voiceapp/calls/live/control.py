"""What staff can do to a live call, from any process, and how they hear of it.

Who has a call is decided in the database, by a conditional update; the session is then told to
look. The rest is sent to it over the channel layer. What sessions send:

- To `BOARD`: `{"type": "calls.news", "news": [...]}`. Each piece has `call` and `what`:
  - `"call"`: it began, ended or changed hands or language. Its row is already up to date.
  - `"entry"`, with `key`, `kind`, `text`, `at`, `duration_ms` and `final`.
  - `"tool"`, with `id`, `name`, `state`, `arguments`, `output`, `at` and `duration_ms`.
  Text is masked. What a caller says to an operator also has `for_operator`, without card details
  but with proofs, for that operator alone.
  Entries and quick tools' runs reach the database up to a second later.
- To `audio_group(call)`, while someone listens: `{"type": "call.audio", "source", "audio"}`
  from the `"caller"`, `"agent"` or `"operator"`, and `{"type": "call.cleared"}` when the agent's
  unplayed audio is dropped.
"""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from voiceapp.calls.models import Call
from voiceapp.runtime.publishing import publish

BOARD = "board"
LISTENING_LEASE_S = 15

CallId = UUID | str
State = Call.State


def session_group(call_id: CallId) -> str:
    return f"call.{call_id}"


def audio_group(call_id: CallId) -> str:
    return f"call.{call_id}.audio"


def announce(call_id: CallId) -> None:
    news = [{"call": str(call_id), "what": "call"}]
    transaction.on_commit(lambda: publish(BOARD, {"type": "calls.news", "news": news}))


def queue() -> QuerySet[Call]:
    return Call.objects.filter(state=State.QUEUED).order_by("queued_at")


def enqueue(call_id: CallId) -> bool:
    waiting = {"state": State.QUEUED, "queued_at": timezone.now()}
    return _move(call_id, {"state": State.AGENT}, waiting)


def leave_queue(call_id: CallId) -> bool:
    return _move(call_id, {"state": State.QUEUED}, {"state": State.AGENT})


def take_over(call_id: CallId, operator: User) -> bool:
    """Take a call from the agent or the queue. Of operators who try at once, one gets True."""
    taken = {"state": State.OPERATOR, "operator": operator, "outcome": Call.Outcome.TRANSFERRED}
    return _move(call_id, {"state__in": [State.AGENT, State.QUEUED]}, taken)


def hand_back(call_id: CallId, operator: User) -> bool:
    return _move(call_id, {"state": State.OPERATOR, "operator": operator}, {"state": State.AGENT})


def requeue(call_id: CallId, operator: User) -> bool:
    """The operator was cut off: the caller goes to the head of the queue."""
    head = queue().values_list("queued_at", flat=True).first() or timezone.now()
    waiting = {"state": State.QUEUED, "queued_at": head - timedelta(milliseconds=1)}
    return _move(call_id, {"state": State.OPERATOR, "operator": operator}, waiting)


def hint(call_id: CallId, text: str) -> None:
    _tell(call_id, "hint", text=text)


def say(call_id: CallId, operator: User, text: str) -> None:
    """Show and speak what the call's operator typed. Anyone else's words are ignored."""
    _tell(call_id, "typed", operator=operator.pk, text=text)


def speak(call_id: CallId, operator: User, audio: bytes) -> None:
    _tell(call_id, "spoken", operator=operator.pk, audio=audio)


def hang_up(call_id: CallId) -> None:
    _tell(call_id, "hang_up")


def listen(call_id: CallId, listener: str, *, on: bool = True) -> None:
    """Start, renew or stop the call's audio. It stops unless renewed in `LISTENING_LEASE_S`."""
    _tell(call_id, "listen", listener=listener, on=on)


def _move(call_id: CallId, before: dict[str, Any], after: dict[str, Any]) -> bool:
    moved = bool(Call.objects.filter(pk=call_id, **before).update(**after))
    if moved:
        transaction.on_commit(lambda: _tell(call_id, "moved"))
        announce(call_id)
    return moved


def _tell(call_id: CallId, kind: str, **fields: Any) -> None:
    publish(session_group(call_id), {"type": kind, **fields})
