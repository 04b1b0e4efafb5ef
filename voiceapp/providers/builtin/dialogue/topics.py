"""The requests that a turn brings up, whatever question it answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tools.language import goods
from tools.language.sentences import sentences
from tools.spoken import plain
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.state import Request, State, joined
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.understanding.meaning import Intent, Meaning, Remark
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook

WORDS_OF_A_STORY = 5  # fewer, beside a value, say nothing that staff need


class Topics:
    def __init__(self, tools: Toolset, phrasebook: Phrasebook, arguments: Arguments) -> None:
        self._tools, self._phrasebook, self._arguments = tools, phrasebook, arguments

    def starts(self, state: State, meaning: Meaning) -> Iterator[c.Command]:
        for intent in meaning.intents:
            if intent.tool == self._tools.documents:
                yield c.AskDocuments(
                    self._phrasebook.after_no(intent.words) or intent.words, intent.then
                )
            elif intent.tool == self._tools.person:
                yield c.Person()
            elif intent.tool != self._tools.goodbye:
                for request in self.requests(state, intent, meaning.text):
                    yield self._asking(request, meaning.text) if request.facts else c.Start(request)

    def _asking(self, request: Request, turn: str) -> c.Command:
        """Words may name another thing, or shape a fact of the one that a code holds fixed."""
        if not self._tools.words_of(request.tool):
            return c.AskFact(request)
        language = self._phrasebook.language
        is_named = goods.spoken_of(turn, language)
        if not (is_named or self._tools.code_of(request.tool)):
            return c.AskFact(request)
        is_left_out = is_named and not goods.spoken_of(request.words, language)
        return c.Start(replace(request, words=turn) if is_left_out else request)

    def requests(self, state: State, intent: Intent, turn: str) -> list[Request]:
        requests = self._arguments.requests_for(intent, turn, state)
        # A story that was not understood may be clear once its order is known.
        is_retold = state.misses and intent.tool == self._tools.look_up and not state.focus.tool
        if not (self._tools.changes(intent.tool) or is_retold):
            return requests
        return [replace(r, words=joined(*self._said_before(state, r), r.words)) for r in requests]

    def _said_before(self, state: State, request: Request) -> Sequence[str]:
        """Earlier turns on the same matter. A question may have been about something else."""
        if self._tools.specs[request.tool].role:
            return state.matter
        for name, code in self._tools.shared_codes(request.tool, request.arguments).items():
            known = state.focus.codes.get(name, code)
            if re.sub(r"\D", "", str(code)) != re.sub(r"\D", "", str(known)):
                return ()
        refused = [r.words for r in state.set_aside if r.confirming and r.tool == request.tool]
        turns = [turn for turn in state.matter if not any(turn in words for words in refused)]
        turns = [turn for turn in turns if not self._is_on_other_goods(turn, request.words)]
        is_question = self._phrasebook.is_question
        return [t for t in turns if state.requests or not all(map(is_question, sentences(t)))]

    def _is_on_other_goods(self, turn: str, words: str) -> bool:
        """And the later words turn from those, so that they must not count as wanted."""
        has = self._phrasebook.has
        if not (has("another", words) or has("forgetting", words)):
            return False
        name = self.product_in(turn)
        return bool(name) and name not in words.lower()

    def product_in(self, text: str) -> str:
        """The last word of the first one that is named, or ""."""
        return goods.spoken_of(text, self._phrasebook.language).rpartition(" ")[2]

    def changes_subject(self, request: Request, meaning: Meaning) -> bool:
        is_elsewhere = meaning.sure and meaning.intents and request.tool not in meaning.tools
        is_for_a_fact = any(intent.fact for intent in meaning.intents) and meaning.opening is False
        is_asking = meaning.is_question or meaning.is_command or meaning.is_leaving or is_for_a_fact
        is_change = any(map(self._tools.changes, meaning.tools))
        return bool(is_elsewhere) and (is_asking or is_change) and not meaning.opens_with_value

    def tells_more(self, meaning: Meaning) -> bool:
        words = plain(meaning.text, self._phrasebook.language).split()
        is_value = meaning.remark is Remark.GIVING and meaning.sure
        return sum(map(str.isalpha, words)) >= WORDS_OF_A_STORY and not is_value
