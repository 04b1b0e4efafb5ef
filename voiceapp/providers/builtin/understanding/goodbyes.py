"""Whether a turn is nothing but a goodbye."""

import re
from collections.abc import Callable, Mapping

from tools.definitions.spec import ToolSpec
from voiceapp.providers.builtin.understanding.meaning import CERTAIN, Meaning, Remark
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook


class Goodbyes:
    def __init__(
        self,
        tools: Mapping[str, ToolSpec],
        tool: str,
        phrasebook: Phrasebook,
        read: Callable[[str], Meaning],
    ) -> None:
        """`tool` is the one that hangs up, and `read` gives a clause's meaning."""
        self._tools, self._tool, self._phrasebook, self._read = tools, tool, phrasebook, read

    def is_closing(self, text: str) -> bool:
        patterns = self._phrasebook.patterns
        words = re.findall(r"[\w']+", patterns["farewell"].sub(" ", text))
        return all(map(patterns["closing"].fullmatch, words))

    def is_only_one(self, meaning: Meaning, clauses: list[str]) -> bool:
        """Hanging up cannot be put right, and "I'm done waiting" sounds like "I'm done"."""
        text, patterns = meaning.text, self._phrasebook.patterns
        if text.endswith("?") or patterns["not_finished"].search(text):
            return False
        is_farewell = self._phrasebook.has("farewell", text)
        sounds_like_one = meaning.tools == (self._tool,) and meaning.sure
        if self.is_closing(text):
            # One such word alone, as "everything" is, answers a question.
            sounds_like_one &= " " in text
            return is_farewell or sounds_like_one or self._phrasebook.has("nothing_else", text)
        if not is_farewell:
            return False
        parts = [self._read(clause) for clause in clauses if not self.is_closing(clause)]
        if not any(self.is_closing(c) and self._phrasebook.has("farewell", c) for c in clauses):
            # The farewell is among other words, as in "I have to go to the depot".
            is_certain = sounds_like_one and meaning.score >= CERTAIN
            return is_certain and all(part.sure and self._is_parting(part) for part in parts)
        is_last = self.is_closing(clauses[-1]) and self._phrasebook.has("farewell", clauses[-1])
        is_leaving = is_last or sounds_like_one or any(p.remark is Remark.NEVER_MIND for p in parts)
        return all(
            self._is_parting(part) or (is_leaving and not self._wants_more(part)) for part in parts
        )

    def _is_parting(self, part: Meaning) -> bool:
        return part.tools == (self._tool,) or part.remark in (Remark.THANKS, Remark.NOD)

    def _wants_more(self, part: Meaning) -> bool:
        is_asking = self._phrasebook.has("asking", part.text) and bool(part.possible_tools)
        is_asking |= self._phrasebook.is_question(part.text)
        return is_asking or (part.sure and any(self._tools[t].changes_things for t in part.tools))
