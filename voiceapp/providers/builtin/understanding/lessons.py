"""Turns that staff have sent to a tool.

One more example among thousands would hardly move the classifier, and would need it trained again.
So a lesson takes the turns that are as near to it as to any example, and leaves all others alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tools.definitions.spec import ToolSpec
from voiceapp.providers.builtin.understanding.classifier import Classifier
from voiceapp.providers.builtin.understanding.training import Label

LEAST_LIKENESS = 0.5
SAME_WORDS = 0.999
HEAD_START = 0.05  # over the examples, of which there are many more


class Taught(NamedTuple):
    tool: str
    likeness: float  # 1 for the lesson's own words


class Lessons:
    def __init__(self, tools: Sequence[ToolSpec], classifier: Classifier[Label]) -> None:
        self._classifier = classifier
        self._tools = [tool.name for tool in tools for _text in tool.taught]
        self._meanings = np.array([classifier.meaning(text) for t in tools for text in t.taught])

    def nearest(self, text: str) -> Taught | None:
        if not self._tools:
            return None
        likeness = self._meanings @ self._classifier.meaning(text)
        best = int(np.argmax(likeness))
        least = max(LEAST_LIKENESS, self._classifier.likeness_to_examples(text) - HEAD_START)
        return Taught(self._tools[best], float(likeness[best])) if likeness[best] >= least else None
