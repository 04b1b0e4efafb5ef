"""Turns that go on about a request, while it is read back or once it is with staff.

Heard alone, "do I have to send it back?" and "I'd like a new one" sound like new requests. So here
a turn is taken to be about the same request, unless it clearly asks for something else.
"""

from dataclasses import replace

from tools.language import goods
from tools.language.sentences import last_question, sentences
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.commands import Commands
from voiceapp.providers.builtin.dialogue.state import Request, State, joined
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.dialogue.topics import Topics
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import CERTAIN, Intent, Meaning, Remark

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
        if meaning.is_goodbye or is_done or self._arguments.names_another(state, meaning.text):
            return []
        is_for_staff = meaning.remark in (Remark.UPSET, Remark.NEVER_MIND)
        is_for_staff = is_for_staff and self._topics.tells_more(meaning)
        if meaning.refused or is_for_staff:
            return [c.Add(meaning.text)]
        return self.about(state, state.filed, meaning)

    def about(self, state: State, request: Request, meaning: Meaning) -> Commands:
        """Nothing, if the turn is only about the conversation, as "hold on" is."""
        text = meaning.text
        question = last_question(text) if "?" in text else (sentences(text) or [""])[-1]
        before = [each for each in sentences(text) if each != question]
        news = " ".join(e for e in sentences(text) if not self._phrasebook.has("next_step", e))
        if self._phrasebook.has("next_step", text) or news != " ".join(sentences(text)):
            is_news = self._topics.tells_more(Meaning(news))
            return [c.Add(news), c.AskNextStep()] if is_news else [c.AskNextStep()]
        if meaning.is_aside and meaning.remark not in (Remark.HELP, Remark.PRIVATE, Remark.UNKNOWN):
            return []
        is_elliptical = self._phrasebook.has("elliptical", question)
        possible = () if is_elliptical else meaning.intents or meaning.maybe[:1]
        if new := tuple(each for each in possible if self._is_new(request, each, meaning)):
            story = " ".join(before) if all(each.fact for each in new) else ""
            added = [c.Add(story)] if self._topics.tells_more(Meaning(story)) else []
            return [*added, *self._topics.starts(state, Meaning(text, new))]
        if state.read_back and request.preface and self._phrasebook.has("echoing", text):
            return [c.Repeat()]
        if is_elliptical:
            question = joined(self._phrasebook.title(self._tools.specs[request.tool]), question)
        has = self._phrasebook.has
        is_question = meaning.is_question or "?" in question or has("i_mean", text)
        is_a_claim = has("remedy", question) and (
            has("supposing", question) or has("asking_us", question)
        )
        if is_question and not is_a_claim and self._is_for_the_documents(state, meaning, question):
            is_a_wish = self._phrasebook.has("asking_us", question)
            news = text.rstrip(" ?") if is_a_wish else " ".join(before)
            added = [c.Add(news)] if is_a_wish or self._topics.tells_more(Meaning(news)) else []
            return [*added, c.AskDocuments(question)]
        return [c.Add(text)]

    def _is_for_the_documents(self, state: State, meaning: Meaning, question: str) -> bool:
        """Once the request has gone, a question that they cannot answer is added to it anyway."""
        may_try = not (state.read_back or self._phrasebook.has("consequence", question))
        is_theirs = may_try and meaning.tools == (self._tools.documents,)
        return is_theirs or self._understanding.is_documented(question)

    def _is_another_change(self, request: Request, tool: str, meaning: Meaning) -> bool:
        """ "Oh, and can the trainers be a 6?" is no detail of what was asked about the scarf."""
        text, has, tools = meaning.text, self._phrasebook.has, self._tools
        if not (meaning.intents and tools.changes(tool) and tools.code_of(tool)):
            return False
        if tool == tools.message or (request.is_report and has("remedy", text)):
            return False
        if tool != request.tool:
            return has("turning_to", text) or (meaning.sure and has("requesting", text))
        name = goods.spoken_of(text, self._phrasebook.language).rpartition(" ")[2]
        return has("turning_to", text) and not (name and name in request.words.lower())

    def _is_new(self, request: Request, intent: Intent, meaning: Meaning) -> bool:
        tool, has = intent.tool, self._phrasebook.has
        if self._is_another_change(request, tool, meaning):
            return True
        is_asked = has("requesting", meaning.text) or meaning.is_command
        is_besides = (is_asked or meaning.is_question) and has("something_else", meaning.text)
        is_signalled = has("where_is", meaning.text) or has("asking_us", meaning.text)
        is_for_a_fact = intent.fact and meaning.is_question and meaning.score >= LIKELY_FACT
        is_signalled |= bool(is_for_a_fact) and not self._understanding.has_a_rule_on(intent.words)
        is_signalled |= bool(intent.fact) and has("tag_question", meaning.text)
        is_clear = meaning.sure or is_besides or (meaning.intents and is_signalled)
        if not is_clear or tool == self._tools.documents:
            return False
        if tool == self._tools.person and not (meaning.wants_person or meaning.is_question):
            return False
        if not self._tools.changes(tool):
            is_a_wish = has("requesting", meaning.text) and has("remedy", meaning.text)
            is_idle = has("supposing", meaning.text) or is_a_wish
            return (is_asked or meaning.is_question) and not is_idle
        if tool == self._tools.message or (meaning.is_question and not is_asked):
            return False
        if has("something_else", meaning.text):
            return True
        if intent.choice:  # a problem needs no asking, but may be the same one
            return intent.choice not in request.arguments.values()
        is_plain = meaning.score >= CERTAIN and tool != request.tool
        return (is_asked or is_plain) and not has("remedy", meaning.text)
