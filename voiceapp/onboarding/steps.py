"""The admin's first page: the steps of setting up, each with what `doctor` finds of it.

Only checks that load no model and ask no other server belong here.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import escape
from django.utils.translation import gettext as _

from voiceapp.calls.entry.api import own_origin
from voiceapp.calls.models import Agent
from voiceapp.doctor import (
    agents,
    calls,
    deployment,
    documents,
    installation,
    mail,
    refusals,
    shops,
)
from voiceapp.doctor.findings import Finding, page_of

WORST_FIRST = ("fault", "warning", "todo", "ok")


@dataclass
class Step:
    name: str
    title: str
    checks: Sequence[Callable[[], Iterator[Finding]]]
    links: Sequence[tuple[str, str]] = ()  # a label and an address
    to_copy: Sequence[tuple[str, str]] = ()  # what to do with a text, and the text
    is_optional: bool = False
    note: str = ""  # what to know, even once it is done

    @cached_property
    def findings(self) -> list[Finding]:
        found = (finding for check in self.checks for finding in check())
        return sorted(found, key=lambda finding: WORST_FIRST.index(finding.level))

    @property
    def level(self) -> str:
        return self.findings[0].level if self.findings else "ok"

    @property
    def badge(self) -> tuple[str, str]:
        """Its colour in the theme, and its text."""
        return {
            "fault": ("danger", _("Not working")),
            "warning": ("warning", _("Needs a look")),
            "todo": ("", _("Optional")) if self.is_optional else ("primary", _("Not done yet")),
            "ok": ("success", _("Done")),
        }[self.level]


def first_page(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """Staff who are not admins get the plain list of what they may open."""
    if not request.user.is_superuser:
        return context
    steps = _steps(settings.PUBLIC_URL or own_origin(request))
    needed = [step for step in steps if not step.is_optional]
    checks = [
        installation.data_directory,
        installation.signing_keys,
        installation.lost_keys,
        installation.secrets,
        installation.sweep,
        refusals.refused_calls,
        agents.tools,
    ]
    return context | {
        "title": _("Getting started"),
        "steps": steps,
        "needed": len(needed),
        "done": sum(step.level == "ok" for step in needed),
        "others": [each for check in checks for each in check() if each.level != "ok"],
    }


def _steps(server: str) -> list[Step]:
    agent = Agent.objects.named(None)
    agent_page = page_of(agent)
    return [
        Step(
            "orders",
            _("Your orders"),
            [shops.orders, shops.sources],
            [
                (
                    _("Connect Shopify or WooCommerce"),
                    reverse("admin:orders_connection_changelist"),
                ),
                (_("Import orders"), reverse("admin:orders_upload_add")),
                (_("See the orders"), reverse("admin:orders_order_changelist")),
            ],
        ),
        Step(
            "documents",
            _("Your FAQ and policies"),
            [documents.documents],
            [
                (_("Upload documents"), reverse("admin:tools_document_add")),
                (_("See the documents"), reverse("admin:tools_document_changelist")),
            ],
        ),
        Step(
            "rules",
            _("Delivery and returns"),
            [shops.rules],
            [
                (
                    _("Set the delivery options and the return window"),
                    reverse("admin:orders_shop_changelist") + "?open",
                )
            ],
        ),
        Step(
            "voice",
            _("Voice and languages"),
            [agents.voices, deployment.provider_addresses],
            [(_("Choose the greeting, languages and voice"), agent_page)],
        ),
        Step(
            "call",
            _("A test call"),
            [calls.latest_call],
            [(_("Try a conversation"), reverse("trial", args=[agent.pk]))],
        ),
        Step(
            "widget",
            _("The widget on your site"),
            [deployment.widget, deployment.address],
            [(_("List your site"), f"{agent_page}#id_allowed_origins")],
            list(_snippets(server, agent)),
            note=_what_guests_miss(),
        ),
        Step(
            "phone",
            _("The phone"),
            [deployment.telephone],
            [(_("Set the agent's phone numbers"), f"{agent_page}#id_phone_number")],
            list(_webhook()),
            is_optional=True,
        ),
        Step(
            "team",
            _("Your team"),
            [deployment.staff],
            [
                (_("Add colleagues"), reverse("desk:team")),
                (_("Set the opening hours"), reverse("desk:hours")),
            ],
            is_optional=True,
        ),
        Step(
            "email",
            _("Email"),
            [mail.email],
            [(_("Choose your alerts"), reverse("desk:email"))],
            is_optional=True,
        ),
    ]


def _what_guests_miss() -> str:
    rule = _(
        "A guest hears no tracking number or total, even with a proof. "
        "For those, your site must sign its customers in."
    )
    if settings.EMAIL_SERVER:
        return " ".join([rule, _("A guest can have the tracking link emailed.")])
    return " ".join([rule, _("Once email is set up, a guest can have the tracking link emailed.")])


def _webhook() -> Iterator[tuple[str, str]]:
    """Twilio can call only a public https address."""
    if settings.PUBLIC_URL.startswith("https:"):
        hint = _("In Twilio, give this as the number's voice webhook:")
        yield hint, f"{settings.PUBLIC_URL}/twilio/voice/"


def _snippets(server: str, default: Agent) -> Iterator[tuple[str, str]]:
    """A browser would block the widget of an agent that lists no site."""
    for agent in Agent.objects.filter(enabled=True).exclude(allowed_origins=[]):
        choice = "" if agent == default else f' data-agent="{agent.slug}"'
        yield (
            _("For %s, paste this into every page of your site, before </body>:") % agent,
            f'<script src="{escape(server)}{reverse("widget")}"{choice} async></script>',
        )
