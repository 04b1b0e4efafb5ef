from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display

from tools.admin.merging import MergingAdmin
from tools.admin.pages import COLOURS, page
from tools.admin.widgets import as_json
from tools.models import ToolRun
from voiceapp.calls.admin.agent_form import AgentForm
from voiceapp.calls.agents.profile import problems_of
from voiceapp.calls.agents.tool_import import preview
from voiceapp.calls.models import Agent, Call
from voiceapp.calls.models.agent import PROVIDER_CHOICES
from voiceapp.calls.tasks import prepare_agent
from voiceapp.providers.catalogue import PROVIDERS


def prepare_after_saving(agent: Agent) -> None:
    """Have a worker fetch its models and render its phrases, so that no caller waits for them."""
    transaction.on_commit(lambda: prepare_agent.delay(agent.pk), robust=True)


@admin.register(Agent)
class AgentAdmin(MergingAdmin):
    form = AgentForm
    list_display = ["name", "slug", "state", "provider_names", "language_codes", "phone_number"]
    prepopulated_fields = {"slug": ["name"]}
    actions_detail = ["try_conversation", "show_preview"]
    change_form_before_template = "admin/tools/status.html"
    fieldsets = [
        (None, {"fields": ["name", "slug", "enabled", "instructions", "greeting"]}),
        (_("Languages"), {"fields": ["first_language", "languages"]}),
        (_("Tools"), {"fields": ["tools"]}),
        (_("Voice"), {"fields": ["provider", "fallback_provider", "model", "voice"]}),
        (_("Listening"), {"fields": ["turn_detection", "silence_ms", "key_terms"]}),
        (
            _("Widget and phone"),
            {"fields": ["allowed_origins", "phone_number", "transfer_number", "record_calls"]},
        ),
    ]

    def view_on_site(self, agent: Agent) -> str:
        return reverse("call", query={"agent": agent.slug})

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """A new agent starts with the default one's tools."""
        tools = Agent.objects.named(None).tools.values_list("pk", flat=True)
        return {"tools": list(tools), **super().get_changeform_initial_data(request)}

    @display(description=_("state"), label=COLOURS)
    def state(self, agent: Agent) -> tuple[str, Any]:
        if not agent.enabled:
            return "", _("Switched off")
        if problems_of(agent):
            return "danger", _("A provider cannot work yet")
        has_tools = agent.tools.filter(enabled=True).exists()
        return ("success", _("On")) if has_tools else ("warning", _("No tools"))

    @display(description=_("provider"))
    def provider_names(self, agent: Agent) -> str:
        return ", ".join(str(dict(PROVIDER_CHOICES).get(name, name)) for name in agent.providers)

    @display(description=_("languages"))
    def language_codes(self, agent: Agent) -> str:
        return ", ".join(agent.languages)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "tools":  # without the button that adds one in a pop-up
            return db_field.formfield(widget=forms.CheckboxSelectMultiple)
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "instructions":
            field.widget.attrs["rows"] = 8
        return field

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The default agent stays: calls that name no agent need it."""
        is_default = obj is not None and obj == Agent.objects.named(None)
        return not is_default and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its rehearsals go with it. Its real calls keep it, and are counted rather than listed."""
        calls = Call.objects.filter(agent__in=objs).filter(
            Q(is_rehearsal=False) | Q(state__in=Call.LIVE)
        )
        kept = _(
            "Its calls in History: %d. Switch the agent off instead, "
            "and delete it once they have expired."
        )
        protected = [kept % count] if (count := calls.count()) else []
        forbidden = {str(each) for each in objs if not self.has_delete_permission(request, each)}
        return (
            list(map(str, objs)),
            {self.opts.verbose_name_plural: len(objs)},
            forbidden,
            protected,
        )

    def delete_model(self, request: HttpRequest, obj: Agent) -> None:
        self.delete_queryset(request, Agent.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        rehearsals = Call.objects.filter(agent__in=queryset, is_rehearsal=True)
        ToolRun.objects.filter(call_id__in=rehearsals.values("pk")).delete()
        rehearsals.delete()
        super().delete_queryset(request, queryset)

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if agent := Agent.objects.filter(pk=context["object_id"]).first():
            off = "" if agent.enabled else _("It is switched off, so it takes no calls.")
            context["notice"] = " ".join(problems_of(agent)) or off
        return super().render_change_form(request, context, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        prepare_after_saving(form.instance)
        has_new_sites = "allowed_origins" in form.changed_data and form.instance.allowed_origins
        if has_new_sites and request.user.is_superuser:
            link = '<a class="underline" href="{}#step-widget">{}</a>'
            text = _("Next, copy the widget's snippet into your site.")
            self.message_user(request, format_html(link, reverse("admin:index"), text))

    def has_try_permission(self, request: HttpRequest, object_id: Any = None) -> bool:
        return request.user.is_superuser

    @action(description=_("Try a conversation"), url_path="try", icon="forum", permissions=["try"])
    def try_conversation(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return redirect("trial", self._agent(request, object_id).pk)

    @action(description=_("Preview"), url_path="preview", icon="visibility", permissions=["view"])
    def show_preview(self, request: HttpRequest, object_id: str) -> HttpResponse:
        agent = self._agent(request, object_id)
        provider = request.GET.get("provider", "")
        provider = provider if provider in PROVIDERS else agent.providers[0]
        return page(
            self,
            request,
            "calls/preview",
            title=_("What the provider is sent"),
            original=agent,
            providers=PROVIDER_CHOICES,
            provider=provider,
            preview=as_json(preview(agent, provider)),
        )

    def _agent(self, request: HttpRequest, object_id: str) -> Agent:
        if not (agent := self.get_object(request, object_id)):
            raise Http404
        return agent
