"""Who may do what. A role is a group of the same name, and includes the roles below it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import AnonymousUser, Group, User
from django.contrib.auth.views import redirect_to_login
from django.db import models, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

View = Callable[..., HttpResponseBase]


class Role(models.IntegerChoices):
    NONE = 0, _("No access")
    OPERATOR = 1, _("Operator")
    SUPERVISOR = 2, _("Supervisor")
    ADMIN = 3, _("Admin")


# An admin is a superuser, so that the desk and the admin site cannot disagree.
GROUPS = {Role.OPERATOR: "Operator", Role.SUPERVISOR: "Supervisor"}


class StaffRequest(HttpRequest):
    """A request that `requires` has let through."""

    user: User
    role: Role


def role_of(user: User | AnonymousUser) -> Role:
    if not user.is_active:
        return Role.NONE
    if user.is_superuser:
        return Role.ADMIN
    names = {group.name for group in user.groups.all()}
    return max((role for role, name in GROUPS.items() if name in names), default=Role.NONE)


def staff() -> models.QuerySet[User]:
    """Everyone who has a role."""
    has_role = Q(is_superuser=True) | Q(groups__name__in=GROUPS.values())
    return User.objects.filter(has_role, is_active=True).distinct().order_by("username")


@transaction.atomic
def assign(user: User, role: Role) -> None:
    user.is_staff = user.is_superuser = role == Role.ADMIN
    user.save()
    user.groups.remove(*Group.objects.filter(name__in=GROUPS.values()))
    if role in GROUPS:
        user.groups.add(Group.objects.get_or_create(name=GROUPS[role])[0])


def requires(least: Role) -> Callable[[View], View]:
    """Guard a view. What it shows is personal, so no browser or proxy may keep a copy."""

    def guard(view: View) -> View:
        @never_cache
        @wraps(view)
        def guarded(request: StaffRequest, **parts: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            request.role = role_of(request.user)
            if request.role < least:
                return render(request, "desk/forbidden.html", {"needed": least}, status=403)
            return view(request, **parts)

        return guarded

    return guard
