from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.admin import StackedInline
from unfold.decorators import action, display

from tools.admin.forms import ServerToolForm, ToolForm, form_for, has_choices, option_names
from tools.admin.merging import MergingAdmin
from tools.admin.pages import COLOURS, page
from tools.admin.timings import BUDGET_MS, FAILED, timings_of
from tools.admin.try_it import Trial, TryItForm
from tools.admin.widgets import as_json
from tools.definitions.checks import warnings
from tools.definitions.toolbox import problem, toolbox_for
from tools.fields import is_stored
from tools.kinds.base import Kind
from tools.kinds.catalogue import KINDS, kind_of
from tools.kinds.http import HttpFunction
from tools.kinds.mcp import McpServer
from tools.kinds.python import PythonFunction
from tools.kinds.remote import RemoteKind
from tools.models import ServerTool, ToolConfig
from tools.outbound import OutboundError
from tools.registry import python_tools
from tools.results import STAFF_NOTE, Error, NeedsConfirmation, Result, for_model


class ServerToolInline(StackedInline):
    model = ServerTool
    form = ServerToolForm
    extra = 0
    can_delete = False
    fieldsets = [
        (None, {"fields": [("enabled", "changes_things"), "description"]}),
        (
            _("Wording"),
            {"fields": ["examples", "reply", "read_back", "follow_ups"], "classes": ["collapse"]},
        ),
    ]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("tools.change_toolconfig")


