"""The tools' admin, extended with agents, which the `tools` app cannot import."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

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
from voiceapp.calls.admin.ticks import Ticks, apply_only_changed_ticks
from voiceapp.calls.agents.tool_import import import_for
from voiceapp.calls.models import Agent
from voiceapp.providers.builtin.dialogue import replies
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for


class AgentToolForm(ToolForm):
    agents = forms.ModelMultipleChoiceField(
        Agent.objects.all(), label=_("Agents"), required=False, widget=Ticks
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        config = self.instance
        self.initial["agents"] = list(config.agents.all() if config.pk else Agent.objects.all()[:1])
        apply_only_changed_ticks(self, "agents")


class PasteForm(forms.Form):
    declarations = forms.CharField(
        label=_("Declarations"),
        widget=forms.Textarea({"rows": 16, "spellcheck": "false"}),
        help_text=_('One, such as {"type": "web_search"}, or a list in square brackets.'),
    )
    agent = forms.ModelChoiceField(Agent.objects.all(), label=_("Agent"), empty_label=None)


@admin.register(ToolConfig)
class AgentToolAdmin(ToolAdmin):
    form = AgentToolForm
    first_fields = [*ToolAdmin.first_fields, "agents"]
    actions_list = ["paste"]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        form.instance.agents.set(form.cleaned_data["agents"])
        for agent in form.cleaned_data["agents"]:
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
