"""Rules that overrule the classifier, whose harmful mistakes are often confident ones.

A change must be asked for. Each pack's guards.toml says in which words, for the ready-made tools.
"""

from collections.abc import Collection, Mapping

from tools.definitions.spec import ToolSpec
from tools.language import packs
from voiceapp.providers.builtin.understanding.meaning import CERTAIN, SURE
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook, whole_words
from voiceapp.providers.builtin.understanding.training import Label

ANY_CHANGE = "any_change"  # the table for every tool that changes something
AN_EXAMPLE = 0.85  # the score of a turn that staff have taught to a tool, which needs no other sign


class Guards:
    def __init__(self, tools: Mapping[str, ToolSpec], phrasebook: Phrasebook) -> None:
        self._tools, self._phrasebook = tools, phrasebook
        self._table = packs.read(phrasebook.language, "guards")

    def allows(self, label: Label, text: str, score: float) -> bool:
        if not label.tool or score >= AN_EXAMPLE:
            return True
        # A problem may well be put as a question about the past: "why was I charged twice?"
        is_command = self._tools[label.tool].changes_things and not label.choice
        if is_command and score < SURE and self._only_asks(label.tool, text):
            return False
        if is_command and self._only_asks_about_the_past(text):
            return False
        name = str(label) if label.fact and score < CERTAIN else label.tool
        return "needs" not in self._table.get(name, {}) or self.names(name, text)

    def names(self, tool: str, text: str) -> bool:
        return self._has(tool, "needs", text)

    def stands(self, tool: str, text: str) -> bool:
        """As a request for data does in "send me a copy, but don't delete anything"."""
        return self._has(tool, "stands", text)

    def is_unsettled(self, tool: str, question: str) -> bool:
        """After such a request, the shop's general rule on this is likely to be for another."""
        return self._has(tool, "unsettled", question)

    def overruling(self, label: Label, text: str, labels: Collection[Label]) -> Label | None:
        """The guards of one fact or choice come before those of its tool."""
        own = self.instead_of(str(label), text, labels) if label.fact or label.choice else None
        return own or self.instead_of(label.tool, text, labels)

    def instead_of(self, tool: str, text: str, labels: Collection[Label]) -> Label | None:
        """What words that sound like a request for this tool are really about."""
        by_name = {str(label): label for label in labels}
        is_a_change = tool in self._tools and self._tools[tool].changes_things
        tables = (self._table.get(each, {}) for each in [ANY_CHANGE] * is_a_change + [tool])
        for name, pattern in (pair for each in tables for pair in each.get("instead", {}).items()):
            if name in by_name and whole_words(pattern).search(text):
                return by_name[name]
        return None

    def _has(self, tool: str, key: str, text: str) -> bool:
        words = self._table.get(tool, {}).get(key)
        return bool(words and whole_words(words).search(text))

    def _only_asks(self, tool: str, text: str) -> bool:
        """ "I'm away from the 15th, will it come before?" asks for nothing to be done."""
        has = self._phrasebook.has
        is_request = has("requesting", text) or has("how_to", text) or self.names(tool, text)
        return "?" in text and not (is_request or self._tools[tool].role)

    def _only_asks_about_the_past(self, text: str) -> bool:
        is_one_sentence = not any(mark in text.rstrip(" .?!") for mark in ".?!")
        return is_one_sentence and self._phrasebook.has("about_the_past", text)
