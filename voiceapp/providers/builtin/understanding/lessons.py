"""Turns that staff have sent to a tool.

One more example among thousands would hardly move the classifier, and would need it trained again.
So a lesson takes the turns that say it in synonyms, and those that are as near to it as to any
example and ask of no other act. It leaves all others alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tools.definitions.spec import ToolSpec
from tools.documents.likeness import Comparison, Likeness
from voiceapp.providers.builtin.understanding.classifier import Classifier
from voiceapp.providers.builtin.understanding.training import Label

LEAST_LIKENESS = 0.5
COMPARED = 3
SAME_WORDS = 0.999
HEAD_START = 0.05  # over the examples, of which there are many more


class Taught(NamedTuple):
    tool: str
    likeness: float  # 1 for the lesson's own words


class Lessons:
    def __init__(
        self, tools: Sequence[ToolSpec], classifier: Classifier[Label], language: str
    ) -> None:
        self._classifier, self._language = classifier, language
        self._texts = [text for tool in tools for text in tool.taught]
        self._tools = [tool.name for tool in tools for _text in tool.taught]
        self._meanings = np.array([classifier.meaning(text) for text in self._texts])

    def nearest(self, text: str) -> Taught | None:
        if not self._tools:
            return None
        likeness = self._meanings @ self._classifier.meaning(text)
        least = max(LEAST_LIKENESS, self._classifier.likeness_to_examples(text) - HEAD_START)
        for place in np.argsort(-likeness, kind="stable")[:COMPARED]:
            compared = Comparison(text, self._texts[place], "", self._language)
            is_near = likeness[place] >= least and not compared.is_another_matter()
            if is_near or compared.likeness() is Likeness.SAME:
                return Taught(self._tools[place], float(likeness[place]))
        return None
