from typing import NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.cases.filing import change_case
from orders.models import Approval, Case, Connection
from tools.models import ToolRun
from voiceapp.calls.models import Call
from voiceapp.desk import inbox
from voiceapp.desk.history import timeline
from voiceapp.desk.live.callers import Caller, callers_of
from voiceapp.desk.roles import Role, StaffRequest, requires, staff
from voiceapp.desk.views.approvals import Offer, offer_for
from voiceapp.desk.views.forms import CaseForm
from voiceapp.desk.views.paging import page_of


class Row(NamedTuple):
    """A case, with what its call adds for as long as that is kept."""

    case: Case
    caller: Caller | None
    topic: str
    run: ToolRun | None  # whose outcome is unknown
    offer: Offer | None  # in a connected shop
    approval: Approval | None  # the latest


@requires(Role.OPERATOR)
def cases(request: StaffRequest) -> HttpResponse:
    inbox.collect_unknown_outcomes()
    tabs = {
        "open": (_("To do"), inbox.open_cases()),
        "mine": (_("Mine"), inbox.open_cases().filter(owner=request.user)),
        "closed": (_("Closed"), Case.objects.exclude(state=Case.State.OPEN)),
    }
    shown = request.GET.get("show", "") if request.GET.get("show") in tabs else "open"
    page = page_of(tabs[shown][1].select_related("order__customer"), request)
    context = {
        "tabs": [(name, title) for name, (title, _cases) in tabs.items()],
        "shown": shown,
        "page": page,
        "rows": _rows(page.rows),
        "staff": list(staff()),
    }
    return render(request, "desk/inbox.html", context)


@requires(Role.OPERATOR)
@require_POST
def change(request: StaffRequest, id: int) -> HttpResponse:
    case, form = get_object_or_404(Case, pk=id), CaseForm(request.POST)
    now = f"{case.state}:{case.owner_id or ''}"
    if request.POST.get("shown", now) != now:
        messages.error(request, _("Nothing was changed: a colleague has just changed this item."))
    elif form.is_valid():
        state, owner = form.cleaned_data["state"] or case.state, form.cleaned_data["owner"]
        # Whoever closes a case that nobody owns is the one who dealt with it.
        owner = owner or (None if state == Case.State.OPEN else request.user)
        change_case(case, state=state, owner=owner)
    else:
        messages.error(request, _("Nothing was changed: that owner or state no longer exists."))
    return redirect(reverse("desk:inbox", query=request.GET, fragment=f"case-{id}"))


def _rows(cases: list[Case]) -> list[Row]:
    calls = list(Call.objects.filter(pk__in=inbox.uuids(case.call_id for case in cases)))
    callers = {str(caller.call.pk): caller for caller in callers_of(calls)}
    topics = {str(id): topic for id, topic in timeline.topics_of(calls).items()}
    unknown = inbox.uuids(case.run_id for case in cases if case.kind == Case.Kind.OUTCOME_UNKNOWN)
    runs = {str(run.pk): run for run in ToolRun.objects.filter(pk__in=unknown)}
    connections = {each.shop_id: each for each in Connection.objects.filter(is_on=True)}
    approvals = {each.case_id: each for each in Approval.objects.filter(case__in=cases).reverse()}

    def offer(case: Case) -> Offer | None:
        connection = connections.get(case.order.shop_id) if case.order else None
        return offer_for(case, connection) if connection else None

    return [
        Row(
            case,
            callers.get(case.call_id),
            topics.get(case.call_id, ""),
            runs.get(case.run_id),
            offer(case),
            approvals.get(case.pk),
        )
        for case in cases
    ]
