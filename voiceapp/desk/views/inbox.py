from collections import Counter
from typing import NamedTuple

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from orders.models import Approval, Case, CaseEvent, Connection
from tools.models import ToolRun
from voiceapp.calls.models import Call
from voiceapp.desk import alerts, inbox
from voiceapp.desk.history import timeline
from voiceapp.desk.live.callers import Caller, callers_of
from voiceapp.desk.roles import Role, StaffRequest, requires, staff
from voiceapp.desk.views.approvals import Offer, offer_for
from voiceapp.desk.views.case_forms import FilterForm
from voiceapp.desk.views.paging import page_of
from voiceapp.mail.models import Email


class Row(NamedTuple):
    """A case, with what its call adds for as long as that is kept."""

    case: Case
    caller: Caller | None
    topic: str
    run: ToolRun | None  # whose outcome is unknown
    offer: Offer | None  # in a connected shop
    approval: Approval | None  # the latest
    later_calls: int
    has_unsent_email: bool


@requires(Role.OPERATOR)
def cases(request: StaffRequest) -> HttpResponse:
    inbox.collect_unknown_outcomes()
    tabs = {
        "open": (_("To do"), inbox.open_cases()),
        "mine": (_("Mine"), inbox.open_cases().filter(owner=request.user)),
        "closed": (_("Closed"), inbox.closed_cases()),
    }
    shown = request.GET.get("show", "") if request.GET.get("show") in tabs else "open"
    form = FilterForm(request.GET)
    # Only ids are sorted, which an index can do without reading the cases.
    ids = tabs[shown][1].filter(**form.conditions()).values_list("pk", flat=True)
    page = page_of(ids, request)
    found = Case.objects.select_related("order__customer").in_bulk(page.rows)
    context = {
        "tabs": [(name, title) for name, (title, _cases) in tabs.items()],
        "shown": shown,
        "form": form,
        "page": page,
        "rows": rows_of([found[id] for id in page.rows if id in found]),
        "staff": list(staff()),
        "undoable": inbox.change_to_undo(request.user),
    }
    if request.role == Role.ADMIN:
        context["is_email_set_up"] = bool(settings.EMAIL_SERVER)
        context["is_nobody_alerted"] = not alerts.subscribers(Email.Kind.URGENT)
    return render(request, "desk/inbox.html", context)


def rows_of(cases: list[Case]) -> list[Row]:
    calls = list(Call.objects.filter(pk__in=inbox.uuids(case.call_id for case in cases)))
    callers = {str(caller.call.pk): caller for caller in callers_of(calls)}
    topics = {str(id): topic for id, topic in timeline.topics_of(calls).items()}
    unknown = inbox.uuids(case.run_id for case in cases if case.kind == Case.Kind.OUTCOME_UNKNOWN)
    runs = {str(run.pk): run for run in ToolRun.objects.filter(pk__in=unknown)}
    connections = {each.shop_id: each for each in Connection.objects.filter(is_on=True)}
    approvals = {each.case_id: each for each in Approval.objects.filter(case__in=cases).reverse()}
    joined = CaseEvent.objects.filter(case__in=cases, kind=CaseEvent.Kind.CALL)
    later_calls = Counter(joined.values_list("case", flat=True))
    unsent = Email.objects.filter(case__in=cases, state__in=Email.GIVEN_UP)
    with_unsent_email = set(unsent.values_list("case", flat=True))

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
            later_calls[case.pk],
            case.pk in with_unsent_email,
        )
        for case in cases
    ]
