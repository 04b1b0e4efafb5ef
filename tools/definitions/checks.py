"""What is checked whenever a tool is saved, from the admin or from a declaration."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from rapidfuzz import fuzz, utils

from tools.definitions.follow_ups import check_choice_examples, check_follow_ups
from tools.definitions.success import Condition
from tools.definitions.templating import placeholders
from tools.definitions.toolbox import Toolbox
from tools.kinds.catalogue import kind_of
from tools.kinds.proved_order import ORDER_PLACEHOLDERS
from tools.kinds.python import PythonFunction
from tools.kinds.remote import RemoteKind
from tools.models import ToolConfig
from tools.registry import Json, python_tools
from tools.validators import validate_placeholders

MIN_DESCRIPTION_WORDS = 5
MOST_WARNINGS = 5
NEAR_DUPLICATE = 85  # out of 100


def clean_config(config: ToolConfig, options: Json, secret: str = "") -> None:
    """Give a config its cleaned options and any new secret, or raise `ValidationError`."""
    config.options = {key: value for key, value in options.items() if value}
    kind = kind_of(config)
    stored = ToolConfig.objects.filter(pk=config.pk).first()
    # A tool keeps its name when an upgrade brings a Python tool that has the same.
    if _hides_python_tool(config) and not (
        stored and stored.name == config.name and _hides_python_tool(stored)
    ):
        raise ValidationError(_("%s is a Python tool. Choose another name.") % config.name)
    kind.clean(stored, secret)
    _check_success_test(config)
    is_own_server = isinstance(kind, RemoteKind)
    if config.needs_proved_order and not is_own_server:
        raise ValidationError(_("Only an HTTP request or an MCP server can need a proved order."))
    check_follow_ups(config, needs_templates=not isinstance(kind, PythonFunction))
    if config.kind == "function":
        parameters = config.parameters if is_own_server else kind.tools()[0].spec.parameters
        order = ORDER_PLACEHOLDERS if config.needs_proved_order else ()
        validate_placeholders(placeholders(config.read_back), parameters, order)
        check_choice_examples(config.choice_examples, parameters)


def _check_success_test(config: ToolConfig) -> None:
    """A line for a tool that does not exist would never be applied."""
    names = [each.name for each in config.server_tools.all()] if config.pk else []
    if config.kind == "mcp" and not names:  # not yet discovered
        return
    for condition in map(Condition.parse, config.success):
        if condition.tool not in ("", *names):
            raise ValidationError(
                _("“%s” names no tool of a server. For a field's value, write status = booked.")
                % condition
            )


def _hides_python_tool(config: ToolConfig) -> bool:
    return config.name in python_tools and (config.kind != "function" or "url" in config.options)


def warnings(config: ToolConfig, others: Toolbox) -> list[str]:
    """What may make a model choose badly between this config's tools and the others'."""
    found = []
    existing = [tool for tool in others.tools.values() if tool.config.pk != config.pk]
    for tool in kind_of(config).tools():
        name, description = tool.spec.name, tool.spec.description
        if len(description.split()) < MIN_DESCRIPTION_WORDS:
            found.append(
                _("The description of %s is vague. Say what it does and when to use it.") % name
            )
        found += [
            _("%(one)s and %(other)s are described almost alike, so a model may confuse them.")
            % {"one": name, "other": other.spec.name}
            for other in existing
            if description
            and fuzz.token_sort_ratio(
                description, other.spec.description, processor=utils.default_process
            )
            >= NEAR_DUPLICATE
        ]
    return found[:MOST_WARNINGS]
