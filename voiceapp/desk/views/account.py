"""Signing in and out, and changing one's password. django-axes throttles sign-in attempts."""

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from voiceapp.desk.roles import Role, requires


class PasswordView(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "desk/password.html"
    success_url = reverse_lazy("desk:password")
    success_message = _("Your password is changed.")


sign_in = views.LoginView.as_view(template_name="desk/sign_in.html")
sign_out = views.LogoutView.as_view(next_page="desk:sign-in")
change_password = requires(Role.OPERATOR)(PasswordView.as_view())
