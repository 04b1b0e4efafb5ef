"""The rules of the conversation: after each thing that happens, what to say and what to call."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from tools.registry import Json
from voiceapp.conversation.events import (
    Event,
    LanguageRequested,
    QuestionUnanswered,
    ToolChosen,
    TroubleNoted,
)
from voiceapp.providers.builtin.thinking import replies
from voiceapp.providers.builtin.thinking.agenda import Agenda, Task
from voiceapp.providers.builtin.thinking.switching import language_asked_for, name_of
from voiceapp.providers.builtin.thinking.understanding import (
    Meaning,
    Remark,
    Request,
    Understanding,
)

MISSES_BEFORE_A_PERSON = 2


@dataclass(frozen=True)
class Proposal:
    """Tools that have been put to the caller, and the words that they would then act on."""

    tools: tuple[str, ...]
    question: str = ""
    request: str = ""


class Dialogue:
    """The next response is its `events` and `calls`, then its `statements`, then its `question`."""

    def __init__(self, understanding: Understanding, languages: Sequence[str]) -> None:
        self._understanding = understanding
        self._tools = understanding.tools
        self._wording = understanding.wording
        self._languages = languages
        self.agenda = Agenda(self._tools, self._wording)
        self.events: tuple[Event, ...] = ()
        self.calls: tuple[Task, ...] = ()
        self.statements: tuple[str, ...] = ()  # they last until said, as a result must be
        self.question = ""
        self._last_statements: tuple[str, ...] = ()
        self._last_question = ""
        self._proposal: Proposal | None = None
        self._hint: Proposal | None = None
        self._changed = ""  # the tool that last changed something
        self._misses = 0

    def snapshot(self) -> "Dialogue":
        other = copy(self)
        other.agenda = copy(self.agenda)
        return other

    # What happened

    def agent_said(self, text: str, offer: str) -> None:
        """They are our words, perhaps cut short, or else a fixed line or a model's."""
        ours = "".join([*self.statements, self.question])
        if "".join(ours.split()).startswith("".join(text.split())):
            self._last_statements, self._last_question = self.statements, self.question
        else:
            self._last_statements, self._last_question, self._proposal = (text,), "", None
        if offer in self._tools:
            self._proposal = Proposal((offer,))
        self.statements = ()
        self._begin_response()

    def tool_started(self) -> None:
        self._begin_response()

    def tool_answered(self, name: str, arguments: Json, output: Json) -> None:
        self._begin_response()
        if name not in self._tools:
            return
        asks = self.agenda.take_output(name, arguments, output)
        # "Okay" takes up no offer that was only mentioned beside a request to try again.
        proposes = not asks or str(output.get("message")).endswith("?")
        if "error" in output and output.get("offer") in self._tools and proposes:
            self._proposal = Proposal((output["offer"],))
        if not asks:
            self._tell(name, arguments, output)
        self._go_on()

    def hint_given(self, text: str) -> None:
        """Staff's words are never read out. If they ask for a tool, the caller is offered it."""
        for request in self._understanding.read(text).requests[:1]:
            example = self._understanding.title(request.tool)
            question = self._wording.say("suggestion", example=example)
            self._hint = Proposal((request.tool,), question, text)

    def caller_said(self, text: str, *, busy: bool) -> None:
        """`busy` says that a tool is still running."""
        self._begin_response()
        proposal, self._proposal = self._proposal, None
        misses, self._misses = self._misses, 0
        agenda, meaning = self.agenda, self._understanding.read(text)
        if language := language_asked_for(text, self._languages):
            self._switch(language)
        elif meaning.yes and agenda.confirming:
            # If something else has been said since the read-back, the yes may be to that.
            if self._last_question == agenda.tasks[0].question:
                self.calls = (agenda.pop(),)
                self.events = (ToolChosen(self.calls[0].tool),)
                return
        elif meaning.yes and agenda.tasks and agenda.tasks[0].guess:
            agenda.take_guess(right=True)
        elif proposal and (tool := self._accepted(proposal, meaning)):
            agenda.start([Request(tool, proposal.request or text)], f"{proposal.request} {text}")
        elif agenda.tasks and self._take_answer(meaning):
            pass
        elif self._is_only_yes_or_no(meaning):
            self._yes_or_no(bool(meaning.yes), proposal)
        elif meaning.requests and (meaning.sure or not agenda.tasks):
            agenda.start(meaning.requests, text)
        elif (
            meaning.remark in (Remark.GIVING, None) and not agenda.tasks and agenda.take_value(text)
        ):
            pass
        elif meaning.maybe and not agenda.tasks:
            self._ask_which(meaning)
        elif busy and meaning.remark is not Remark.NEVER_MIND:
            self._say("still_working")
        else:
            self._answer_remark(meaning, proposal, misses)
            return
        self._go_on()

    def _begin_response(self) -> None:
        self.events, self.calls, self.question = (), (), ""

    def _go_on(self) -> None:
        """Call each task that has all it needs. If none has, ask for what the first one lacks."""
        self.calls = self.agenda.take_ready()
        for task in (*self.calls, *self.agenda.tasks)[:1]:
            self.events = (*self.events, ToolChosen(task.tool))
            self.question = "" if self.calls or self._has_just_offered(task) else task.question
        if self._hint and not (self.calls or self.agenda.tasks or self._proposal):
            self.question, self._proposal, self._hint = self._hint.question, self._hint, None

    def _has_just_offered(self, task: Task) -> bool:
        """A result that ends with an offer is question enough."""
        return bool(self._proposal and self.statements and not task.confirming)

    def _tell(self, name: str, arguments: Json, output: Json) -> None:
        tool = self._tools[name]
        if "error" in output:
            self._state(str(output.get("message") or self._wording.say("failed")))
            return
        self._changed = name if tool.changes_things else self._changed
        if template := tool.reply.get(self._wording.language):
            try:
                self._state(replies.from_template(template, arguments | output, self._wording))
                return
            except KeyError as field:
                trouble = f"The reply template of {name} names {field}, which its result lacks."
                self.events = (TroubleNoted(trouble),)
        self._state(replies.from_output(output, self._wording))

    # Answers to our questions

    def _accepted(self, proposal: Proposal, meaning: Meaning) -> str:
        if len(proposal.tools) == 1:
            agrees = meaning.yes or (meaning.sure and meaning.tools == proposal.tools)
            return proposal.tools[0] if agrees else ""
        if (place := self._wording.place(meaning.text, len(proposal.tools))) is not None:
            return proposal.tools[place]
        return next((t for t in (meaning.tools or meaning.maybe)[:1] if t in proposal.tools), "")

    def _take_answer(self, meaning: Meaning) -> bool:
        agenda = self.agenda
        is_free_text = any(each.is_free_text for each in agenda.awaited)
        if self._changes_subject(meaning, is_free_text):
            return False
        if not agenda.take_answer(meaning.text, is_value=meaning.remark is Remark.GIVING):
            return False
        if meaning.sure and meaning.yes is None and not is_free_text:
            under_way = {self._understanding.goodbye, *(task.tool for task in agenda.tasks)}
            agenda.add([r for r in meaning.requests if r.tool not in under_way], meaning.text)
        return True

    def _changes_subject(self, meaning: Meaning, is_free_text: bool) -> bool:
        if meaning.yes is not None and any(each.type == "boolean" for each in self.agenda.awaited):
            return False
        elsewhere = (
            meaning.sure and meaning.tools and self.agenda.tasks[0].tool not in meaning.tools
        )
        if is_free_text:
            # A reason may sound like any request, so only a question or a way out counts as one.
            leaves = {self._understanding.person, self._understanding.goodbye} & set(meaning.tools)
            asks = meaning.text.endswith("?") or self._wording.patterns["asking"].match(
                meaning.text
            )
            is_aside = meaning.sure and meaning.remark not in (
                None,
                Remark.GIVING,
                Remark.OUT_OF_SCOPE,
            )
            is_bare = meaning.yes is not None and len(meaning.text.split()) < 3
            return bool(is_bare or is_aside or (elsewhere and (asks or leaves)))
        # "It's 1042, and do you deliver on Sundays?" answers first, and asks afterwards.
        return bool(meaning.refused or (elsewhere and not meaning.opens_with_value))

    def _is_only_yes_or_no(self, meaning: Meaning) -> bool:
        """Unlike "no, where is it?", "it has not come", "never mind" or "okay, thanks"."""
        if meaning.yes is None:
            return False
        wants_more = meaning.sure and set(meaning.tools) - {self._understanding.goodbye}
        if self.agenda.confirming:
            return not wants_more
        is_remark = meaning.sure and meaning.remark in (Remark.THANKS, Remark.GIVING)
        return bool(self._wording.patterns["yes_or_no"].fullmatch(meaning.text.strip(" .!"))) or (
            bool(meaning.yes) and not (wants_more or is_remark or meaning.tools)
        )

    def _yes_or_no(self, yes: bool, proposal: Proposal | None) -> None:
        agenda = self.agenda
        asked_for_more = self._last_question == self._wording.say("anything_else")
        if agenda.confirming:
            agenda.pop()
            self._say("left_as_it_is", "anything_else")
        elif yes and proposal:  # to "this, or that?"
            self._proposal, self.question = proposal, proposal.question
        elif agenda.tasks and agenda.tasks[0].guess:
            agenda.take_guess(right=False)
        elif not yes and asked_for_more:
            if goodbye := self._understanding.goodbye:
                agenda.start([Request(goodbye, "")], "")
            else:
                self._say("goodbye")
        else:
            if not yes:
                agenda.drop()
            is_done = (proposal or agenda.last_tool) and not asked_for_more
            self._say("all_right", "anything_else" if is_done else "how_can_i_help")

    def _ask_which(self, meaning: Meaning) -> None:
        titles = dict(
            zip(("first", "second"), map(self._understanding.title, meaning.maybe), strict=False)
        )
        self.question = self._wording.say("which" if len(titles) > 1 else "did_you_mean", **titles)
        self._proposal = Proposal(meaning.maybe, self.question, meaning.text)

    # Turns that ask for no tool

    def _answer_remark(self, meaning: Meaning, proposal: Proposal | None, misses: int) -> None:
        match meaning.remark:
            case Remark.REPEAT if self._last_statements or self._last_question:
                self.statements, self.question = self._last_statements, self._last_question
                self._proposal = proposal
                return
            case Remark.WAIT:
                self._say("take_your_time")
                self._proposal = proposal
                return
            case Remark.UNKNOWN if self.agenda.awaited:
                self._do_without()
                return
            case Remark.NEVER_MIND:
                self._let_go(meaning.refused)
            case Remark.THANKS:
                self._say("welcome", "anything_else")
            case Remark.IDENTITY:
                self._say("identity", "how_can_i_help")
            case Remark.HELP:
                examples = self._wording.listed(self._understanding.main_titles(), "or")
                self._say("help", "how_can_i_help", examples=examples)
            case Remark.GREETING | Remark.REPEAT:
                self._say("hello", "how_can_i_help")
            case _:
                self._miss(meaning, misses + 1)
        if not self._proposal:
            self._go_on()

    def _let_go(self, refused: str) -> None:
        meant = refused or self.agenda.last_tool
        if self._changed and meant == self._changed and not self.agenda.tasks:
            self._say("too_late")
            self._offer_person()
        else:
            self._say("left_as_it_is" if refused else "all_right", "anything_else")
        self.agenda.drop()

    def _miss(self, meaning: Meaning, misses: int) -> None:
        waiting = bool(self.agenda.tasks)
        if meaning.remark is Remark.OUT_OF_SCOPE and (meaning.sure or not waiting):
            self._say("out_of_scope", "anything_else")
            self.events = (QuestionUnanswered(meaning.text),)
        else:
            self._say("yes_or_no" if self.agenda.confirming else "not_understood", "how_can_i_help")
        if misses < MISSES_BEFORE_A_PERSON + waiting:
            self._misses = misses
        else:
            self._offer_person()

    def _do_without(self) -> None:
        """Another tool may find what the caller lacks, as a list of orders gives a number."""
        wanted = self.agenda.awaited[0]
        request = self._wording.requests["unknown"].format(name=wanted.noun(self._wording))
        helper = self._understanding.tool_for(request) if wanted.is_code else ""
        if helper and not self.agenda.parameters(helper) and not self._tools[helper].changes_things:
            self.calls, self.events = (Task(helper),), (ToolChosen(helper),)
        elif self.agenda.ask_for_another():
            self._say("all_right")
            self._go_on()
        else:
            self._say("cannot_go_on")
            self._offer_person()

    def _offer_person(self) -> None:
        if person := self._understanding.person:
            self.question = self._wording.say("offer_person")
            self._proposal = Proposal((person,), self.question)

    def _switch(self, language: str) -> None:
        if language == self._wording.language:
            self._say("speaking", "how_can_i_help")
        elif language in self._languages:
            self.agenda.drop()
            self.events = (LanguageRequested(language),)
        else:
            names = (name_of(each, self._wording.language) for each in self._languages)
            self._say("only_languages", languages=self._wording.listed(names))

    def _say(self, statement: str, question: str = "", **values: object) -> None:
        self._state(self._wording.say(statement, **values))
        self.question = question and self._wording.say(question)

    def _state(self, words: str) -> None:
        if words not in self.statements:
            self.statements = (*self.statements, words)
