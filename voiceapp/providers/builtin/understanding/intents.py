"""What a caller's turn asks for: tools, or nothing but an answer to a remark."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from tools.definitions.spec import ToolSpec
from tools.spoken import answer, find
from voiceapp.providers.builtin.understanding.meaning import SURE, Meaning, Remark, Request
from voiceapp.providers.builtin.understanding.phrasebook import name_in_words, phrasebook_for
from voiceapp.providers.builtin.understanding.training import classifier_for

# Classifier scores. Below these a turn is out of scope, or the caller is asked if a tool was meant.
POSSIBLE = 0.2
LIKELY = 0.25
LIKELY_GOODBYE = 0.35  # since hanging up cannot be put right
LEAD = 0.04  # over the next tool
CERTAIN = 0.75  # from here, a turn is not overruled by a clause, and a goodbye is not checked
MAX_CLAUSES = 8


class Understanding:
    """It blocks, for a second when its tools are new and then for milliseconds a turn."""

    def __init__(self, tools: Sequence[ToolSpec], language: str) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.phrasebook = phrasebook_for(language)
        self._classifier = classifier_for(tools, language)
        self._whole = lru_cache(maxsize=64)(self._classified)
        roles = {tool.role: tool.name for tool in tools}
        self.person, self.goodbye = roles.get("person", ""), roles.get("goodbye", "")
        self.lists_orders = roles.get("lists_orders", "")

    def tool_for(self, request: str) -> str:
        """The tool that this surely asks for, or ""."""
        meaning = self._whole(request)
        return meaning.requests[0].tool if meaning.requests and meaning.sure else ""

    def read(self, text: str, read_back: str = "") -> Meaning:
        clauses, patterns = self._clauses(text), self.phrasebook.patterns
        meaning = self._asked_for(text, clauses)
        is_question = text.endswith("?") or bool(patterns["asking"].match(text))
        if is_question and meaning.remark is Remark.OUT_OF_SCOPE:
            meaning = self._known(text) or meaning
        yes = answer(text, self.phrasebook.language, read_back)
        is_bare = patterns["yes_or_no"].fullmatch(text.strip(" .!"))
        agrees = (
            yes and not (meaning.tools and meaning.sure) and meaning.remark is not Remark.THANKS
        )
        return replace(
            meaning,
            text=text,
            yes=yes,
            is_yes_or_no=yes is not None and bool(is_bare or agrees),
            is_question=is_question,
            is_command=any(self._is_command(text, tool) for tool in meaning.tools),
            is_leaving=not {self.person, self.goodbye}.isdisjoint(meaning.tools),
            is_farewell=bool(patterns["farewell"].search(text))
            or (meaning.score >= CERTAIN and not text.endswith("?")),
            opens_with_value=len(clauses) > 1 and self._whole(clauses[0]).remark is Remark.GIVING,
        )

    def example_like(self, name: str, text: str) -> str:
        """One of the tool's examples with no number in it, since that would be made up."""
        examples = self.tools[name].examples.get(self.phrasebook.language, ())
        plain = [example.rstrip(" .?!") for example in examples if not re.search(r"\d", example)]
        return max(
            plain,
            key=partial(fuzz.token_set_ratio, text, processor=default_process),
            default=self.title(name),
        )

    def title(self, name: str) -> str:
        """What to call a tool when speaking to the caller: its first example."""
        examples = self.tools[name].examples.get(self.phrasebook.language)
        return examples[0].rstrip(" .?!") if examples else name_in_words(name)

    def main_titles(self) -> list[str]:
        """Of the three tools with the most examples."""

        def size(name: str) -> int:
            return len(self.tools[name].examples.get(self.phrasebook.language, ()))

        names = sorted((name for name in self.tools if name != self.goodbye), key=size)
        return [self.title(name) for name in names[:-4:-1]]

    def _asked_for(self, text: str, clauses: list[str]) -> Meaning:
        refusals = {clause: tool for clause in clauses if (tool := self._refused(clause))}
        if not refusals:
            return self._with_parts(self._whole(text), clauses)
        refused = next(iter(refusals.values()))
        rest = self._whole(", ".join(clause for clause in clauses if clause not in refusals))
        if not (rest.requests and rest.sure):
            rest = Meaning(text, remark=Remark.NEVER_MIND, score=SURE)
        return replace(rest, refused=refused)

    def _known(self, question: str) -> Meaning | None:
        """No examples could foresee all that a shop's documents answer."""
        for tool in self.tools.values():
            if tool.knows and tool.knows(question, self.phrasebook.language):
                return Meaning(question, (Request(tool.name, question),), score=LIKELY)
        return None

    def _scores(self, text: str) -> dict[str, float]:
        """Best first, with a tool's choices and facts counted as the tool."""
        scores: dict[str, float] = {}
        for label, score in self._classifier.scores(text).items():
            scores.setdefault(label.tool or str(label), score)
        return scores

    def _classified(self, text: str) -> Meaning:
        scores = self._scores(self._in_digits(text))
        (best, score), (second, next_score) = list(scores.items())[:2]
        if score < POSSIBLE or not re.search(r"\w", text):
            return Meaning(text, remark=Remark.OUT_OF_SCOPE)
        if best not in self.tools:
            return Meaning(text, remark=Remark(best.removeprefix(":")), score=score)
        if best == self.goodbye and self.phrasebook.patterns["not_finished"].search(text):
            return Meaning(text, remark=Remark.GREETING, score=score)
        if score - next_score < LEAD and second in self.tools:
            return Meaning(
                text, maybe=tuple(each for each in (best, second) if each != self.goodbye)
            )
        if score < (LIKELY_GOODBYE if best == self.goodbye else LIKELY):
            return Meaning(text, maybe=(best,))
        return Meaning(text, requests=(Request(best, text),), score=score)

    def _with_parts(self, whole: Meaning, clauses: list[str]) -> Meaning:
        """Find two requests in one turn, or one that a long story has buried."""
        if len(clauses) < 2:
            return whole
        parts: dict[str, Request] = {}
        for clause in clauses:
            tool = self.tool_for(clause)
            if tool and tool != self.goodbye and self._is_asking(clause, tool):
                parts.setdefault(tool, Request(tool, clause))
        if len(parts) > 1:
            return Meaning(whole.text, tuple(parts.values()), score=SURE)
        if parts and whole.tools != tuple(parts) and whole.score < CERTAIN:
            return Meaning(whole.text, (Request(next(iter(parts)), whole.text),), score=SURE)
        return whole

    def _is_asking(self, clause: str, tool: str) -> bool:
        """A question or an order, unlike "it arrived broken", which only gives the background."""
        is_question = self.phrasebook.patterns["asking"].search(clause)
        return bool(is_question) or self._is_command(clause, tool)

    def _is_command(self, text: str, tool: str) -> bool:
        """It opens with the tool's own verb, as "actually, cancel it" does."""
        verb = self.phrasebook.bare(text).lower().partition(" ")[0]
        if self.phrasebook.patterns["function_word"].fullmatch(verb):
            return False
        return self.title(tool).lower().startswith(f"{verb} ") or self.tool_for(verb) == tool

    def _refused(self, clause: str) -> str:
        """Embeddings hardly see the "don't" in "don't cancel it", so its verb is read alone."""
        refusal = self.phrasebook.patterns["refusal"].search(clause)
        words = clause[refusal.end() :].split() if refusal else []
        if not words or self.phrasebook.patterns["function_word"].fullmatch(words[0]):
            return ""
        verb, scores = words[0].lower(), self._scores(words[0])
        for tool in self._whole(clause).tools or self._whole(verb).tools:
            if tool == self.person:  # "to a person" refuses one, and "to a robot" asks for one
                return tool if self.phrasebook.patterns["person"].match(" ".join(words)) else ""
            is_named = verb in self.title(tool).lower().split() or scores[tool] >= POSSIBLE
            if is_named and self.tools[tool].changes_things:
                return tool
        return ""

    def _clauses(self, text: str) -> list[str]:
        """Cut at punctuation and at "and", but never inside a number or a list of them."""
        joint = self.phrasebook.patterns["joint"].pattern
        numbers = find("order-number", text, self.phrasebook.language)
        clauses, start = [], 0
        for cut in re.finditer(rf"(?:[.,;!?]+\s|{joint})(?!\s*[\w#-]*\d)", text, re.IGNORECASE):
            if not any(number.start <= cut.start() < number.end for number in numbers):
                clauses.append(text[start : cut.start()].strip())
                start = cut.end()
        clauses = [clause for clause in (*clauses, text[start:].strip()) if clause]
        return [
            part for clause in clauses[-MAX_CLAUSES:] for part in self._split_at_restart(clause)
        ]

    def _split_at_restart(self, clause: str) -> list[str]:
        """A refusal ends where the caller starts again: "I don't want to cancel I just…"."""
        patterns = self.phrasebook.patterns
        refusal = patterns["refusal"].search(clause)
        if restart := refusal and patterns["restart"].search(clause, refusal.end() + 1):
            return [clause[: restart.start()].strip(), clause[restart.start() :]]
        return [clause]

    def _in_digits(self, text: str) -> str:
        """A spoken code, as the examples write it."""
        for format in ("postcode", "order-number"):
            codes = find(format, text, self.phrasebook.language)
            for code in sorted(codes, key=lambda code: -code.start):
                if not code.value.isalpha():
                    text = f"{text[: code.start]}1234{text[code.end :]}"
        return text
