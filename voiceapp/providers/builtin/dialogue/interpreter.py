"""A caller's turn as commands. What the words mean depends on the question that they answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.language.sentences import sentences
from tools.spoken import find, is_urgent, plain
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.answers import Answers
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.commands import Commands
from voiceapp.providers.builtin.dialogue.follow_ups import FollowUps
from voiceapp.providers.builtin.dialogue.state import Expects, Request, State, joined
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.dialogue.topics import Topics
from voiceapp.providers.builtin.understanding import language_switch
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import Intent, Meaning, Remark


class Interpreter:
    def __init__(self, understanding: Understanding, tools: Toolset, languages: Sequence[str]):
        self._understanding, self._tools, self._languages = understanding, tools, languages
        self._phrasebook = understanding.phrasebook
        self.arguments = Arguments(tools, self._phrasebook)
        self._topics = Topics(tools, self._phrasebook, self.arguments)
        parts = understanding, tools, self.arguments, self._topics
        self._follow_ups = FollowUps(*parts)
        self._answers = Answers(*parts, self._follow_ups)

    def turn(self, state: State, text: str, *, on_button: bool = False) -> c.Turn:
        if on_button:
            is_yes = self._understanding.read(text).yes
            return c.Turn((c.Yes(on_button=True) if is_yes else c.No(),))
        language, rest = language_switch.asked_for(text, self._languages)
        if not language and not any(each.is_free_text for each in self._tools.awaited(state)):
            language, rest = language_switch.spoken_in(text, self._phrasebook.language), ""
        if language:
            return self._with_language(state, language, rest)
        return self._in_our_language(state, text)

    def _in_our_language(self, state: State, text: str) -> c.Turn:
        if self._phrasebook.asks_for_slowly(text, state.last.text):
            return c.Turn((c.Repeat(codes_only=self._phrasebook.has("spell", text)),))
        is_open = state.last.expects is Expects.CONSENT or len(state.last.offers) == 1
        question = state.read_back.question if state.read_back else state.last.question
        meaning = self._understanding.read(
            text, question if is_open or state.read_back else "", self._tools.in_focus(state)
        )
        if is_open and (commands := self._answers.yes_and_more(state, meaning, question)):
            return c.Turn(tuple(commands), "" if state.read_back else text, meaning)
        commands = (
            self._escalation(state, meaning)
            or self._before_ordering(state, meaning)
            or self._again(state, meaning)
            or self._to_be_written_to(state, meaning)
            or self._answers.commands(state, meaning)
            or self._follow_ups.after_filing(state, meaning)
            or self._new_subject(state, meaning)
            or [self._remark(state, meaning)]
        )
        words = text if self._is_on_the_matter(meaning, commands) else ""
        return c.Turn(tuple(commands), words, meaning)

    def hint(self, text: str) -> Request | None:
        """The tool that staff clearly say to offer. Their own words never reach the caller."""
        unfit = (self._tools.goodbye, self._tools.adder)
        for clause in re.split(r"[,.;:!?]", text):
            if not self._phrasebook.patterns["offering"].match(self._phrasebook.bare(clause)):
                continue
            meaning = self._understanding.read(clause.strip())
            if meaning.sure and meaning.tools and (tool := meaning.tools[0]) not in unfit:
                if tool == self._tools.documents:
                    return Request(tool, words=self._understanding.example_like(tool, clause))
                return Request(tool, words=self._phrasebook.title(self._tools.specs[tool]))
        return None

    def _with_language(self, state: State, language: str, rest: str) -> c.Turn:
        """ "In English, please: where is it?" needs no word about English on an English call."""
        is_spoken = language == self._phrasebook.language
        if is_spoken and rest and self._understanding.read(rest).intents:
            return self._in_our_language(state, rest)
        return c.Turn((c.SwitchLanguage(language),))

    def _is_on_the_matter(self, meaning: Meaning, commands: Commands) -> bool:
        match commands[0]:
            case c.Give() | c.Yes() | c.No() | c.Correct() | c.DoWithout():
                return self._topics.tells_more(meaning)
            case c.SmallTalk(remark):
                return remark in (Remark.UPSET, Remark.PRIVATE)
            case c.Repeat() | c.Retell() | c.Goodbye() | c.AskFor() | c.Add() | c.AskNextStep():
                return False
        return meaning.remark is not Remark.GIVING or self._topics.tells_more(meaning)

    # What wins over any question

    def _escalation(self, state: State, meaning: Meaning) -> Commands:
        commands: Commands = []
        if is_urgent(meaning.text) and not meaning.is_general:
            changes = [each for each in meaning.intents if self._tools.changes(each.tool)]
            others = [
                r for each in changes for r in self._topics.requests(state, each, meaning.text)
            ]
            commands.append(c.Urgent(others[0] if others else None))
        if meaning.wants_person:
            commands.append(c.Person())
        return commands

    def _before_ordering(self, state: State, meaning: Meaning) -> Commands:
        """One who has no order yet must not be asked for its number."""
        is_for_an_order = any(map(self._tools.code_of, meaning.possible_tools)) or not meaning.sure
        is_still_so = meaning.is_question and meaning.intents and not state.focus.codes
        said = joined(*(state.matter if is_still_so else ()), meaning.text)
        if not (is_for_an_order and self._phrasebook.has("no_order_yet", said)):
            return []
        if state.last.offers and meaning.opening is False and not meaning.is_question:
            return [c.No()]
        has_one = said != meaning.text and self.arguments.names_another(state, meaning.text)
        return [c.AskDocuments(meaning.text)] if self._tools.documents and not has_one else []

    def _again(self, state: State, meaning: Meaning) -> Commands:
        """ "What was that email again?" is not for the last thing said, which may be a question."""
        text, is_for_a_fact = meaning.text, any(each.fact for each in meaning.intents)
        if is_for_a_fact or not (state.told and self._phrasebook.has("what_was_that", text)):
            return []
        if self._understanding.has_a_rule_on(text):
            return []
        is_withdrawn = state.read_back and self._phrasebook.has("withdrawing", text)
        return [c.Drop(), c.Retell()] if is_withdrawn else [c.Retell()]

    def _to_be_written_to(self, state: State, meaning: Meaning) -> Commands:
        """An email address, in place of a person or a call, is for a reply and finds no order."""
        tools = self._tools
        if not (tools.message and state.matter) or state.filed or state.requests:
            return []
        is_a_way_out = any(tools.brings_a_person(each.tool) for each in state.last.offers)
        is_asked = self._phrasebook.has("reach_me", meaning.text) and not meaning.is_question
        is_given = is_a_way_out and "@" in plain(meaning.text, self._phrasebook.language)
        is_other = meaning.sure and meaning.intents and not tools.specs[meaning.tools[0]].role
        if not (is_asked or is_given) or is_other:
            return []
        if self.arguments.names_another(state, meaning.text):
            return []
        [request] = self._topics.requests(state, Intent(tools.message, meaning.text), "")
        return [c.Start(request)]

    # New subjects

    def _new_subject(self, state: State, meaning: Meaning) -> Commands:
        if meaning.is_yes_or_no:
            return []
        is_declining = state.last.expects is Expects.MORE and meaning.opening is False
        if meaning.is_goodbye or (is_declining and meaning.is_closing):
            return [c.Goodbye()]
        if self._takes_back(state, meaning):
            intent = Intent(self._tools.adder, meaning.text)
            return [c.Start(self._topics.requests(state, intent, meaning.text)[0])]
        if state.question and self._goes_on_asking(meaning):
            return [c.AskDocuments(joined(state.question, meaning.text))]
        if (
            meaning.sure
            and meaning.tools == (self._tools.lister,)
            and self._tools.awaits_code(state)
        ):
            return [c.DoWithout()]
        if not state.requests and (again := self._look_again(state, meaning)):
            return [c.Start(again)]
        # An open question gives way only to a clear request, as a misheard answer seldom is.
        if state.requests and not (meaning.sure or meaning.is_question):
            return []
        is_a_story = meaning.tools == (self._tools.documents,) and not meaning.is_question
        if is_a_story and not state.requests and self.arguments.names_another(state, meaning.text):
            return self._look_up(state, replace(meaning, remark=Remark.GIVING))
        is_refused = any(each.tool == meaning.refused for each in state.requests)
        if starts := list(self._topics.starts(state, meaning)):
            return [c.Drop(meaning.refused), *starts] if is_refused else starts
        return [] if state.requests else self._look_up(state, meaning)

    def _goes_on_asking(self, meaning: Meaning) -> bool:
        """ "Is it free?" and "And if I spend £80?" mean nothing without the last question."""
        text, book = meaning.text, self._phrasebook
        is_unanswered = meaning.is_question and meaning.remark is Remark.OUT_OF_SCOPE
        is_narrower = is_unanswered and book.has("narrowing", text)
        has_number = is_narrower and find("integer", text, book.language)
        return bool(has_number) or book.has("elliptical", text)

    def _takes_back(self, state: State, meaning: Meaning) -> bool:
        """With nothing under way, "don't cancel my order" is about an earlier call's request."""
        is_of_this_call = state.requests or state.set_aside or state.last.offers or state.changed
        if is_of_this_call or not self._tools.adder:
            return False
        is_refusal = (
            meaning.refused and not meaning.intents and self._tools.code_of(meaning.refused)
        )
        return bool(is_refusal) or self._phrasebook.has("taking_back", meaning.text)

    def _look_up(self, state: State, meaning: Meaning) -> Commands:
        """A number that nobody asked for, or one with its proof in a story that fits no tool."""
        if not (tool := self.arguments.likeliest_look_up(state, meaning.text)):
            return []
        is_story = meaning.remark is Remark.OUT_OF_SCOPE and not meaning.is_question
        has_both = is_story and len(self.arguments.values(tool, meaning.text)) > 1
        if not (meaning.remark is Remark.GIVING or meaning.maybe or has_both):
            return []
        story = self._understanding.behind_values(meaning.text)
        if story.sure and any(map(self._tools.code_of, story.tools)):
            return list(self._topics.starts(state, replace(story, text=meaning.text)))
        requests = self._topics.requests(state, Intent(tool, meaning.text), meaning.text)
        if not (self._topics.tells_more(meaning) or state.misses or story.intents):
            requests = [replace(each, words="") for each in requests]
        return list(map(c.Start, requests))

    def _look_again(self, state: State, meaning: Meaning) -> Request | None:
        """ "No, not the pan, the teapot": the last look-up found the wrong thing."""
        if not meaning.is_question and (amended := self.arguments.misheard(state, meaning.text)):
            return amended
        tool = state.focus.tool
        if not tool or self._tools.changes(tool) or not self._tools.words_of(tool):
            return None
        is_other = meaning.sure and (meaning.is_question or meaning.is_command)
        if is_other or not self._phrasebook.has("i_meant", meaning.text):
            return None
        return Request(tool, self.arguments.values(tool, meaning.text), meaning.text)

    # Turns that ask for no tool

    def _story_of_an_order(self, state: State, meaning: Meaning) -> Request | None:
        """Whatever else is unclear, the order is the place to start, and its tool may know more."""
        is_unclear = meaning.remark in (Remark.OUT_OF_SCOPE, Remark.UNKNOWN, Remark.GIVING)
        if state.requests or not (is_unclear and self._tools.look_up):
            return None
        is_story = not state.focus.tool and self._phrasebook.has("about_an_order", meaning.text)
        if not (is_story or self._phrasebook.has("where_is", meaning.text)):
            return None
        intent = Intent(self._tools.look_up, meaning.text)
        return self._topics.requests(state, intent, meaning.text)[0]

    def _asks_the_documents_again(self, text: str) -> bool:
        is_asking = self._phrasebook.has("i_mean", text)
        return is_asking and self._understanding.is_documented(sentences(text)[-1])

    def _remark(self, state: State, meaning: Meaning) -> c.Command:
        if meaning.is_yes_or_no and not (meaning.yes and meaning.remark is Remark.THANKS):
            return c.Yes() if meaning.yes else c.No()
        if meaning.maybe and (not state.requests or meaning.is_question):
            candidates = (
                self._topics.requests(state, each, meaning.text)[0] for each in meaning.maybe
            )
            return c.Unclear(tuple(candidates))
        is_awaited = bool(self._tools.awaited(state))
        if look_up := self._story_of_an_order(state, meaning):
            return c.Start(look_up)
        match meaning.remark:
            case _ if is_awaited and self._phrasebook.has("withdrawing", meaning.text):
                return c.Drop()
            case _ if is_awaited and self._phrasebook.has("lacking", meaning.text):
                return c.DoWithout()
            case Remark.NOD | Remark.THANKS if meaning.is_question and state.focus.facts:
                return c.Unclear(unanswered=meaning.text)
            case Remark.REPEAT:
                return c.Repeat()
            case Remark.NEVER_MIND if meaning.sure or not self._topics.tells_more(meaning):
                return c.Drop(meaning.refused)
            case Remark.UNKNOWN if is_awaited:
                return c.DoWithout()
            case Remark.WHY if is_awaited:
                return c.SmallTalk(Remark.WHY)
            case Remark.UPSET | Remark.PRIVATE if meaning.sure or not state.requests:
                return c.SmallTalk(meaning.remark)
            case Remark.WAIT | Remark.THANKS | Remark.NOD | Remark.IDENTITY | Remark.HELP:
                return c.SmallTalk(meaning.remark)
            case Remark.GREETING if meaning.opening is not False:
                return c.SmallTalk(meaning.remark)
            case _ if self._asks_the_documents_again(meaning.text):
                return c.AskDocuments(sentences(meaning.text)[-1])
            case _ if meaning.opening is False and state.last.offers:
                is_request = self._phrasebook.has("requesting", meaning.text)
                return c.No(wants_more=is_request or meaning.is_question)
            case None if meaning.tools == (self._tools.goodbye,):
                # Either of these asks if there is anything else.
                return c.No() if state.last.offers else c.SmallTalk(Remark.NOD)
            case Remark.OUT_OF_SCOPE if not state.requests or (
                meaning.sure and meaning.is_question
            ):
                return c.Unclear(unanswered=meaning.text)
            case _ if self._tools.awaits_code(state) and self._tools.words_of(
                state.requests[0].tool
            ):
                # "The one with the teapot" may tell the tool as much as a number would.
                described = self._tools.without_identity(state.requests[0]).adding(meaning.text)
                return c.Give((described, *state.requests[1:]))
        is_complaint = state.focus.tool and not state.requests and self._topics.tells_more(meaning)
        return c.Unclear(unanswered=meaning.text if is_complaint else "")
