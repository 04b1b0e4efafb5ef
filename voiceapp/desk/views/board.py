from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render

from voiceapp.calls.entry import refusals
from voiceapp.calls.models import Call
from voiceapp.desk.history import timeline
from voiceapp.desk.live import availability
from voiceapp.desk.live.callers import callers_of
from voiceapp.desk.live.operator_session import MOST_CHARACTERS, live_calls
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.forms import BoardForm
from voiceapp.desk.views.history import CALLS, call_context

REFUSALS_SHOWN_FOR = timedelta(minutes=15)


@requires(Role.OPERATOR)
def board(request: StaffRequest) -> HttpResponse:
    """The page fetches itself again whenever its socket says that a call has changed."""
    live = live_calls().select_related("operator").annotate(last_text=timeline.last_utterance())
    calls = sorted(live, key=_urgency)
    form = BoardForm(request.GET)
    chosen = CALLS.filter(pk=form.cleaned_data["call"]).first() if form.is_valid() else None
    context = {
        "callers": callers_of(calls),
        "waiting": sum(call.state == Call.State.QUEUED for call in calls),
        "going_badly": sum(bool(call.concerns) for call in calls),
        "operators": availability.available_operators().count(),
        "is_open": availability.is_open(),
        "refusals": refusals.within(REFUSALS_SHOWN_FOR),
        "most_characters": MOST_CHARACTERS,
    }
    return render(request, "desk/board.html", context | (call_context(chosen) if chosen else {}))


def _urgency(call: Call) -> tuple:
    """The queue in its order, then the agent's calls that are going badly, then the rest."""
    if call.state == Call.State.QUEUED:
        return 0, call.queued_at or call.started_at
    return 1 if call.concerns and call.state == Call.State.AGENT else 2, call.started_at