class ToolAdmin(MergingAdmin):
    form = ToolForm
    list_display = ["name", "kind", "state", "median", "p95", "failure_rate"]
    list_filter = ["kind", "enabled"]
    search_fields = ["name", "description"]
    actions_detail = ["try_it"]
    actions_submit_line = ["save_and_discover"]
    change_form_before_template = "admin/tools/status.html"

    # The list

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        for config in changelist.result_list:
            config.timings = timings_of(config)
        return changelist

    @display(description=_("state"), label=COLOURS)
    def state(self, config: Any) -> tuple[str, Any]:
        if problem(config):
            return "danger", _("Cannot work yet")
        if not config.enabled:
            return "", _("Switched off")
        if why := self.why_unused(config):
            return "warning", why
        if config.timings and config.timings.over_budget:
            return "warning", _("Over the 3 s budget")
        return ("warning", _("No documents")) if kind_of(config).notice() else ("success", _("On"))

    def why_unused(self, config: ToolConfig) -> str:
        """For a tool that is switched on and can work."""
        return kind_of(config).lack()

    @display(description=_("median time"))
    def median(self, config: Any) -> str | None:
        return config.timings and f"{config.timings.median_ms} ms"

    @display(description=_("95th percentile"))
    def p95(self, config: Any) -> str | None:
        return config.timings and f"{config.timings.p95_ms} ms"

    @display(description=_("failures"))
    def failure_rate(self, config: Any) -> str | None:
        if not (timings := config.timings):
            return None
        return _("%(rate)s of %(runs)d") % {
            "rate": f"{timings.failure_rate:.0%}",
            "runs": timings.runs,
        }

    # The form

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        taken = set(ToolConfig.objects.values_list("name", flat=True))
        chosen = request.GET.get("kind") in KINDS and request.GET.get("name") not in taken
        if chosen or not self.has_add_permission(request):
            return super().add_view(request, *args, **kwargs)
        unused = [tool for name, tool in python_tools.items() if name not in taken]
        return page(self, request, "tools/choose", title=_("Add a tool"), python_tools=unused)

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        kwargs["form"] = form_for(_kind(request, obj), self.form)
        return super().get_form(request, obj, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if isinstance(_kind(request, obj), PythonFunction) else []

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        kind = _kind(request, obj)
        own = option_names(kind)
        running = ["timeout_s", "slow", "needs_verified_caller"]
        wording = [] if isinstance(kind, McpServer) else ["examples", "reply"]
        if isinstance(kind, RemoteKind):
            running.append("needs_proved_order")
            own += (
                ["new_secret", "forget_secret"] if is_stored(kind.config.secret) else ["new_secret"]
            )
        if isinstance(kind, HttpFunction):
            own.insert(0, "parameters")
        if kind.config.kind == "function":
            wording += ["role", "follow_ups"]
        if has_choices(kind):
            wording.append("choice_examples")
        # A Python tool that words its own read-back always changes things.
        if isinstance(kind, HttpFunction) or (
            isinstance(kind, PythonFunction) and not kind.tools()[0].read_back
        ):
            running += ["changes_things", "read_back"]
        if kind.config.kind in ("function", "mcp"):
            running.append("success")
        sections = [
            (None, ["name", "description", "enabled"]),
            (kind.config.get_kind_display(), own),
            (_("Timing and trust"), running),
            (_("Built-in engine"), wording),
        ]
        phrases = ["start_phrase", "waiting_phrases", "failure_phrase"]
        return [
            *((title, {"fields": fields}) for title, fields in sections if fields),
            (_("Phrases"), {"fields": phrases, "classes": ["collapse"]}),
        ]

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        return [ServerToolInline] if obj and obj.server_tools.exists() else []

    def get_actions_submit_line(self, request: HttpRequest, object_id: Any) -> list[Any]:
        config = self.get_object(request, object_id)
        is_server = config and config.kind == "mcp"
        return super().get_actions_submit_line(request, object_id) if is_server else []

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if config := ToolConfig.objects.filter(pk=context["object_id"]).first():
            off = "" if config.enabled else _("It is switched off, so no call uses it.")
            context["notice"] = (
                problem(config) or off or self.why_unused(config) or kind_of(config).notice()
            )
            runs = config.runs.order_by("started_at")
            context["failure"] = runs.filter(state__in=FAILED).last()
            context["refusal"] = runs.filter(state="refused", output__error="refused").last()
        return super().render_change_form(request, context, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        for warning in warnings(form.instance, toolbox_for(ToolConfig.objects.all())):
            messages.warning(request, warning)

    # Discovery waits for the server, so it comes after the form's transaction.

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        request.discovering = None
        response = super().changeform_view(request, *args, **kwargs)
        if not (config := request.discovering):
            return response
        try:
            for reason in McpServer(config).discover():
                messages.warning(request, _("Left out: %s") % reason)
            found = _("Tools found on the server: %d. Tick those to offer, below, and save.")
            messages.info(request, found % config.server_tools.count())
        except OutboundError as error:
            messages.error(request, _("The server's tools could not be listed. %s") % error)
        return redirect("admin:tools_toolconfig_change", config.pk)

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if obj.kind == "mcp" and (
            "server_url" in form.changed_data or not obj.server_tools.exists()
        ):
            request.discovering = obj

    @action(description=_("Save and discover"), permissions=["change"])
    def save_and_discover(self, request: Any, config: ToolConfig) -> None:
        request.discovering = config

    @action(description=_("Try it"), url_path="try", icon="play_arrow", permissions=["change"])
    def try_it(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not (config := self.get_object(request, object_id)):
            raise Http404
        kind = kind_of(config)
        context = {"title": _("Try %s") % config, "original": config, "notice": kind.problem()}
        if not kind.problem():
            tools = {tool.spec.name: tool for tool in kind.tools()}
            tool = tools.get(request.GET.get("tool", "")) or next(iter(tools.values()))
            form = TryItForm(tool, request.POST or None)
            context |= {"form": form, "tools": list(tools), "spec": tool.spec}
            if form.is_valid():
                context |= self._report(form, trial := form.run())
                if not trial.is_repeat:
                    self.log_change(request, config, str(_("Tried it.")))
        return page(self, request, "tools/try", **context)

    def _report(self, form: TryItForm, trial: Trial) -> dict[str, Any]:
        # The page that comes back is a new form: its button must not repeat the change unasked.
        unticked = {name: value for name, value in form.data.items() if name != "confirmed"}
        return {
            "form": TryItForm(form.tool, unticked),
            "trial": trial,
            "ms": trial.ms,
            "over_budget": trial.ms > BUDGET_MS,
            "output": as_json(for_model(trial.result)),
            "words": self.spoken_reply(form, trial.result),
            "staff_note": trial.result.json.get(STAFF_NOTE),
        }

    def spoken_reply(self, form: TryItForm, result: Result) -> str:
        """What the built-in engine would say for this result."""
        if isinstance(result, NeedsConfirmation):
            return result.read_back
        return result.message if isinstance(result, Error) else ""


def _kind(request: HttpRequest, config: ToolConfig | None) -> Kind:
    """The kind of the tool being edited, or of the blank one that the URL asks for."""
    if config is None:
        kind = request.GET["kind"] if request.GET.get("kind") in KINDS else "function"
        config = ToolConfig(kind=kind, name=request.GET.get("name", KINDS[kind].default_name))
        config.slow = kind != "file_search" and not isinstance(kind_of(config), PythonFunction)
    return kind_of(config)
