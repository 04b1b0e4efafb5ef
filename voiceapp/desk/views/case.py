"""One case's page, and the changes that it and the inbox post."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.cases import handling
from orders.models import Case, CaseEvent, Order
from voiceapp.calls.models import Call
from voiceapp.desk import inbox
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.templatetags.desk import dated
from voiceapp.desk.views.case_forms import CaseForm
from voiceapp.desk.views.inbox import rows_of
from voiceapp.mail.models import Email

MOST_OTHER_CASES = 10


class Entry(NamedTuple):
    event: CaseEvent
    changes: list[tuple[str, str]]  # what was changed, and to what
    has_call: bool  # which may have been erased


@requires(Role.OPERATOR)
def case(request: StaffRequest, id: int) -> HttpResponse:
    if not (case := Case.objects.filter(pk=id).first()):
        return redirect("desk:case", get_object_or_404(CaseEvent, former_case_id=id).case_id)
    if request.method != "POST":
        return _page(request, CaseForm(case))
    form = CaseForm(case, request.POST)
    try:
        if form.is_valid():
            form.save(request.user)
            return _back(request, id)
        messages.error(request, _("Nothing was changed: one of the values is not valid."))
    except handling.Outdated:
        _say_outdated(request)
        given = form.cleaned_data
        typed = {name: given[name] for name in ("note", "outcome", "reply") if given[name]}
        typed["order"] = request.POST.get("order", "")
        case.refresh_from_db()
        form = CaseForm(case, emails_outcome=given["emails_outcome"], **typed)
    return _back(request, id) if "in_inbox" in request.POST else _page(request, form)


@requires(Role.OPERATOR)
@require_POST
def undo(request: StaffRequest, id: int) -> HttpResponse:
    event = get_object_or_404(CaseEvent, pk=id)
    try:
        handling.undo(event, request.user)
    except handling.Outdated:
        _say_outdated(request)
    return _back(request, event.case_id)


def _say_outdated(request: StaffRequest) -> None:
    text = _("Nothing was changed: a colleague or a caller has just changed this case.")
    messages.error(request, text)


def _back(request: StaffRequest, id: int) -> HttpResponse:
    if "in_inbox" in request.POST:
        return redirect(reverse("desk:inbox", query=request.GET, fragment=f"case-{id}"))
    return redirect("desk:case", id)


def _page(request: StaffRequest, form: CaseForm) -> HttpResponse:
    [row] = rows_of([form.case])
    context = row._asdict() | {
        "form": form,
        "history": list(_history(form.case)),
        "latest_reply": form.replies().exclude(email__state=Email.State.FAILED).last(),
        "emails": form.case.emails.filter(reply=None).reverse(),
        "is_email_set_up": bool(settings.EMAIL_SERVER),
        "undoable": handling.undoable(form.case),
        "others": inbox.other_cases(form.case)[:MOST_OTHER_CASES],
    }
    return render(request, "desk/case.html", context)


def _history(case: Case) -> Iterator[Entry]:
    """The latest first."""
    events = list(case.events.select_related("by", "email").reverse())
    calls = Call.objects.filter(pk__in=inbox.uuids(event.call_id for event in events))
    kept = set(map(str, calls.values_list("pk", flat=True)))
    for event in events:
        shown = {name: new for name, (_old, new) in event.changes.items()}
        shown.pop("identity_confirmed", None)  # it only follows from the order
        changes = [_described(name, new) for name, new in shown.items()]
        yield Entry(event, changes, event.call_id in kept)


def _described(name: str, value: Any) -> tuple[str, str]:
    field: Any = CaseForm.base_fields[name]
    match name:
        case "state":
            return _("State"), str(Case.State(value).label)
        case "kind":
            value = Case.Kind(value).label
        case "urgent":
            value = dict(field.choices)[value]
        case "owner":
            owner = User.objects.filter(pk=value).first()
            value = owner and field.label_from_instance(owner)
        case "order":
            value = Order.objects.filter(pk=value).values_list("number", flat=True).first()
        case "due_at" if value:
            value = dated(timezone.localtime(datetime.fromisoformat(value)))
    return field.label, value or "–"
