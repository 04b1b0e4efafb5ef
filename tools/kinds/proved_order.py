"""A shop's own tool that runs only for an order that is the caller's.

It gains the parameters of the registered order finder, which are never passed on to its server.
"""

import re
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from tools.definitions.templating import placeholders
from tools.kinds.base import Tool
from tools.kinds.reasons import folded
from tools.kinds.sentences import read_back_for
from tools.masking import mask_output
from tools.outbound import OutboundError
from tools.registry import Json, ProvedOrder, ToolContext, order_finder

ORDER_PLACEHOLDERS = frozenset(f"order.{field}" for field in ProvedOrder._fields)
# We fill the tool's own parameters that name an order, or one order's proof would open any other.
_NAMES_NUMBER = re.compile(r"order(number|num|no|name|ref|reference)?")
_NAMES_ID = re.compile(r"orderid|(order)?externalid")


def names_order(parameter: str) -> bool:
    return any(pattern.fullmatch(folded(parameter)) for pattern in (_NAMES_NUMBER, _NAMES_ID))


def name_clash(tool_name: str, parameters: Json) -> str:
    """Why a tool with these parameters cannot also take the proofs, or ""."""
    for name in parameters.get("properties", {}):
        if name in order_finder.parameters and not names_order(name):
            return _(
                "%(tool)s cannot need a proved order: "
                "its parameter %(name)s has the name of a proof."
            ) % {"tool": tool_name, "name": name}
    return ""


def requiring_order(tool: Tool) -> Tool:
    schema, wording = tool.spec.parameters, tool.wording or tool.config
    own = {name: part for name, part in schema["properties"].items() if not names_order(name)}
    required = [name for name in schema.get("required", []) if name in own]
    parameters = schema | {"properties": order_finder.parameters | own, "required": required}
    is_order_said = not ORDER_PLACEHOLDERS.isdisjoint(
        placeholders([wording.reply, wording.fact_replies])
    )

    def read_back(context: ToolContext, arguments: Json) -> str:
        context, arguments = _prove(tool, context, arguments)
        if not wording.read_back.get(context.language):  # the standard one names the order itself
            arguments = {name: part for name, part in arguments.items() if not names_order(name)}
        return read_back_for(tool, context, arguments)

    def run(context: ToolContext, arguments: Json) -> Json:
        context, arguments = _prove(tool, context, arguments)
        output = tool.run(context, arguments)
        return context.order_values | output if is_order_said else output

    spec = replace(tool.spec, parameters=parameters)
    return replace(tool, spec=spec, run=run, read_back=read_back)


def _prove(tool: Tool, context: ToolContext, arguments: Json) -> tuple[ToolContext, Json]:
    """The context with its order, and the arguments that the tool's server may see."""
    given = {name: arguments[name] for name in order_finder.parameters if name in arguments}
    order = order_finder.find(context, **given)
    if not order.external_id and "order.external_id" in placeholders(tool.config.options):
        # Left blank, it might lead to the list of everybody's orders.
        raise OutboundError(f"Order {order.number} has no id in the shop's system.")
    proofs = [value for n, value in given.items() if order_finder.parameters[n].get("writeOnly")]
    own = {}
    for name, schema in tool.spec.parameters["properties"].items():
        if names_order(name):
            own[name] = _identifier(order, name, schema)
        elif name in arguments:
            own[name] = arguments[name]
            if schema.get("format") == "utterance" or name.endswith(("query", "question")):
                # The caller's whole request may hold the proofs that they gave in it.
                own[name] = mask_output(own[name], context.language, {}, proofs)
    return replace(context, order=order), own


def _identifier(order: ProvedOrder, name: str, schema: Json) -> Any:
    text = (_NAMES_ID.fullmatch(folded(name)) and order.external_id) or order.number
    return int(text) if schema.get("type") == "integer" and text.isdecimal() else text
