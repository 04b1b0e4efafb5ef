from typing import Any

from django.contrib import admin
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import action, display

from tools.admin.pages import page
from tools.admin.widgets import as_json
from voiceapp.calls.admin.agent_form import AgentForm
from voiceapp.calls.admin.ticks import Ticks
from voiceapp.calls.agents.profile import setup_for
from voiceapp.calls.agents.tool_import import preview
from voiceapp.calls.models import Agent
from voiceapp.calls.models.agent import PROVIDER_CHOICES
from voiceapp.calls.tasks import prepare_agent
from voiceapp.providers.catalogue import PROVIDERS, provider_named


def prepare_after_saving(agent: Agent) -> None:
    """Have a worker fetch its models and render its phrases, so that no caller waits for them."""
    transaction.on_commit(lambda: prepare_agent.delay(agent.pk), robust=True)


@admin.register(Agent)
class AgentAdmin(ModelAdmin):
    form = AgentForm
    list_display = ["name", "slug", "provider_names", "language_codes", "phone_number"]
    prepopulated_fields = {"slug": ["name"]}
    actions_detail = ["show_preview"]
    change_form_before_template = "admin/tools/status.html"
    fieldsets = [
        (None, {"fields": ["name", "slug", "instructions", "greeting"]}),
        (_("Languages"), {"fields": ["first_language", "languages"]}),
        (_("Tools"), {"fields": ["tools"]}),
        (_("Voice"), {"fields": ["provider", "fallback_provider", "model", "voice"]}),
        (_("Listening"), {"fields": ["turn_detection", "silence_ms", "key_terms"]}),
        (
            _("Ways in"),
            {"fields": ["allowed_origins", "phone_number", "transfer_number", "record_calls"]},
        ),
    ]

    @display(description=_("provider"))
    def provider_names(self, agent: Agent) -> str:
        return ", ".join(str(dict(PROVIDER_CHOICES).get(name, name)) for name in agent.providers)

    @display(description=_("languages"))
    def language_codes(self, agent: Agent) -> str:
        return ", ".join(agent.languages)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "tools":  # without the button that adds one in a pop-up
            return db_field.formfield(widget=Ticks)
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "instructions":
            field.widget.attrs["rows"] = 8
        return field

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """The default agent stays: calls that name no agent need it."""
        is_default = obj is not None and obj == Agent.objects.named(None)
        return not is_default and super().has_delete_permission(request, obj)

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if agent := Agent.objects.filter(pk=context["object_id"]).first():
            problems = (
                provider_named(name).problem(setup_for(agent, name, language)[0])
                for name in agent.providers
                for language in agent.languages
            )
            context["notice"] = " ".join(dict.fromkeys(filter(None, problems)))
        return super().render_change_form(request, context, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        prepare_after_saving(form.instance)

    @action(description=_("Preview"), url_path="preview", icon="visibility", permissions=["view"])
    def show_preview(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not (agent := self.get_object(request, object_id)):
            raise Http404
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
