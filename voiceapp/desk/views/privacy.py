import json
from collections import Counter
from itertools import groupby
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from voiceapp.desk import audit
from voiceapp.desk.privacy import listed, matches
from voiceapp.desk.privacy.people import MOST_PEOPLE
from voiceapp.desk.privacy.selection import KINDS, LABELS, MOST_OF_A_KIND, Selection
from voiceapp.desk.privacy.subject import Match
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.downloads import download
from voiceapp.desk.views.forms import CustomerForm


@requires(Role.ADMIN)
def customer(request: StaffRequest) -> HttpResponse:
    """Even the search is a POST, which keeps the customer out of URLs and access logs."""
    form = CustomerForm(request.POST or None)
    context = {"form": form, "retention_days": settings.RETENTION_DAYS}
    if form.is_valid():
        query = form.cleaned_data["customer"]
        try:
            match request.POST.get("action"):
                case "export":
                    return _export(request, _ticked(request), query)
                case "erase":
                    _erase(request, _ticked(request))
                    if not (kept := listed.remaining(request.POST.get("listed", ""))):
                        return redirect("desk:privacy")
                    context |= {"kept": len(kept), **_sections(kept)}
                case _:
                    context |= _listing(matches.find(query))
        except ValidationError as fault:
            form.add_error(None, fault)
    return render(request, "desk/privacy.html", context)


def _listing(found: matches.Matches) -> dict[str, Any]:
    people = found.people
    return {
        "found": found,
        **_sections([match for each in found.by_kind.values() for match in each]),
        "choices": (people.alike if people.is_certain else people.fitting)[:MOST_PEOPLE],
        "most": MOST_OF_A_KIND,
    }


def _sections(shown: list[Match]) -> dict[str, Any]:
    by_kind = groupby(shown, lambda match: match.kind)
    return {
        "sections": [(LABELS[kind], list(each)) for kind, each in by_kind],
        "listed": listed.packed(shown),
    }


def _ticked(request: StaffRequest) -> Selection:
    ticked = Selection(request.POST.getlist("item"))
    if not ticked.counts():
        raise ValidationError(_("Nothing was done: no item is ticked, or none still exists."))
    return ticked


def _export(request: StaffRequest, ticked: Selection, query: str) -> HttpResponse:
    audit.log(request.user, audit.Action.EXPORT)
    content = json.dumps(ticked.export(query), cls=DjangoJSONEncoder, indent=2, ensure_ascii=False)
    return download("customer.json", "application/json", content)


def _erase(request: StaffRequest, ticked: Selection) -> None:
    if erased := ticked.erase():
        audit.log(request.user, audit.Action.ERASE)
        messages.success(request, _("Erased. %(counts)s") % {"counts": _in_words(erased)})
    if kept := ticked.counts():
        text = _(
            "Kept, because an order, request or inbox item of theirs was not ticked. %(counts)s"
        )
        messages.error(request, text % {"counts": _in_words(kept)})


def _in_words(counts: Counter[type[Model]]) -> str:
    return " ".join(
        _("%(kind)s: %(count)d.") % {"kind": KINDS[model], "count": count}
        for model, count in counts.items()
    )
