"""An answer to a read-back as commands: a yes, a no, a correction or another request."""

from dataclasses import replace

from tools.language.sentences import sentences
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.amendments import Amendments
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.commands import Commands
from voiceapp.providers.builtin.dialogue.follow_ups import FollowUps
from voiceapp.providers.builtin.dialogue.state import Request, State
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.dialogue.topics import Topics
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import Meaning


class ReadBacks:
    def __init__(
        self,
        understanding: Understanding,
        tools: Toolset,
        arguments: Arguments,
        topics: Topics,
        follow_ups: FollowUps,
        amendments: Amendments,
    ) -> None:
        self._understanding, self._phrasebook = understanding, understanding.phrasebook
        self._tools, self._arguments, self._topics = tools, arguments, topics
        self._follow_ups, self._amendments = follow_ups, amendments

    def answer(self, state: State, request: Request, meaning: Meaning) -> Commands:
        if meaning.yes:
            return [c.Yes()]
        if meaning.is_yes_or_no or self._phrasebook.has("ends_on_no", meaning.text):
            return [c.No()]
        if self._phrasebook.has("whole", meaning.text):
            return self._amendments.adding(request, meaning.text)
        is_withdrawn = self._phrasebook.has("withdrawing", meaning.text)
        is_withdrawn &= not self._phrasebook.has("otherwise", meaning.text)
        if meaning.is_goodbye:
            return [c.Goodbye(is_refusal=is_withdrawn or meaning.opening is False)]
        if is_withdrawn:
            return [c.Drop(), *self._after_withdrawing(state, request, meaning)]
        if meaning.opening is False or self._phrasebook.has("rejecting", meaning.text):
            return self._after_no(state, request, meaning.text)
        stands = request.is_report and meaning.refused not in ("", request.tool)
        if meaning.opening and (stands or self._understanding.stands(request.tool, request.words)):
            return [c.Add(meaning.text)]  # "Yes, but don't delete anything"
        commands = meaning.opening and self._besides(state, request, meaning)
        commands = commands or self._neither_yes_nor_no(state, request, meaning)
        # Only a caller who has turned from the request loses it to another.
        is_turning = self._phrasebook.has("but", meaning.text) or meaning.refused
        if meaning.opening and (request.is_report or not is_turning):
            return [self._keeping(each, meaning) for each in commands]
        return commands

    def _keeping(self, command: c.Command, meaning: Meaning) -> c.Command:
        """After a yes, another change waits its turn. One that is only a guess is more words."""
        if not (isinstance(command, c.Start) and self._tools.changes(command.request.tool)):
            return command
        is_further = any(self._phrasebook.has(n, meaning.text) for n in ("joint", "requesting"))
        if not (command.is_besides or (meaning.sure and (is_further or meaning.is_command))):
            return c.Add(meaning.text)
        request = command.request
        is_own = request.words.endswith(meaning.text) and not command.is_besides
        return c.Start(replace(request, words=meaning.text) if is_own else request, is_besides=True)

    def _neither_yes_nor_no(self, state: State, request: Request, meaning: Meaning) -> Commands:
        is_to_us = meaning.is_aside or meaning.is_question or meaning.is_closing or meaning.refused
        if request.tool == self._tools.message and not (is_to_us or meaning.is_command):
            return [c.Add(meaning.text)]  # a message may be about anything
        if commands := self._amendments.commands(state, request, meaning):
            return commands
        is_other = meaning.sure and meaning.intents and request.tool not in meaning.tools
        is_refusal = meaning.yes is False and not (meaning.is_question or request.is_report)
        if is_refusal and not (is_other or meaning.refused or meaning.is_aside):
            # "To be clear, no pole at all"
            if self._topics.tells_more(meaning) and self._amendments.names_an_item(
                request, meaning
            ):
                return self._amendments.adding(request, meaning.text)
            return [c.No()]
        if meaning.refused or meaning.is_closing:
            return []
        commands = self._follow_ups.about(state, request, meaning)
        # "Cancel it" is no yes, and would only bring the same read-back.
        is_restated = meaning.tools == (request.tool,) and meaning.is_command
        return [c.Unclear()] if is_restated and not self._topics.tells_more(meaning) else commands

    def _besides(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """ "Yes. Oh, and send it to my work instead" is no consent, but nor is it a no."""
        if not self._phrasebook.has("something_else", meaning.text):
            return []
        last = self._understanding.read(sentences(meaning.text)[-1])
        meaning = replace(last, intents=last.intents or last.maybe[:1])
        is_asked = meaning.sure or self._phrasebook.has("requesting", meaning.text)
        if not (is_asked and any(map(self._tools.changes, meaning.tools))):
            return []
        others = self._other_requests(replace(state, matter=()), request, meaning)
        return [replace(each, is_besides=True) for each in others if isinstance(each, c.Start)]

    def _after_withdrawing(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """ "Forget it, I'll go to town. Just cancel it" ends on another request."""
        for each in (meaning, self._understanding.read(sentences(meaning.text)[-1])):
            is_asking = each.is_question or self._phrasebook.has("requesting", each.text)
            if is_asking and (others := self._other_requests(state, request, each)):
                return others
        return []

    def _after_no(self, state: State, request: Request, text: str) -> Commands:
        """The rest corrects the request or asks for another. Failing that, it is still a no."""
        if not (rest := self._phrasebook.after_no(text)):
            return [c.No()]
        rest = self._phrasebook.patterns["rejecting"].sub("", rest).strip(" ,.!") or rest
        meaning = self._understanding.read(rest, focus=self._tools.in_focus(state))
        whole = replace(meaning, text=text, opening=False)
        is_retold = request.tool in meaning.possible_tools and rest not in request.words
        is_on_a_fact = meaning.is_question and any(each.fact for each in meaning.intents)
        is_a_wish = request.is_report and self._phrasebook.has("remedy", rest) and not is_on_a_fact
        # A report may well read the same, once it holds what the caller has added.
        is_denied = self._phrasebook.has("negation", rest)
        may_read_alike = is_a_wish or (request.is_report and is_retold and not is_denied)
        refused = request if may_read_alike else replace(request, refused=request.question)
        if commands := self._amendments.commands(state, refused, whole):
            is_same = isinstance(commands[0], c.Correct | c.AskFor)
            return commands if is_same else [c.Drop(), *commands]
        if is_a_wish:
            return self._amendments.adding(request, text)
        if meaning.refused and not meaning.intents:
            return [c.No() if self._phrasebook.has("requesting", rest) else c.Drop(meaning.refused)]
        if others := self._other_requests(state, request, meaning):
            return [c.Drop(), *others]
        if not (is_retold and self._tools.words_of(request.tool)):
            return [c.No()]
        intent = next(i for i in (*meaning.intents, *meaning.maybe) if i.tool == request.tool)
        [retold, *_] = self._arguments.requests_for(intent, rest, state)
        retold = refused.having(request.arguments | retold.arguments)
        return self._amendments.adding(retold, text)

    def _other_requests(self, state: State, request: Request, meaning: Meaning) -> Commands:
        is_other = meaning.intents and request.tool not in meaning.tools
        is_change = any(map(self._tools.changes, meaning.tools))
        is_asking = meaning.is_question or self._phrasebook.has("asking", meaning.text)
        is_clear = meaning.sure or is_asking or is_change
        return list(self._topics.starts(state, meaning)) if is_other and is_clear else []
