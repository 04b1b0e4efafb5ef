from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from voiceapp.desk import audit, roles
from voiceapp.desk.live import availability
from voiceapp.desk.models import AuditEvent
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.forms import AuditForm, ColleagueForm, RoleForm
from voiceapp.desk.views.paging import page_of


@requires(Role.ADMIN)
@sensitive_post_parameters()
def team(request: StaffRequest) -> HttpResponse:
    form = ColleagueForm(request.POST or None)
    form.fields["username"].widget.attrs["autofocus"] = False
    if form.is_valid():
        return _assign(request, form.save(), form.cleaned_data["role"])
    users = User.objects.filter(is_active=True).prefetch_related("groups").order_by("username")
    context = {
        "form": form,
        "roles": list(Role),
        "members": [(user, roles.role_of(user)) for user in users],
        "available": availability.available_operators(),
    }
    return render(request, "desk/team.html", context)


@requires(Role.ADMIN)
@require_POST
def change_role(request: StaffRequest, id: int) -> HttpResponse:
    # Nobody changes their own role, so there is always an admin left.
    user = get_object_or_404(User.objects.exclude(pk=request.user.pk), pk=id)
    form = RoleForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("Choose one of the roles."))
        return redirect("desk:team")
    return _assign(request, user, form.cleaned_data["role"])


@requires(Role.SUPERVISOR)
def audit_log(request: StaffRequest) -> HttpResponse:
    form = AuditForm(request.GET)
    events = AuditEvent.objects.order_by("-at")
    if form.is_valid():
        events = events.filter(**{key: value for key, value in form.cleaned_data.items() if value})
    return render(request, "desk/audit.html", {"form": form, "page": page_of(events, request)})


def _assign(request: StaffRequest, user: User, role: Role) -> HttpResponse:
    roles.assign(user, role)
    audit.log(request.user, audit.Action.ROLE, detail=f"{user}: {role.name.lower()}")
    saved = _("The role of %(name)s is now “%(role)s”.")
    messages.success(request, saved % {"name": user, "role": role.label})
    return redirect("desk:team")
