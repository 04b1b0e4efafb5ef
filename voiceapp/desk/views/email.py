"""One's own alerts and, for an admin, whether email works."""

from typing import Any
from uuid import uuid4

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from tools.language import packs
from voiceapp.desk import alerts
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.mail import outbox
from voiceapp.mail.models import Email, Subscription

MOST_LISTED = 20


class SubscriptionForm(forms.ModelForm):
    email = forms.EmailField(label=_("Your email address"), required=False, max_length=254)
    language = forms.ChoiceField(label=_("Language of the emails"), choices=settings.LANGUAGES)

    class Meta:
        model = Subscription
        fields = ("language", "urgent", "overdue")

    def __init__(self, user: User, data: Any) -> None:
        subscription = alerts.subscription_of(user)
        if subscription._state.adding and not user.email:  # or alerts already come in the default
            subscription.language = packs.supported(get_language() or "")
        super().__init__(data, instance=subscription, initial={"email": user.email})

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("email") == "" and (given["urgent"] or given["overdue"]):
            self.add_error("email", _("Give an address, or untick both boxes."))


@requires(Role.OPERATOR)
def email(request: StaffRequest) -> HttpResponse:
    form = SubscriptionForm(request.user, request.POST or None)
    if form.is_valid():
        address, subscription = form.cleaned_data["email"], form.save()
        User.objects.filter(pk=request.user.pk).update(email=address)
        messages.success(request, _("Your choices are saved."))
        if "test" in request.POST and address and settings.EMAIL_SERVER:
            outbox.add(Email.Kind.TEST, uuid4(), address, subscription.language, {})
            messages.success(request, _("A test email is on its way to you."))
        return redirect("desk:email")
    context = {"form": form, "server": settings.EMAIL_SERVER, "sender": settings.DEFAULT_FROM_EMAIL}
    if request.role == Role.ADMIN:
        context["told"] = alerts.subscribers(Email.Kind.URGENT)
        context["in_trouble"] = outbox.in_trouble().reverse()[:MOST_LISTED]
    return render(request, "desk/email.html", context)


@requires(Role.OPERATOR)
@require_POST
def send_again(request: StaffRequest, id: int) -> HttpResponse:
    email = get_object_or_404(Email, pk=id)
    outbox.send_again(email)
    return redirect("desk:case", email.case_id) if email.case_id else redirect("desk:email")
