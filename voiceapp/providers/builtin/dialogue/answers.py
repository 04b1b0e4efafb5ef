"""A turn as the answer to what was asked: a read-back, an offer or a question."""

import re
from dataclasses import replace

from tools.language import goods
from tools.language.sentences import sentences
from tools.spoken import after_yes, agrees_to_report, is_urgent, plain
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.amendments import Amendments
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.commands import Commands
from voiceapp.providers.builtin.dialogue.follow_ups import FollowUps
from voiceapp.providers.builtin.dialogue.read_backs import ReadBacks
from voiceapp.providers.builtin.dialogue.state import State
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.dialogue.topics import Topics
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import Meaning, Remark
from voiceapp.providers.builtin.understanding.parameters import UTTERANCE


class Answers:
    def __init__(
        self,
        understanding: Understanding,
        tools: Toolset,
        arguments: Arguments,
        topics: Topics,
        follow_ups: FollowUps,
    ) -> None:
        self._understanding, self._phrasebook = understanding, understanding.phrasebook
        self._tools, self._arguments, self._topics = tools, arguments, topics
        self._follow_ups = follow_ups
        parts = understanding, tools, arguments, topics
        self._amendments = Amendments(*parts)
        self._read_backs = ReadBacks(*parts, follow_ups, self._amendments)

    def yes_and_more(self, state: State, meaning: Meaning, question: str) -> Commands:
        """An offer and a report change nothing, so almost anything may follow a yes to one."""
        text, language, read_back = meaning.text, self._phrasebook.language, state.read_back
        may_amend = False
        if not (rest := after_yes(text, language, question)):
            is_lenient = read_back.is_report if read_back else bool(state.last.offers)
            if meaning.yes or not (is_lenient and agrees_to_report(text, language, question)):
                return []
            if read_back and self._arguments.supplies_code(state, read_back, text):
                return []
            is_more = self._phrasebook.has("something_else", text) and not meaning.is_question
            may_amend = is_more and bool(meaning.tools)
            rest = self._phrasebook.patterns["up_to_yes"].sub("", text, count=1)
        if not rest.strip(" .!?"):
            before = self._follow_ups.if_telling(" ".join(sentences(text)[:-1]))
            return [c.Yes(), *before] if read_back and before else []
        if is_urgent(rest) and not read_back:
            return []
        request = read_back or state.last.offers[0]
        more = self._understanding.read(rest, focus=self._tools.in_focus(state))
        commands = self._follow_ups.about(replace(state, requests=()), request, more)
        if read_back:
            commands = self._with_all_their_words(commands, text, rest)
            # "Yes, and the gloves too" changes what was read back. "And an invoice too" does not.
            is_another = more.sure and read_back.tool not in more.tools
            return [] if may_amend and not is_another else [c.Yes(), *commands]
        others = [
            e for e in commands if not isinstance(e, c.Start) or e.request.tool != request.tool
        ]
        is_besides = self._phrasebook.patterns["joint"].match(rest)
        started = [each.request for each in others if isinstance(each, c.Start)]
        if any(not each.facts for each in started) and not is_besides:
            return []  # "Yes, a callback then" asks for something other than the offer
        return [c.Yes(values=self._arguments.volunteered(state, request.tool, text)), *others]

    def _with_all_their_words(self, commands: Commands, text: str, rest: str) -> Commands:
        """What was said before the yes, or after it and taken for nothing, is for staff too."""
        before = " ".join(sentences(text.removesuffix(rest))[:-1])
        if not self._follow_ups.if_telling(before):
            return commands or self._follow_ups.if_telling(rest)
        return [c.Add(text)] if all(isinstance(each, c.Add) for each in commands) else commands

    def commands(self, state: State, meaning: Meaning) -> Commands:
        """Nothing, if the turn is no answer."""
        if state.read_back:
            return self._read_backs.answer(state, state.read_back, meaning)
        if meaning.is_yes_or_no and state.requests and state.requests[0].guess:
            return [c.Yes() if meaning.yes else c.No()]
        return (
            self._to_offer(state, meaning)
            or (self._to_question(state, meaning) if state.requests else [])
            or self._to_what_was_set_aside(state, meaning)
        )

    def _to_offer(self, state: State, meaning: Meaning) -> Commands:
        offered = [each.tool for each in state.last.offers]
        if len(offered) > 1:
            place = self._phrasebook.place(meaning.text, len(offered))
            if place is None and meaning.sure and self._topics.tells_more(meaning):
                return []  # it is put afresh, and in words that are clear
            named = [offered.index(tool) for tool in meaning.tools if tool in offered]
            return [c.Yes(place=each) for each in (named if place is None else [place])[:1]]
        if not offered:
            return []
        is_echoed = self._phrasebook.has("no_after_echo", meaning.text)
        if is_echoed or (offered == [self._tools.documents] and self._is_still_asking(meaning)):
            return [c.No()]
        is_other = meaning.sure and any(
            tool not in offered and (self._tools.changes(tool) or meaning.is_question)
            for tool in meaning.tools
        )
        is_over = meaning.is_goodbye or meaning.remark is Remark.NEVER_MIND
        is_hedged = is_other or is_over or self._phrasebook.has("but", meaning.text)
        agrees = meaning.opening and not is_hedged
        if meaning.yes or agrees or self._phrasebook.has("please_do", meaning.text):
            return [c.Yes(values=self._arguments.volunteered(state, offered[0], meaning.text))]
        return []

    def _is_still_asking(self, meaning: Meaning) -> bool:
        """ "No, it's the oils I mean" and "No, can you ask someone?" bring up nothing new."""
        is_request = self._phrasebook.has("requesting", meaning.text)
        is_a_problem = any(each.choice for each in meaning.intents)
        is_a_change = any(map(self._tools.changes, meaning.tools)) and not is_a_problem
        is_new = meaning.is_command or (meaning.sure and (is_a_change or is_request))
        is_new |= any(map(self._tools.brings_a_person, meaning.tools))
        is_new |= meaning.is_question and not is_request
        is_for_a_fact = any(each.fact for each in meaning.intents)
        is_new |= is_for_a_fact and self._phrasebook.is_personal(meaning.text)
        is_new |= self._understanding.has_a_rule_on(self._phrasebook.after_no(meaning.text))
        return meaning.opening is False and not is_new

    def _to_question(self, state: State, meaning: Meaning) -> Commands:
        first, text = state.requests[0], meaning.text
        if self._lacks_the_code(state, text):
            question = sentences(text)[-1]
            is_theirs = meaning.tools == (self._tools.documents,)
            is_theirs &= self._phrasebook.has("wanting_to_know", text)
            if meaning.is_question and (is_theirs or self._understanding.is_documented(question)):
                return [c.AskDocuments(question)]
            return [c.DoWithout(text)]
        if self._is_no_answer(state, meaning):
            return []
        is_value = meaning.remark is Remark.GIVING
        if requests := self._arguments.answered(state, text, is_value=is_value):
            is_prose = any(each.is_free_text for each in self._tools.awaited(state))
            is_address = any(each.is_address for each in self._tools.awaited(state))
            asides = [Meaning(e) for e in sentences(text)[1:] if not re.search(r"[\d@]", e)]
            is_more = any(map(self._topics.tells_more, [meaning, *asides]))
            is_more |= self._tools.brings_a_person(first.tool) and ", " in text  # "…, ask for Jo"
            if is_more and not is_address:
                requests = tuple(each.adding(text) for each in requests)
            under_way = {each.tool for each in requests}
            more = tuple(each for each in meaning.intents if each.tool not in under_way)
            is_only_that = is_prose or " " not in text or meaning.yes is not None
            if is_only_that or not meaning.sure or meaning.is_leaving:
                more = ()
            given = replace(state, requests=requests)
            return [c.Give(requests), *self._topics.starts(given, replace(meaning, intents=more))]
        if is_value:
            awaited = self._tools.awaited(state)
            if named := [p.name for p in awaited if self._phrasebook.speaks_of(text, p.format)]:
                return [c.AskFor(first, named[-1])]
            if self._phrasebook.has("another", text) and (code := self._tools.code_of(first.tool)):
                return [c.AskFor(self._tools.without_identity(first), code)]
        return [c.Unclear()] if self._is_choosing(state, meaning) else []

    def _is_choosing(self, state: State, meaning: Meaning) -> bool:
        """Asked "Which pot?", "something bigger" wants no exchange."""
        has, text = self._phrasebook.has, meaning.text
        is_asking = meaning.is_question or meaning.is_command or has("about_an_order", text)
        is_vague = has("comparing", text) and not (is_asking or meaning.is_aside)
        return is_vague and any(each.choices for each in self._tools.awaited(state))

    def _lacks_the_code(self, state: State, text: str) -> bool:
        """They say so, whatever else they go on to say."""
        tool = state.requests[0].tool
        if not (self._tools.awaits_code(state) and self._phrasebook.has("lacking", text)):
            return False
        given = self._arguments.volunteered(state, tool, text)
        formats = {self._tools.parameters[tool][name].format for name in given}
        return self._tools.code_of(tool) not in given and not formats & {"email", "phone"}

    def _to_what_was_set_aside(self, state: State, meaning: Meaning) -> Commands:
        if state.requests or not state.set_aside or meaning.is_yes_or_no:
            return []
        waiting = replace(state, requests=state.set_aside)
        if refused := waiting.read_back:
            is_afresh = meaning.sure and meaning.tools == (refused.tool,)
            is_afresh &= not self._phrasebook.has("something_else", meaning.text)
            if is_afresh and goods.spoken_of(meaning.text, self._phrasebook.language):
                return []
            corrected = self._amendments.commands(waiting, refused, meaning)
            return corrected or self._amendments.other_item(refused, meaning)
        is_value = meaning.remark is Remark.GIVING or meaning.maybe or meaning.opens_with_value
        read = self._arguments.answered if is_value else self._arguments.amended
        requests = read(waiting, meaning.text)
        if self._topics.tells_more(meaning):
            requests = tuple(each.adding(meaning.text) for each in requests)
        return [c.Give(requests)] if requests else []

    def _is_no_answer(self, state: State, meaning: Meaning) -> bool:
        first, awaited = state.requests[0], self._tools.awaited(state)
        if meaning.yes is not None and any(each.type == "boolean" for each in awaited):
            return False
        if self._phrasebook.has("whole", meaning.text):
            return False
        if meaning.is_goodbye:
            return True
        if first.tool == self._tools.message and awaited and awaited[0].format == UTTERANCE:
            return meaning.is_aside or meaning.is_yes_or_no  # a message may be about anything
        if self._is_choosing(state, meaning):
            return False
        if any(each.choices for each in awaited) and " " not in meaning.text:
            return False  # "move" may be mauve
        is_asking = meaning.is_question or self._phrasebook.has("requesting", meaning.text)
        if first.failures and not is_asking and self._arguments.names_another(state, meaning.text):
            return False  # "I swapped them round, it's 7109"
        if not any(each.is_free_text for each in awaited):
            return bool(meaning.refused) or self._topics.changes_subject(first, meaning)
        if meaning.is_aside or meaning.is_yes_or_no:
            return True
        is_elsewhere = meaning.sure and bool(meaning.tools) and first.tool not in meaning.tools
        words = plain(meaning.text, self._phrasebook.language)
        if not any(map(str.isdigit, words)):  # and so it is seldom a code or an address
            if any(each.is_code for each in awaited):
                return is_elsewhere or meaning.is_question
            if any(each.is_address for each in awaited):
                return is_elsewhere or meaning.text.endswith("?")
        if is_elsewhere and self._phrasebook.has("none_of_them", meaning.text):
            return True
        # A reason may sound like any request, so it takes more than that.
        is_command = meaning.is_command and " " in words
        return is_elsewhere and (meaning.is_question or is_command or meaning.is_leaving)
