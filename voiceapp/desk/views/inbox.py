from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from voiceapp.calls.models import Call
from voiceapp.desk import inbox
from voiceapp.desk.history import timeline
from voiceapp.desk.live.callers import callers_of
from voiceapp.desk.models import Task
from voiceapp.desk.roles import Role, StaffRequest, requires, staff
from voiceapp.desk.views.forms import ItemForm
from voiceapp.desk.views.paging import page_of


@requires(Role.OPERATOR)
def items(request: StaffRequest) -> HttpResponse:
    inbox.collect_unknown_outcomes()
    tabs = {
        "open": (_("To do"), inbox.OPEN, "created_at"),
        "mine": (_("Mine"), inbox.OPEN & Q(owner=request.user), "created_at"),
        "closed": (_("Closed"), inbox.CLOSED, "-created_at"),
    }
    shown = request.GET.get("show", "") if request.GET.get("show") in tabs else "open"
    _title, which, order = tabs[shown]
    page = page_of(inbox.listing(which).order_by(order), request)
    context = {
        "tabs": [(name, title) for name, (title, *_rest) in tabs.items()],
        "shown": shown,
        "page": page,
        "rows": _with_callers(inbox.load(page.rows)),
        "staff": list(staff()),
    }
    return render(request, "desk/inbox.html", context)


@requires(Role.OPERATOR)
@require_POST
def change(request: StaffRequest, source: str, id: int) -> HttpResponse:
    if source not in inbox.SOURCES:
        raise Http404
    item, form = get_object_or_404(inbox.SOURCES[source], pk=id), ItemForm(request.POST)
    now = f"{item.state}:{item.owner_id or ''}"
    if request.POST.get("shown", now) != now:
        messages.error(request, _("Nothing was changed: a colleague has just changed this item."))
    elif form.is_valid():
        state, owner = form.cleaned_data["state"] or item.state, form.cleaned_data["owner"]
        # Whoever closes an item that nobody owns is the one who dealt with it.
        owner = owner or (None if state == inbox.State.OPEN else request.user)
        inbox.change(item, state=state, owner=owner)
    else:
        messages.error(request, _("Nothing was changed: that owner or state no longer exists."))
    return redirect(reverse("desk:inbox", query=request.GET, fragment=f"{source}-{id}"))


def _with_callers(found: list[tuple[str, inbox.Item]]) -> list[tuple]:
    """A task says only what to do: its call says for whom, and about what."""
    ids = [item.call_id for _source, item in found if isinstance(item, Task)]
    calls = list(Call.objects.filter(pk__in=ids))
    topics = timeline.topics_of(calls)
    about = {str(each.call.pk): (each, topics.get(each.call.pk)) for each in callers_of(calls)}
    return [(source, item, *about.get(str(item.call_id), (None, None))) for source, item in found]
