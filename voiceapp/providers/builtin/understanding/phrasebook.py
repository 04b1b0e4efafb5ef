"""The engine's phrases and patterns in one language, from its pack."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal

from babel.lists import format_list

from tools.definitions.spec import ToolSpec
from tools.language import packs


class Phrasebook:
    def __init__(self, language: str) -> None:
        tables = packs.read(language, "wording")
        self.language = language
        self.formats: dict[str, str] = tables["formats"]
        self.patterns = {name: whole_words(source) for name, source in tables["patterns"].items()}
        self._places = {
            int(place): whole_words(source) for place, source in tables["places"].items()
        }
        self._phrases: dict[str, str] = tables["phrases"]

    def say(self, phrase: str, /, **values: object) -> str:
        text = self._phrases[phrase].format(**values)
        return text[0].upper() + text[1:]

    def listed(self, items: Iterable[str], style: Literal["standard", "or"] = "standard") -> str:
        return format_list(list(items), style, self.language)

    def bare(self, text: str) -> str:
        """An answer without the "um, it's" before it or the "please" after."""
        before, after = (self.patterns[name].pattern for name in ("lead_in", "sign_off"))
        around = rf"^(?:{before}[\s,.]+)+|[\s,]+{after}$"
        return re.sub(around, "", text.strip(" .!?"), flags=re.IGNORECASE).strip(" .,")

    def after_no(self, text: str) -> str:
        """Without the "No, sorry" that it opens with."""
        return self.patterns["denial"].sub("", text).strip(" ,.!")

    def has(self, pattern: str, text: str) -> bool:
        return bool(self.patterns[pattern].search(text))

    def asks_for_slowly(self, text: str, said: str) -> bool:
        """The text asks to hear what was said, or some of it, slowly, and for nothing else."""
        rest, count = self.patterns["slowly"].subn(" ", text)
        others = re.findall(r"\w+", self.patterns["around_slowly"].sub("", rest).lower())
        return bool(count) and set(others) <= set(re.findall(r"\w+", said.lower()))

    def is_question(self, text: str) -> bool:
        is_asked = text.endswith("?") or self.has("wanting_to_know", text)
        return is_asked or bool(self.patterns["question"].match(self.bare(text)))

    def is_personal(self, text: str) -> bool:
        """It is about the caller's own affair: "my order", "it", or a number."""
        return self.has("personal", text)

    def title(self, tool: ToolSpec) -> str:
        """What to call a tool when speaking to the caller: its first example."""
        examples = tool.examples.get(self.language)
        return examples[0].rstrip(" .?!") if examples else name_in_words(tool.name)

    def speaks_of(self, text: str, format: str) -> bool:
        return format in self.patterns and bool(self.patterns[format].search(text))

    def place(self, text: str, count: int) -> int | None:
        """Which of `count` things "the second one" is, if the text names exactly one of them."""
        named = [place for place, pattern in self._places.items() if pattern.search(text)]
        return named[0] % count if len(named) == 1 and -count <= named[0] < count else None


@cache
def phrasebook_for(language: str) -> Phrasebook:
    return Phrasebook(language)


def name_in_words(name: str) -> str:
    """`order_number`, `orderNumber` and `order-number` are all "order number"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).lower().split())


def whole_words(source: str | list[str]) -> re.Pattern[str]:
    source = source if isinstance(source, str) else "|".join(source)
    return re.compile(rf"\b(?:{source})(?:\b|$)", re.IGNORECASE)
