from dataclasses import dataclass

from django.urls import reverse_lazy
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from voiceapp.desk.roles import Role


@dataclass(frozen=True)
class Section:
    url: Promise
    title: Promise
    icon: str
    role: Role


SECTIONS = [
    Section(reverse_lazy("desk:board"), _("Live calls"), "graphic_eq", Role.OPERATOR),
    Section(reverse_lazy("desk:inbox"), _("Inbox"), "inbox", Role.OPERATOR),
    Section(reverse_lazy("desk:history"), _("History"), "history", Role.OPERATOR),
    Section(reverse_lazy("desk:reports"), _("Reports"), "bar_chart", Role.SUPERVISOR),
    Section(reverse_lazy("desk:teaching"), _("Teaching"), "school", Role.SUPERVISOR),
    Section(reverse_lazy("desk:hours"), _("Opening hours"), "schedule", Role.SUPERVISOR),
    Section(reverse_lazy("desk:audit"), _("Audit log"), "fact_check", Role.SUPERVISOR),
    Section(reverse_lazy("desk:team"), _("Team"), "group", Role.ADMIN),
    Section(reverse_lazy("desk:privacy"), _("Customer data"), "shield_person", Role.ADMIN),
    Section(reverse_lazy("admin:index"), _("Agents and tools"), "tune", Role.ADMIN),
]
