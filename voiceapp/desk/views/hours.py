from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from voiceapp.desk import audit
from voiceapp.desk.live import availability
from voiceapp.desk.models import OpeningHours
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.forms import DayHoursForm


@requires(Role.SUPERVISOR)
def hours(request: StaffRequest) -> HttpResponse:
    saved = {row["weekday"]: dict(row) for row in OpeningHours.objects.values()}
    week = {
        day: DayHoursForm(request.POST or None, prefix=str(day), initial=saved.get(day))
        for day in WEEKDAYS
    }
    if all(form.is_valid() for form in week.values()):
        with transaction.atomic():
            OpeningHours.objects.all().delete()
            OpeningHours.objects.bulk_create(
                OpeningHours(weekday=day, **form.cleaned_data)
                for day, form in week.items()
                if form.cleaned_data["opens"] is not None
            )
            audit.log(request.user, audit.Action.HOURS)
        messages.success(request, _("The opening hours are saved."))
        return redirect("desk:hours")
    context = {
        "week": [(WEEKDAYS[day], form) for day, form in week.items()],
        "is_open": availability.is_open(),
        "operators": availability.available_operators(),
    }
    return render(request, "desk/hours.html", context)
