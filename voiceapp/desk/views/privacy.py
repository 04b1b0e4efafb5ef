import json

from django.conf import settings
from django.contrib import messages
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from voiceapp.desk import audit
from voiceapp.desk.history.erasing import Person
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.downloads import download
from voiceapp.desk.views.forms import CustomerForm


@requires(Role.ADMIN)
def customer(request: StaffRequest) -> HttpResponse:
    """Even the search is a POST, which keeps the customer out of URLs and access logs."""
    form = CustomerForm(request.POST or None)
    context = {"form": form, "retention_days": settings.RETENTION_DAYS}
    if form.is_valid():
        person = form.cleaned_data["customer"]
        match request.POST.get("action"):
            case "export":
                return _export(request, person)
            case "erase":
                return _erase(request, person)
        context |= {
            "person": person,
            "orders": person.orders().count(),
            "calls": person.calls_to_erase().count(),
            "recorded": [call for call in person.own_calls() if call.recording],
        }
    return render(request, "desk/privacy.html", context)


def _export(request: StaffRequest, person: Person) -> HttpResponse:
    audit.log(request.user, audit.Action.EXPORT)
    content = json.dumps(person.export(), cls=DjangoJSONEncoder, indent=2, ensure_ascii=False)
    return download("customer.json", "application/json", content)


def _erase(request: StaffRequest, person: Person) -> HttpResponse:
    calls, orders = person.erase()
    audit.log(request.user, audit.Action.ERASE)
    erased = _("Erased. Calls: %(calls)d. Orders: %(orders)d.")
    messages.success(request, erased % {"calls": calls, "orders": orders})
    return redirect("desk:privacy")
