"""The tools' admin, extended with agents, which the `tools` app cannot import."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display

from tools.admin.configs import ToolAdmin
from tools.admin.forms import ToolForm
from tools.admin.pages import page
from tools.admin.try_it import TryItForm
from tools.admin.widgets import apply_theme
from tools.definitions.declarations import DeclarationError
from tools.kinds.verdicts import reply_template
from tools.models import ToolConfig
from tools.results import Done, Result
from voiceapp.calls.admin.agents import prepare_after_saving
from voiceapp.calls.agents.tool_import import import_for
from voiceapp.calls.agents.usage import why_no_agent
from voiceapp.calls.models import Agent
from voiceapp.providers.builtin.dialogue import replies
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for


class AgentToolForm(ToolForm):
    agents = forms.ModelMultipleChoiceField(
        Agent.objects.all(),
        label=_("Agents"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "They share this tool: a change on this page applies to each one that is ticked."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        config = self.instance
        self.initial["agents"] = list(config.agents.all() if config.pk else Agent.objects.all()[:1])


class PasteForm(forms.Form):
    declarations = forms.CharField(
        label=_("Declarations"),
        widget=forms.Textarea({"rows": 16, "spellcheck": "false"}),
        help_text=_('One, such as {"type": "web_search"}, or a list in square brackets.'),
    )
    agent = forms.ModelChoiceField(Agent.objects.all(), label=_("Agent"), empty_label=None)


def _names(agents: Iterable[Agent]) -> str:
    return ", ".join(map(str, agents))


@admin.register(ToolConfig)
class AgentToolAdmin(ToolAdmin):
    form = AgentToolForm
    list_display = [*ToolAdmin.list_display[:2], "agent_names", *ToolAdmin.list_display[2:]]
    list_filter = [*ToolAdmin.list_filter, "agents"]
    actions_list = ["paste"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("agents")

    @display(description=_("Agents"))
    def agent_names(self, config: ToolConfig) -> str:
        return _names(config.agents.all()) or self.get_empty_value_display()

    def why_unused(self, config: ToolConfig) -> str:
        return why_no_agent(config) or super().why_unused(config)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        (title, first), *rest = super().get_fieldsets(request, obj)
        is_editable = not obj or self.has_change_permission(request, obj)
        fields = [*first["fields"], "agents" if is_editable else "agent_names"]
        return [(title, {"fields": fields}), *rest]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), "agent_names"]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        _rows, _counts, *obstacles = super().get_deleted_objects(objs, request)
        taken = _("%(tool)s, which these agents will lose: %(agents)s")
        rows = [
            taken % {"tool": config, "agents": names}
            if (names := _names(config.agents.all()))
            else str(config)
            for config in objs
        ]
        return rows, {self.opts.verbose_name_plural: len(rows)}, *obstacles

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        agents = list(form.cleaned_data["agents"])
        if without := [each for each in form.instance.agents.all() if each not in agents]:
            messages.info(request, _("These agents no longer have it: %s.") % _names(without))
        if agents:
            messages.info(request, _("It applies from the next call to: %s.") % _names(agents))
        else:
            messages.warning(request, _("No agent has it, so no call uses it."))
        form.instance.agents.set(agents)
        for agent in agents:
            prepare_after_saving(agent)

    def spoken_reply(self, form: TryItForm, result: Result) -> str:
        if not isinstance(result, Done):
            return super().spoken_reply(form, result)
        phrasebook = phrasebook_for(form.cleaned_data["language"])
        if template := reply_template(form.tool.spec, result.json, phrasebook.language):
            try:
                return replies.from_template(template, form.arguments | result.json, phrasebook)
            except KeyError as field:
                return _("(The reply template names %s, which this result lacks.)") % field
        return replies.from_result(result, phrasebook)

    @action(
        description=_("Paste declarations"), icon="content_paste", permissions=["add", "change"]
    )
    def paste(self, request: HttpRequest) -> HttpResponse:
        form = PasteForm(request.POST or None)
        apply_theme(form)
        try:
            if form.is_valid():
                agent = form.cleaned_data["agent"]
                for each in import_for(agent, form.cleaned_data["declarations"]):
                    self.log_change(request, each.config, str(_("Pasted as a declaration.")))
                    (messages.warning if each.notes else messages.success)(request, str(each))
                prepare_after_saving(agent)
                return redirect("admin:tools_toolconfig_changelist")
        except DeclarationError as error:
            form.add_error("declarations", str(error))
        return page(self, request, "sheet", title=_("Import these tools"), form=form)
