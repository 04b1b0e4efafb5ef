"""A tool's JSON Schema, as the things to ask a caller for."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tools.definitions.spec import ToolSpec, choices_in
from tools.language import packs
from tools.registry import Json
from tools.spoken import FORMATS
from voiceapp.conversation.history import ToolUse
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook, name_in_words

# Beside those of `tools.spoken`: the caller's whole request, and their whole answer to a question.
UTTERANCE = "utterance"
TEXT = "text"
# What a string with no format is taken for, by the last word of its name.
FORMATS_BY_NAME = {
    "email": "email",
    "phone": "phone",
    "postcode": "postcode",
    "zip": "postcode",
    "date": "date",
    "query": UTTERANCE,
    "question": UTTERANCE,
}
MOST_CHOICES_SAID = 8
CODE_NAMES = frozenset({"number", "id", "code", "reference", "ref", "sku", "order"})
PRODUCT, CODE, NOT_CODE, NAME, ADDRESS = (
    re.compile(rf"\b{packs.pattern(f'values.parameters.{key}')}\b", re.IGNORECASE)
    for key in ("product", "code", "not_code", "name", "address")
)


@dataclass(frozen=True)
class Doubt:
    """It stands for an argument until the caller has said which of these they meant, if any."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    required: bool
    schema: Json

    @cached_property
    def words(self) -> str:
        return name_in_words(self.name)

    @property
    def type(self) -> str:
        types = self.schema.get("type", "string")
        return types if isinstance(types, str) else next((t for t in types if t != "null"), "")

    @cached_property
    def choices(self) -> list[Any]:
        return choices_in(self.schema)

    @cached_property
    def format(self) -> str:
        """How it is picked out of speech. Blank for a plain string, a boolean or a choice."""
        if self.choices:
            return ""
        if (given := self.schema.get("format")) in (*FORMATS, UTTERANCE, TEXT):
            return given
        if self.type == "string":
            name = self.words.removesuffix(" number").removesuffix(" address")
            return FORMATS_BY_NAME.get(name.rpartition(" ")[2], "")
        return {"integer": "integer", "number": "amount"}.get(self.type, "")

    @property
    def is_free_text(self) -> bool:
        """Any words at all would do for it."""
        plain = not (self.format or self.choices or self.type == "boolean")
        return plain or self.format in (TEXT, UTTERANCE)

    @property
    def is_address(self) -> bool:
        """For the post."""
        return self.is_free_text and bool(ADDRESS.fullmatch(self.words))

    @property
    def is_name(self) -> bool:
        """A person's."""
        return self.is_free_text and bool(NAME.fullmatch(self.words)) and not self.is_product

    @property
    def is_code(self) -> bool:
        """It names one thing, such as an order, that "it" may mean later in the call."""
        plain = self.is_free_text and not self.format
        return self.format == "order-number" or (plain and self.is_called_a_code)

    @property
    def is_called_a_code(self) -> bool:
        """By its name, or by a description such as "The card's number"."""
        described = CODE.search(self._gist) and not NOT_CODE.search(self.about)
        return self.words.rpartition(" ")[2] in CODE_NAMES or bool(described)

    @property
    def is_product(self) -> bool:
        """It is what a caller is shopping for. "Product colour" is not."""
        head = self.words.removesuffix(" name").rpartition(" ")[2]
        is_named = PRODUCT.fullmatch(head) or (head == "name" and PRODUCT.search(self._gist))
        return bool(is_named) and self.is_free_text and not (self.format or self.is_code)

    @property
    def about(self) -> str:
        return f"{self.words} {self._gist}"

    @property
    def _gist(self) -> str:
        """The description, up to any remark or example."""
        return re.split(r"[,.;:(]", str(self.schema.get("description", "")))[0]

    @property
    def identifies(self) -> bool:
        """An item of a list that a tool gave can fill it."""
        return self.is_code or (self.required and self.type == "string" and not self.format)

    @property
    def is_secret(self) -> bool:
        return bool(self.schema.get("writeOnly"))

    def offered(self, before: Any) -> list[Any]:
        """The choices that the caller was asked to pick from, given the argument so far."""
        is_narrowed = isinstance(before, Doubt) and len(before.values) > 1
        return list(before.values) if is_narrowed else self.choices

    def noun(self, phrasebook: Phrasebook) -> str:
        return phrasebook.formats.get(self.format, self.words)

    def question(self, phrasebook: Phrasebook) -> str:
        own = self.schema.get("x-ask")
        if own := own.get(phrasebook.language) if isinstance(own, dict) else own:
            return str(own)
        if self.choices:
            return self.question_between(self.choices, phrasebook)
        if self.type == "boolean":
            return phrasebook.say("ask_boolean", name=self.words)
        question = phrasebook.say("ask", name=self.noun(phrasebook))
        if {"minimum", "maximum"} <= self.schema.keys():
            limits = {name: self.schema[name] for name in ("minimum", "maximum")}
            return f"{question} {phrasebook.say('ask_range', **limits)}"
        return question

    def question_between(self, values: Sequence[Any], phrasebook: Phrasebook) -> str:
        """Which of these is meant, or whether the only one is."""
        names = [
            phrasebook.listed(
                name_in_words(str(part)) for part in (v if isinstance(v, list) else [v])
            )
            for v in values[:MOST_CHOICES_SAID]
        ]
        if len(names) == 1 < len(self.choices):
            return phrasebook.say("check_choice", name=self.words, choice=names[0])
        return phrasebook.say("ask_choice", name=self.words, choices=phrasebook.listed(names, "or"))


def parameters_of(tool: ToolSpec) -> dict[str, Parameter]:
    required = tool.parameters.get("required", ())
    return {name: Parameter(name, name in required, s) for name, s in tool.schemas().items()}


def arguments_of(use: ToolUse) -> Json:
    """Empty if a model wrote something other than a JSON object."""
    with suppress(ValueError):
        if isinstance(arguments := json.loads(use.arguments), dict):
            return arguments
    return {}
