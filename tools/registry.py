"""Python tools: `@tool` turns a typed function into something that an agent can call."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_type_hints, overload

from pydantic import ConfigDict, Field, create_model, validate_call

from tools.language import DEFAULT_LANGUAGE
from tools.results import Json

# What a tool is for, where the rest of the product must know. docs/tools.md explains each.
Role = Literal[
    "", "person", "goodbye", "callback", "message", "adds_words", "lists_orders", "documents"
]
F = TypeVar("F", bound=Callable[..., Json])


class Confirmation(NamedTuple):
    """A read-back that is more than its question."""

    question: str
    preface: str = ""  # said before it the first time, such as a word of sympathy
    is_report: bool = False  # it changes nothing, so a yes may come with more words
    has_particulars: bool = False  # which no offer told, so a yes to one will not do


AskFirst = Callable[..., str | Confirmation | Json]


class ProvedOrder(NamedTuple):
    number: str  # as the shop writes it
    external_id: str  # its id in the shop's system, or blank


@dataclass(frozen=True)
class ToolContext:
    """What the server knows of the call. None of it comes from the model."""

    call_id: str = ""
    language: str = DEFAULT_LANGUAGE
    email: str = ""  # signed by the shop, in lower case; blank for an anonymous caller
    address: str = ""  # an IP address, IPv6 /64, calling number or "withheld": never a proof
    run_id: str = ""  # the same however often a run is retried, so it is an idempotency key
    order: ProvedOrder | None = None  # only while a tool that needs a proved order runs

    @property
    def order_values(self) -> Json:
        """For the placeholders {order.number} and {order.external_id}."""
        return {"order": self.order._asdict()} if self.order else {}


class ToolError(Exception):
    """An outcome to tell the caller: `message` is a sentence in their language.

    `ask` names parameters of which any one would let the tool go on. `offer` names a tool that
    the message proposes, to be called with `offer_arguments` if the caller says yes.
    """

    def __init__(
        self,
        message: str,
        *,
        code: str = "failed",
        ask: Sequence[str] = (),
        offer: str = "",
        offer_arguments: Json | None = None,
    ) -> None:
        super().__init__(message)
        details: Json = {"error": code, "message": message, "ask": list(ask), "offer": offer}
        details["offer_arguments"] = offer_arguments
        self.output: Json = {key: value for key, value in details.items() if value}


@dataclass(frozen=True)
class PythonTool:
    name: str
    description: str
    parameters: Json
    function: Callable[..., Json]
    read_back: AskFirst | None
    role: Role
    lacks: Callable[[], str]


class OrderFinder:
    """How to find the order that a caller has proved. The app that holds orders registers it."""

    parameters: Json  # the schema of each argument of `find`
    find: Callable[..., ProvedOrder]  # it takes the context first, and may raise `ToolError`

    def register(self, function: Callable[..., ProvedOrder]) -> Callable[..., ProvedOrder]:
        self.parameters, self.find = _schema(function)["properties"], function
        return function


python_tools: dict[str, PythonTool] = {}
order_finder = OrderFinder()


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(
    *, read_back: AskFirst | None = None, role: Role = "", lacks: Callable[[], str] = ...
) -> Callable[[F], F]: ...
def tool(
    function: F | None = None,
    /,
    *,
    read_back: AskFirst | None = None,
    role: Role = "",
    lacks: Callable[[], str] = lambda: "",
) -> F | Callable[[F], F]:
    """Register `def name(context: ToolContext, ...typed arguments) -> dict`.

    A tool with `read_back` changes things. That function takes the same arguments, changes
    nothing, and returns the question that the caller must say yes to (or raises `ToolError`).
    If there is nothing to change, it may return the tool's answer.
    While `lacks` gives a text, which tells an admin what to set up, no agent knows of the tool.
    """

    def register(function: F) -> F:
        checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))
        python_tools[function.__name__] = PythonTool(
            name=function.__name__,
            description=" ".join((function.__doc__ or "").split()),
            parameters=_schema(function),
            function=checked(function),
            read_back=checked(read_back) if read_back else None,
            role=role,
            lacks=lacks,
        )
        return function

    return register(function) if function else register


def parameter(
    description: str, *, format: str = "", ask: dict[str, str] | None = None, secret: bool = False
) -> Any:
    """Describe a parameter, inside `Annotated`.

    `format` chooses how it is picked out of speech (see `tools.spoken`), `ask` is the built-in
    engine's question for it in each language, and a `secret` is masked wherever it is stored.
    """
    extra: Json = {"format": format, "x-ask": ask, "writeOnly": secret}
    return Field(description=description, json_schema_extra={k: v for k, v in extra.items() if v})


def _schema(function: Callable[..., Any]) -> Json:
    _context, *arguments = inspect.signature(function, eval_str=True).parameters.values()
    fields: Json = {}
    for each in arguments:
        if each.kind is each.VAR_KEYWORD and get_args(each.annotation):
            fields |= _shared_fields(*get_args(each.annotation))
        else:
            fields[each.name] = each.annotation, ... if each.default is each.empty else each.default
    model = create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
    schema = model.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    return schema


def _shared_fields(shared: Any) -> Json:
    """Those of `**arguments: Unpack[SomeTypedDict]`, by which tools share parameters."""
    return {
        name: (hint, ... if name in shared.__required_keys__ else Field(default_factory=str))
        for name, hint in get_type_hints(shared, include_extras=True).items()
    }
