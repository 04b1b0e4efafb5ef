"""Signing in and out, and changing one's password. django-axes throttles sign-in attempts."""

from typing import Any

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from voiceapp.desk import sessions
from voiceapp.desk.roles import Role, requires


class PasswordView(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "desk/password.html"
    success_url = reverse_lazy("desk:password")
    success_message = _("Your password is changed.")

    @transaction.atomic  # so that a socket always finds one of the two sessions valid
    def form_valid(self, form: Any) -> HttpResponse:
        session = self.request.session
        old_key = str(session.session_key)
        response = super().form_valid(form)
        session.save()
        sessions.note_successor(old_key, str(session.session_key))
        return response


sign_in = views.LoginView.as_view(template_name="desk/sign_in.html")
sign_out = views.LogoutView.as_view(next_page="desk:sign-in")
change_password = requires(Role.OPERATOR)(PasswordView.as_view())
