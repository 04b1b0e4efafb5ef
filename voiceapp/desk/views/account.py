"""Signing in and out. django-axes throttles the attempts."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash, views
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from voiceapp.desk.roles import Role, StaffRequest, requires

sign_in = views.LoginView.as_view(template_name="desk/sign_in.html")
sign_out = views.LogoutView.as_view(next_page="desk:sign-in")


@requires(Role.OPERATOR)
@sensitive_post_parameters()
def change_password(request: StaffRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed."))
        return redirect("desk:password")
    return render(request, "desk/password.html", {"form": form})
