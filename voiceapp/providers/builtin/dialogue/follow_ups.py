"""Turns that go on about a request, while it is read back or once it is with staff.

Heard alone, "do I have to send it back?" and "I'd like a new one" sound like new requests. So here
a turn is taken to be about the same request, unless it clearly asks for something else.
"""

from dataclasses import replace

from tools.language.sentences import last_question, sentences
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.commands import Commands
from voiceapp.providers.builtin.dialogue.state import Request, State, joined
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.dialogue.topics import Topics
from voiceapp.providers.builtin.understanding.guards import ANY_CHANGE
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import CERTAIN, SURE, Intent, Meaning, Remark

LIKELY_FACT = 0.28  # a classifier's score


class FollowUps:
    def __init__(
        self, understanding: Understanding, tools: Toolset, arguments: Arguments, topics: Topics
    ) -> None:
        self._understanding, self._phrasebook = understanding, understanding.phrasebook
        self._tools, self._arguments, self._topics = tools, arguments, topics

    def after_filing(self, state: State, meaning: Meaning) -> Commands:
        if not state.filed or state.requests or meaning.is_yes_or_no or meaning.is_closing:
            return []
        if self._phrasebook.has("tell_them", meaning.text):
            return [c.Add(meaning.text)]
        if self._phrasebook.has("rather_than", meaning.text) and not meaning.is_question:
            filed = replace(state.filed, then="", preface="")
            if corrected := self._arguments.with_part_corrected(filed, meaning.text):
                return [c.Start(corrected)]
        if self._phrasebook.has("taking_back", meaning.text):
            return [c.Add(meaning.text)]
        if self._arguments.supplies_code(state, state.filed, meaning.text):
            return [c.Add(meaning.text)] if meaning.remark is Remark.GIVING else []
        is_done = self._phrasebook.has("nothing_else", meaning.text) and meaning.is_leaving
        is_a_wish = self._phrasebook.has("remedy", meaning.text) and not meaning.is_question
        if is_a_wish and self._tools.goodbye in meaning.tools:
            return [c.Add(meaning.text)]  # "I'd prefer a new one. That's all, bye"
        if meaning.is_goodbye or is_done or self._arguments.names_another(state, meaning.text):
            return []
        is_for_staff = meaning.remark in (Remark.UPSET, Remark.NEVER_MIND)
        is_for_staff = is_for_staff and self._topics.tells_more(meaning)
        if meaning.refused or is_for_staff:
            return [c.Add(meaning.text)]
        return self.about(state, state.filed, meaning)

    def about(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """Nothing, if the turn is only about the conversation, as "hold on" is."""
        text, has = meaning.text, self._phrasebook.has
        news = " ".join(each for each in sentences(text) if not has("next_step", each))
        if has("next_step", text) or news != " ".join(sentences(text)):
            return [*self.if_telling(news), c.AskNextStep()]
        if meaning.is_aside and meaning.remark not in (Remark.HELP, Remark.PRIVATE, Remark.UNKNOWN):
            return []
        question = last_question(text) if "?" in text else (sentences(text) or [""])[-1]
        story = " ".join(each for each in sentences(text) if each != question)
        # Staff get the whole turn. Without its mark, they are not told that it had no answer.
        whole: Commands = [c.Add(text.rstrip(" ?"))]
        is_told = bool(self.if_telling(story))
        if has("elliptical", question):
            question = joined(self._phrasebook.title(self._tools.specs[request.tool]), question)
        elif new := self._new_in(state, request, meaning):
            is_told &= all(each.fact for each in new)
            return [*(whole if is_told else []), *self._topics.starts(state, Meaning(text, new))]
        if state.read_back and request.preface and has("echoing", text):
            return [c.Repeat()]
        is_unsettled = self._understanding.is_unsettled(request.tool, question)
        if is_unsettled or not self._is_for_the_documents(state, meaning, question):
            return [c.Add(text)]
        is_told |= has("asking_us", question)
        return [*(whole if is_told else []), c.AskDocuments(question)]

    def if_telling(self, words: str) -> Commands:
        """A wish or a figure is worth keeping, however few its words."""
        is_wish = self._phrasebook.has("remedy", words) or self._phrasebook.has("preferring", words)
        has_figure = any(map(str.isdigit, words)) and words.count(" ") > 2
        is_telling = is_wish or has_figure or self._topics.tells_more(Meaning(words))
        return [c.Add(words)] if is_telling else []

    def _is_for_the_documents(self, state: State, meaning: Meaning, question: str) -> bool:
        """Once the request has gone, a question that they cannot answer is added to it anyway."""
        has = self._phrasebook.has
        is_question = meaning.is_question or "?" in question or has("i_mean", meaning.text)
        is_a_claim = has("remedy", question) and (
            has("supposing", question) or has("asking_us", question)
        )
        if not is_question or is_a_claim or has("what_do_you_mean", question):
            return False
        may_try = not (state.read_back or has("consequence", question))
        is_theirs = may_try and meaning.tools == (self._tools.documents,)
        return is_theirs or self._understanding.is_documented(question)

    # What is clearly not about the request

    def _new_in(self, state: State, request: Request, meaning: Meaning) -> tuple[Intent, ...]:
        possible = meaning.intents or meaning.maybe[:1]
        if self._went_without_its_code(state, request):  # so the caller is not asked for it again
            possible = tuple(each for each in possible if each.tool != self._tools.look_up)
        return tuple(each for each in possible if self._is_new(request, each, meaning))

    def _went_without_its_code(self, state: State, request: Request) -> bool:
        code = self._tools.code_of(request.tool)
        parameters = self._tools.parameters[request.tool].values()
        has_details = any(each.is_secret and each.name in request.arguments for each in parameters)
        return has_details and not (
            code in request.arguments or state.focus.codes or state.answered
        )

    def _is_new(self, request: Request, intent: Intent, meaning: Meaning) -> bool:
        tool, tools = intent.tool, self._tools
        if tool in (tools.documents, tools.message):
            return False
        if tools.changes(tool) and self._phrasebook.has("opens_with_if", meaning.text):
            return False  # "If it isn't here by Friday, I'll cancel" is for staff to know
        if intent.fact and self._understanding.is_unsettled(ANY_CHANGE, meaning.text):
            return False
        if self._turns_to_another_change(request, tool, meaning):
            return True
        if not self._is_clear(intent, meaning):
            return False
        if tool == tools.person and not (meaning.wants_person or meaning.is_question):
            return False
        if tools.changes(tool):
            return self._is_new_change(request, intent, meaning)
        return self._is_new_look_up(meaning)

    def _turns_to_another_change(self, request: Request, tool: str, meaning: Meaning) -> bool:
        """ "Oh, and can the trainers be a 6?" is no detail of what was asked about the scarf."""
        text, has, tools = meaning.text, self._phrasebook.has, self._tools
        if not (meaning.intents and tools.changes(tool) and tools.code_of(tool)):
            return False
        if request.is_report and has("remedy", text):
            return False
        if tool != request.tool:
            return has("turning_to", text) or (meaning.sure and has("requesting", text))
        name = self._topics.product_in(text)
        is_further = name and has("something_else", text) and has("requesting", text)
        is_turning = has("turning_to", text) or (is_further and not request.question)
        return bool(is_turning) and not (name and name in request.words.lower())

    def _is_clear(self, intent: Intent, meaning: Meaning) -> bool:
        """By the classifier's score, or else by how it is worded."""
        text, has = meaning.text, self._phrasebook.has
        is_asking = self._is_request(meaning) or meaning.is_question
        if meaning.sure or (is_asking and has("something_else", text)):
            return True
        if not meaning.intents:
            return False
        if has("where_is", text) or has("asking_us", text):
            return True
        is_likely = (meaning.is_question or "?" in text) and meaning.score >= LIKELY_FACT
        return bool(intent.fact) and (
            has("tag_question", text)
            or (is_likely and not self._understanding.has_a_rule_on(intent.words))
        )

    def _is_new_look_up(self, meaning: Meaning) -> bool:
        """ "What if it turns up?" and "Can I have a refund?" ask for none."""
        text, has = meaning.text, self._phrasebook.has
        is_idle = has("supposing", text) or (has("requesting", text) and has("remedy", text))
        return (self._is_request(meaning) or meaning.is_question or "?" in text) and not is_idle

    def _is_new_change(self, request: Request, intent: Intent, meaning: Meaning) -> bool:
        has, is_request = self._phrasebook.has, self._is_request(meaning)
        if meaning.is_question and not is_request:
            return False
        if has("something_else", meaning.text):
            return True
        if intent.choice:  # a problem needs no asking, but may be the same one
            return meaning.sure and intent.choice not in request.arguments.values()
        least = SURE if self._tools.brings_a_person(intent.tool) else CERTAIN
        is_plain = meaning.score >= least and intent.tool != request.tool
        return (is_request or is_plain) and not has("remedy", meaning.text)

    def _is_request(self, meaning: Meaning) -> bool:
        return meaning.is_command or self._phrasebook.has("requesting", meaning.text)
