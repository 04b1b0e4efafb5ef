"""A turn that puts right the request that was read back: a value, an item or the request itself."""

from dataclasses import replace

from tools.language import goods
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.commands import Commands
from voiceapp.providers.builtin.dialogue.dictated import value_meant
from voiceapp.providers.builtin.dialogue.state import Request, State
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.dialogue.topics import Topics
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import Meaning
from voiceapp.providers.builtin.understanding.parameters import UTTERANCE, Parameter


class Amendments:
    def __init__(
        self, understanding: Understanding, tools: Toolset, arguments: Arguments, topics: Topics
    ) -> None:
        self._understanding, self._phrasebook = understanding, understanding.phrasebook
        self._tools, self._arguments, self._topics = tools, arguments, topics

    def commands(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """The first readings hold even for a turn that sounds like another subject."""
        if commands := (
            self._part_of_a_value(request, meaning)
            or self._value_called_wrong(request, meaning)
            or self._other_choice(state, request, meaning)
            or self._reason(request, meaning)
            or self._better_tool(state, request, meaning)
        ):
            return commands
        if self._topics.changes_subject(request, meaning) or meaning.refused == request.tool:
            return []
        return (
            self._new_value(state, request, meaning.text)
            or self._value_to_ask_again(request, meaning)
            or self._more_words(request, meaning)
            or self._value_spoken_of(request, meaning)
        )

    def other_item(self, request: Request, meaning: Meaning) -> Commands:
        """Asked what to change, "the lamp" goes on from their no."""
        is_bare = not (meaning.is_question or meaning.is_aside or self._topics.tells_more(meaning))
        if not (is_bare and self.names_an_item(request, meaning)) or meaning.is_command:
            return []
        return self.adding(request, f"{self._phrasebook.say('no')}, {meaning.text}")

    def names_an_item(self, request: Request, meaning: Meaning) -> bool:
        """And the tool has the caller's words to find it in."""
        language = self._phrasebook.language
        return bool(self._tools.words_of(request.tool) and goods.spoken_of(meaning.text, language))

    def adding(self, request: Request, text: str) -> Commands:
        return [c.Correct(self._arguments.with_more_words(request, text))]

    def _part_of_a_value(self, request: Request, meaning: Meaning) -> Commands:
        """ "Flat 13, not flat 3", or the rest of an address."""
        text, is_talk, has = meaning.text, _is_talk(request, meaning), self._phrasebook.has
        is_only_asked = meaning.is_question and meaning.opening and not has("requesting", text)
        if is_only_asked and not (has("rather_than", text) or has("but", text)):
            return []  # "Yes. Will it come by the 12th?" gives no house number
        whole = None if is_talk else self._arguments.with_address_completed(request, text)
        changed = whole or self._arguments.with_part_corrected(request, text)
        return [c.Correct(changed)] if changed else []

    def _value_called_wrong(self, request: Request, meaning: Meaning) -> Commands:
        """ "The name is wrong" gives no other name."""
        text = meaning.text.lower()
        if not self._phrasebook.has("ends_on_wrong", text) or self._topics.tells_more(meaning):
            return []
        told = (each for each in self._given(request) if each.format != UTTERANCE)
        return _ask_for(request, next((each.name for each in told if each.words in text), ""))

    def _other_choice(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """ "No, the parcel came, but a jar is missing" is another kind of problem."""
        if not (meaning.opening is False and meaning.tools == (request.tool,)):
            return []
        intent = meaning.intents[0]
        is_meant = meaning.sure or self._phrasebook.has("rejecting", meaning.text)
        if not (is_meant and intent.choice) or intent.choice in request.arguments.values():
            return []
        [retold, *_] = self._arguments.requests_for(intent, meaning.text, state)
        return self.adding(request.having(request.arguments | retold.arguments), meaning.text)

    def _reason(self, request: Request, meaning: Meaning) -> Commands:
        """ "They are the wrong colour" says why a change is wanted, and reports nothing new."""
        is_a_problem = meaning.intents and all(intent.choice for intent in meaning.intents)
        is_asking = meaning.is_question or self._phrasebook.has("requesting", meaning.text)
        is_another = meaning.opening is False or any(map(str.isdigit, meaning.text))
        if not is_a_problem or request.is_report or is_asking or is_another:
            return []
        return self.adding(request, meaning.text)

    def _better_tool(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """ "Only the lamp" turns a cancellation into an edit."""
        other = self._understanding.instead_of(request.tool, meaning.text)
        if not other or meaning.is_question:
            return []
        return list(self._topics.starts(state, replace(meaning, intents=(other,))))

    def _new_value(self, state: State, request: Request, text: str) -> Commands:
        about = replace(state, requests=(replace(request, asked=self._correctable(request)),))
        for changed in self._arguments.answered(about, text)[:1]:
            is_stray = self._arguments.has_stray_number(state, changed, text)
            if changed.arguments != request.arguments and not is_stray:
                is_for_staff = "@" in text and self._tools.words_of(request.tool)  # or a proof
                return [c.Correct(changed.adding(text) if is_for_staff else changed)]
        renumbered = self._arguments.with_number_corrected(request, text)
        return [c.Correct(renumbered)] if renumbered else []

    def _value_to_ask_again(self, request: Request, meaning: Meaning) -> Commands:
        """ "Not that order", or "it's the address"."""
        if meaning.is_question:
            return []
        code = self._tools.code_of(request.tool)
        is_on_an_item = self._phrasebook.has("keeping", meaning.text)  # "I'm keeping the other one"
        if code and self._phrasebook.has("another", meaning.text) and not is_on_an_item:
            return _ask_for(self._tools.without_identity(request), code)
        address = next((each.name for each in self._given(request) if each.is_address), "")
        return _ask_for(request, address) if self._phrasebook.has("address", meaning.text) else []

    def _more_words(self, request: Request, meaning: Meaning) -> Commands:
        text = meaning.text
        is_more = self._topics.tells_more(meaning) and meaning.yes is None
        is_told = (is_more or self._phrasebook.has("amending", text)) and not meaning.is_question
        if not (is_told or "@" in text) or meaning.is_aside:
            return []
        return self.adding(request, text) if self._tools.words_of(request.tool) else []

    def _value_spoken_of(self, request: Request, meaning: Meaning) -> Commands:
        if _is_talk(request, meaning):
            return []
        given = self._given(request)
        return _ask_for(request, value_meant(request, given, meaning.text, self._phrasebook))

    def _given(self, request: Request) -> list[Parameter]:
        parameters = self._tools.parameters[request.tool].values()
        return [each for each in parameters if each.name in request.arguments]

    def _correctable(self, request: Request) -> tuple[str, ...]:
        """The parameters that a bare value is for, when it answers a read-back."""
        parameters, given = self._tools.parameters[request.tool].values(), self._given(request)
        if any(p.is_secret for p in given) and not any(p.is_code for p in given):
            # The caller had no number, and may have found it.
            return tuple(p.name for p in parameters if p.is_secret or p.is_code)
        return tuple(p.name for p in given if not (p.is_free_text or p.is_secret or p.choices))


def _is_talk(request: Request, meaning: Meaning) -> bool:
    is_elsewhere = meaning.sure and meaning.intents and request.tool not in meaning.tools
    return bool(meaning.is_aside or meaning.is_question or meaning.is_closing or is_elsewhere)


def _ask_for(request: Request, name: str) -> Commands:
    return [c.AskFor(request.having(request.arguments), name)] if name else []
