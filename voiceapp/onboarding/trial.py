"""Trying a conversation: the call page in a frame, and beside it how each turn was answered."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from tools.admin.pages import page
from tools.admin.widgets import apply_theme
from voiceapp.calls.agents.profile import problems_of
from voiceapp.calls.entry.admission import CallRefused, admit
from voiceapp.calls.entry.api import admitted
from voiceapp.calls.models import Agent, Call
from voiceapp.desk.history.timeline import rows_of
from voiceapp.onboarding.turns import turns_in


class CallerForm(forms.Form):
    email = forms.EmailField(
        label=_("Call as a signed-in customer"),
        required=False,
        max_length=254,
        help_text=_("Give their email address before you call, or leave it empty to be a guest."),
    )


def trial(request: HttpRequest, id: int) -> HttpResponse:
    agent = get_object_or_404(Agent, pk=id)
    if request.method == "POST":
        return _start(request, agent)
    apply_theme(caller := CallerForm())
    off = "" if agent.enabled else _("It is switched off for callers, but you can try it here.")
    return page(
        admin.site.get_model_admin(Agent),
        request,
        "onboarding/trial",
        title=_("Try a conversation"),
        original=agent,
        agents=Agent.objects.all(),
        caller=caller,
        notice=" ".join(problems_of(agent)) or off,
    )


def turns(request: HttpRequest, id: int, call_id: UUID) -> HttpResponse:
    call = get_object_or_404(Call, pk=call_id, agent=id, is_rehearsal=True)
    has_model = call.provider != "builtin" or bool(settings.LLM_URL)
    context = {"call": call, "turns": turns_in(rows_of(call)), "has_model": has_model}
    return render(request, "admin/onboarding/turns.html", context)


def _start(request: HttpRequest, agent: Agent) -> HttpResponse:
    """Answers as the caller API does. The call is a rehearsal, so it changes and counts nothing."""
    if not (caller := CallerForm(request.POST)).is_valid():
        return JsonResponse({"error": caller.errors["email"][0]}, status=400)
    try:
        call = admit(
            agent,
            language=request.POST.get("language", ""),
            email=caller.cleaned_data["email"].lower(),
            is_rehearsal=True,
        )
    except CallRefused as refusal:
        return JsonResponse({"error": str(refusal)}, status=refusal.status)
    return admitted(request, call)


def _for_admins(view: Any) -> Any:
    """A trial can hear any customer's orders."""

    def guarded(request: HttpRequest, **parts: Any) -> HttpResponse:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **parts)

    return admin.site.admin_view(guarded)


urlpatterns = [
    path("<int:id>/", _for_admins(trial), name="trial"),
    path("<int:id>/<uuid:call_id>/", _for_admins(turns)),
]
