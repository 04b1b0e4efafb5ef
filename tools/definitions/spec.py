"""The description of a tool that providers get. It holds no way to run the tool."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from tools.definitions.success import Condition
from tools.registry import Json

MOST_TAUGHT_DECLARED = 10  # the latest, as a model is sent them on every call


class Knows(IntEnum):
    """How well a search's documents answer a question. Only `NOT_AT_ALL` is false."""

    NOT_AT_ALL = 0  # the search has nothing to say or to offer
    PERHAPS = 1  # it would offer a passage, which is better than no answer at all
    PROBABLY = 2  # a passage is near the question, but a tool that is asked for may serve better
    SURELY = 3  # it is clearly one of a shop's usual subjects, and a passage covers it
    ITS_OWN = 4  # it is one of the documents' own questions or headings, in so many words
    TAUGHT = 5  # staff have taught an answer to it


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json
    changes_things: bool = False
    role: str = ""  # a `Role`
    examples: Mapping[str, list[str]] = field(default_factory=dict)  # by language
    reply: Mapping[str, str] = field(default_factory=dict)  # a template, by language
    # By language, what callers say to ask for each of its facts, and to mean a parameter's choice.
    follow_ups: Mapping[str, Mapping[str, list[str]]] = field(default_factory=dict)
    choice_examples: Mapping[str, Mapping[str, list[str]]] = field(default_factory=dict)
    taught: Sequence[str] = ()  # turns in the call's language that staff have sent to it
    success: Sequence[Condition] = ()  # what the reply to a change must meet
    # How well it could answer a question in a language, for a search that can tell at once.
    knows: Callable[[str, str], Knows] | None = field(default=None, compare=False)

    def schemas(self) -> dict[str, Json]:
        """Each parameter's, with what it refers to written out."""
        root = self.parameters
        schemas = {name: _flattened(s, root) for name, s in root.get("properties", {}).items()}
        return {
            name: schema | {"items": _flattened(schema["items"], root)}
            if "items" in schema
            else schema
            for name, schema in schemas.items()
        }

    def spoken_choices(self) -> dict[str, list[Any]]:
        """By parameter, the choices that callers name: not a proof's, nor those with examples."""
        described = {name for examples in self.choice_examples.values() for name in examples}
        return {
            name: choices
            for name, schema in self.schemas().items()
            if (choices := choices_in(schema)) and not schema.get("writeOnly")
            if not described >= set(map(str, choices))
        }

    def declaration(self) -> Json:
        """The function declaration that a model is sent, without our own schema keywords."""
        required = self.parameters.get("required", ())
        properties = {
            name: _declared(schema, is_required=name in required)
            for name, schema in self.parameters.get("properties", {}).items()
        }
        return {
            "type": "function",
            "name": self.name,
            "description": self._described(),
            "parameters": {**self.parameters, "type": "object", "properties": properties},
        }

    def _described(self) -> str:
        turns = ", ".join(f"“{turn}”" for turn in self.taught[-MOST_TAUGHT_DECLARED:])
        return f"{self.description} Use it for: {turns}" if turns else self.description


def _declared(schema: Json, *, is_required: bool) -> Json:
    left_out = {"x-ask", "writeOnly"}
    if schema.get("writeOnly") and not is_required:
        left_out.add("format")  # a model that is held to it could not leave a proof blank
    return {keyword: value for keyword, value in schema.items() if keyword not in left_out}


def question_in(schema: Json, language: str) -> str:
    """A parameter's `x-ask`, which is one text for all languages or a text for each, or ""."""
    asked = schema.get("x-ask")
    question = asked.get(language) if isinstance(asked, dict) else asked
    return question if isinstance(question, str) else ""


def choices_in(schema: Json) -> list[Any]:
    """Those of an `enum`, or of an array's items."""
    listing = schema.get("items", {}) if schema.get("type") == "array" else schema
    return [choice for choice in listing.get("enum", ()) if choice is not None]


def _flattened(schema: Any, root: Json) -> Json:
    """See through the way that pydantic writes `X | None` and an Enum."""
    if not isinstance(schema, dict):
        return {}
    options = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    schema = {**_flattened(options[0], root), **schema} if options else schema
    target = root.get("$defs", {}).get(str(schema.get("$ref")).removeprefix("#/$defs/"), {})
    return {**target, **schema} if isinstance(target, dict) else schema
