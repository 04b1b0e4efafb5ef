"""The sentences made from the templates that staff write: read-backs, and answers to follow-ups."""

from typing import Any

from django.utils.translation import gettext as _

from tools.definitions.spec import choices_in
from tools.definitions.templating import fill
from tools.kinds.base import Tool
from tools.registry import Json, ToolContext
from tools.spoken.values import in_words
from tools.trimming import storable

_MOST_FACT_CHARS = 600


def read_back_for(tool: Tool, context: ToolContext, arguments: Json) -> str:
    language = context.language
    if template := (tool.wording or tool.config).read_back.get(language):
        values = dict.fromkeys(tool.spec.parameters["properties"], "") | arguments
        return fill(template, values | context.order_values, lambda each: in_words(each, language))
    order = {"order": context.order.number} if context.order else {}
    schemas, details = tool.spec.schemas(), [tool.spec.name.replace("_", " ")]
    for name, value in (order | arguments).items():
        # A choice is the shop's name for something. In any other value, an underscore counts.
        detail = in_words({name: value}, language)
        details.append(detail.replace("_", " ") if choices_in(schemas.get(name, {})) else detail)
    request = ", ".join(filter(None, details))
    return _("Here is your request: %(request)s. Shall I go ahead?") % {"request": request}


def facts_from(tool: Tool, language: str, arguments: Json, output: Json) -> dict[str, str]:
    """A sentence for each follow-up that has a template. No template can repeat a secret."""
    schemas = tool.spec.parameters["properties"]
    told = {n: value for n, value in arguments.items() if not schemas.get(n, {}).get("writeOnly")}
    templates = (tool.wording or tool.config).fact_replies.get(language, {})
    return {name: _fact(template, told | output, language) for name, template in templates.items()}


def _fact(template: str, values: Json, language: str) -> str:
    def stated(value: Any) -> str:
        if not (words := in_words(value, language).strip()):
            raise KeyError(value)
        return words

    try:
        return storable(fill(template, values, stated), _MOST_FACT_CHARS)
    except KeyError:
        return _("I'm afraid I don't have that information.")
