import json
from pathlib import Path
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpResponse, HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from servestatic.middleware import ServeStaticMiddleware
from servestatic.responders import StaticFile

from orders.access.lookup import orders_of_call
from orders.cases.filing import cases_of_call
from voiceapp.calls.models import Call
from voiceapp.desk import audit
from voiceapp.desk.history import rehearsals, search, staff_actions, timeline
from voiceapp.desk.live.callers import callers_of
from voiceapp.desk.reports import counting, figures
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.downloads import download
from voiceapp.desk.views.forms import OutcomeForm, SearchForm
from voiceapp.desk.views.paging import page_of

CALLS = Call.objects.select_related("agent", "operator")
MOST_ORDERS = 5


@requires(Role.OPERATOR)
def history(request: StaffRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    if not form.is_valid():
        return render(request, "desk/history.html", {"form": form})
    counting.count_ended_calls()
    search.index_latest()
    page = page_of(search.find(**form.cleaned_data).values_list("call", flat=True), request)
    calls = list(Call.objects.filter(pk__in=page.rows).order_by("-started_at"))
    topics = timeline.topics_of(calls)
    rows = [(caller, topics.get(caller.call.pk)) for caller in callers_of(calls)]
    return render(request, "desk/history.html", {"form": form, "page": page, "rows": rows})


@requires(Role.OPERATOR)
def call(request: StaffRequest, id: UUID) -> HttpResponse:
    counting.count_ended_calls()
    if not (call := CALLS.filter(pk=id).first()):
        return render(request, "desk/gone.html", status=404)
    if call.state in Call.LIVE and not call.is_rehearsal:
        return redirect(reverse("desk:board", query={"call": call.pk}))
    context = call_context(call)
    if request.role >= Role.SUPERVISOR:
        context |= {"is_supervisor": True, "recorded_from": call.recording_started_at}
        if call.state == Call.State.ENDED and not call.is_rehearsal:
            context["outcome_form"] = OutcomeForm(initial={"outcome": call.outcome})
    return render(request, "desk/call.html", context)


@requires(Role.SUPERVISOR)
@require_POST
def correct(request: StaffRequest, id: UUID) -> HttpResponse:
    call = figures.ended_calls().filter(pk=id, is_rehearsal=False).first()
    if not call:
        return render(request, "desk/gone.html", status=404)
    form = OutcomeForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    outcome = form.cleaned_data["outcome"]
    if outcome != call.outcome:
        counting.correct(call.pk, outcome)
        audit.log(request.user, audit.Action.CORRECT, id, f"{call.outcome} → {outcome}")
    return redirect("desk:call", id)


@requires(Role.SUPERVISOR)
def recording(request: StaffRequest, id: UUID) -> HttpResponseBase:
    file = get_object_or_404(Call, pk=id).recording
    if not file or not Path(file.path).is_file():
        raise Http404
    audit.log_once(request.user, audit.Action.RECORDING, id)
    # Django's own file response has no ranges, without which a player cannot seek.
    served = StaticFile(file.path, [("Content-Type", "audio/wav"), ("Accept-Ranges", "bytes")])
    return async_to_sync(ServeStaticMiddleware.aserve)(served, request)


@requires(Role.SUPERVISOR)
def rehearsal(request: StaffRequest, id: UUID) -> HttpResponse:
    call = get_object_or_404(Call, pk=id)
    line = rehearsals.as_rehearsal(callers_of([call])[0], timeline.rows_of(call))
    if not line["turns"]:
        raise Http404
    audit.log(request.user, audit.Action.REHEARSAL, id)
    content = json.dumps(line, ensure_ascii=False) + "\n"
    return download(f"call-{id}.jsonl", "application/jsonl", content)


def call_context(call: Call) -> dict[str, Any]:
    """The template context of one call, live or past."""
    caller, rows = callers_of([call])[0], timeline.rows_of(call)
    others = orders_of_call(call.pk, call.email).exclude(pk__in=[o.pk for o in caller.orders])
    orders = [*caller.orders[::-1], *others[:MOST_ORDERS]][:MOST_ORDERS]
    prefetch_related_objects(orders, "lines", "shipments")
    return {
        "call": call,
        "caller": caller,
        "timeline": staff_actions.woven_into(rows, call),
        "summary": timeline.summarise(rows),
        "orders": orders,
        "cases": cases_of_call(str(call.pk)).select_related("order").reverse(),
    }
