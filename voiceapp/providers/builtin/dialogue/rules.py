"""The rules of the conversation: after each thing that happens, what to say and what to call."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from tools.results import Done, Error, Json, Result
from voiceapp.conversation.events import LanguageRequested, QuestionUnanswered, TroubleNoted
from voiceapp.conversation.history import Message, ToolUse
from voiceapp.providers.builtin.dialogue import replies
from voiceapp.providers.builtin.dialogue.agenda import Agenda, PendingRequest
from voiceapp.providers.builtin.dialogue.response import Response
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.language_switch import language_asked_for, name_of
from voiceapp.providers.builtin.understanding.meaning import Meaning, Remark, Request
from voiceapp.providers.builtin.understanding.parameters import arguments_of

MISSES_BEFORE_A_PERSON = 2  # and one more while a question is open


@dataclass(frozen=True)
class Proposal:
    """Tools that have been put to the caller, and the words that they would then act on."""

    tools: tuple[str, ...]
    request: str = ""


class Dialogue:
    def __init__(self, understanding: Understanding, languages: Sequence[str]) -> None:
        self._understanding = understanding
        self._tools = understanding.tools
        self._phrasebook = understanding.phrasebook
        self._languages = languages
        self.agenda = Agenda(self._tools, self._phrasebook)
        self.next = Response(self._phrasebook)
        self._last = Response(self._phrasebook)
        self._proposal: Proposal | None = None
        self._hint: Proposal | None = None
        self._is_busy = False  # a tool is running
        self._changed = ""  # the tool that last changed something
        self._misses = 0
        self._spoken_over: tuple[str, ...] | None = None  # set while a turn awaits its response

    def snapshot(self) -> "Dialogue":
        other = copy(self)
        other.agenda, other.next = copy(self.agenda), copy(self.next)
        return other

    # What happened

    def agent_said(self, message: Message) -> None:
        self._spoken_over = None
        if message.by_rules:
            self._last = self.next
        else:  # a fixed phrase, or the words of a model or an operator
            self._last, self._proposal = Response(self._phrasebook, (message.text,)), None
        if message.offer in self._tools:
            self._proposal = Proposal((message.offer,))
        self.next = Response(self._phrasebook)

    def overruled(self, uses: Sequence[ToolUse]) -> None:
        """A model met the turn with these tools, so whatever the rules had to say to it is void."""
        if self._spoken_over is None or self.next.calls:
            return
        self.next = Response(self._phrasebook, self._spoken_over)
        self._proposal, self._misses = None, 0
        if not self.agenda.confirming or self.agenda.pending[0].tool in {use.name for use in uses}:
            self.agenda.set_aside()

    def tools_called(self, uses: Sequence[ToolUse]) -> None:
        self._spoken_over = None
        self._begin_response()
        for use in uses:
            if use.result is None:
                self._is_busy = True
            elif use.name in self._tools:
                self._take_result(use.name, arguments_of(use), use.result)
        if not self._is_busy:
            self._go_on()

    def hint_given(self, text: str) -> None:
        """Staff's words never reach the caller, who is offered the request that is nearest."""
        for tool in self._understanding.read(text).tools[:1]:
            self._hint = Proposal((tool,), self._understanding.example_like(tool, text))

    def caller_said(self, text: str, *, on_button: bool = False) -> None:
        self._begin_response()
        self._spoken_over = self.next.statements
        proposal, self._proposal = self._proposal, None
        misses, self._misses = self._misses, 0
        read_back = self.agenda.pending[0].question if self.agenda.confirming else ""
        meaning = self._understanding.read(text, read_back)
        if language := language_asked_for(text, self._languages):
            self._switch(language)
        elif meaning.yes and self.agenda.confirming:
            self._confirm(on_button)
        elif meaning.sure and meaning.tools == (self._finder(),):
            self._do_without()
        elif self._take_answer(meaning, proposal) or self._take_request(meaning):
            self._go_on()
        elif self._is_busy and meaning.remark is not Remark.NEVER_MIND:
            self.next.say("still_working")
        elif meaning.remark is Remark.GIVING and self.agenda.ask_instead(text):
            self._go_on()
        elif meaning.is_yes_or_no or (meaning.yes is False and self.agenda.confirming):
            self._answer_yes_or_no(bool(meaning.yes), proposal)
        elif meaning.maybe and self._may_change_subject(meaning):
            self._ask_which(Proposal(meaning.maybe, text))
        else:
            self._answer_remark(meaning, proposal, misses)

    def _begin_response(self) -> None:
        """A result that the caller spoke over is still to be said."""
        self.next = Response(self._phrasebook, self.next.statements)

    def _go_on(self) -> None:
        """Call each request that is complete. If none is, ask for what the first one lacks."""
        if calls := self.agenda.take_ready():
            self._call(*calls)
        elif self.agenda.pending:
            first = self.agenda.pending[0]
            self.next.chosen = first.tool
            has_just_offered = self._proposal and self.next.statements
            if first.confirming or not has_just_offered:
                self.next.question = first.question
                self.next.asks = "read_back" if first.confirming else "value"
        elif self._hint and not self._proposal:
            self.next.ask("suggestion", example=self._hint.request)
            self._proposal, self._hint = self._hint, None

    def _call(self, *calls: PendingRequest) -> None:
        self.next.calls, self.next.chosen = calls, calls[0].tool
        self.next.question = self.next.asks = ""

    # Results

    def _take_result(self, name: str, arguments: Json, result: Result) -> None:
        is_dead_end = isinstance(result, Error) and name == self._finder()
        asks = self.agenda.take_result(name, arguments, result)
        if is_dead_end:
            self._give_up("cannot_go_on")
        elif isinstance(result, Error):
            if not asks:
                self.next.state(result.message or self._phrasebook.say("failed"))
            # "Okay" takes up no offer that was only mentioned beside a request to try again.
            if result.offer in self._tools and (result.message.endswith("?") or not asks):
                self._proposal = Proposal((result.offer,))
        elif isinstance(result, Done):
            self._changed = name if self._tools[name].changes_things else self._changed
            self.next.state(self._worded(name, arguments, result))

    def _worded(self, name: str, arguments: Json, result: Done) -> str:
        if template := self._tools[name].reply.get(self._phrasebook.language):
            try:
                return replies.from_template(template, arguments | result.json, self._phrasebook)
            except KeyError as field:
                trouble = f"The reply template of {name} names {field}, which its result lacks."
                self.next.events += (TroubleNoted(trouble),)
        return replies.from_result(result, self._phrasebook)

    # Answers and requests

    def _confirm(self, on_button: bool) -> None:
        """If something else has been said since the read-back, the yes may be to that."""
        if on_button or self._last.asks == "read_back":
            self._call(self.agenda.pop())
        else:
            self._go_on()

    def _take_answer(self, meaning: Meaning, proposal: Proposal | None) -> bool:
        agenda = self.agenda
        if meaning.is_yes_or_no and agenda.pending and agenda.pending[0].guess:
            agenda.take_guess(right=bool(meaning.yes))
        elif proposal and (tool := self._accepted(proposal, meaning)):
            words = f"{proposal.request} {meaning.text}"
            agenda.start([Request(tool, proposal.request or meaning.text)], words)
        else:
            return agenda.take_answer(meaning)
        return True

    def _accepted(self, proposal: Proposal, meaning: Meaning) -> str:
        if len(proposal.tools) == 1:
            return proposal.tools[0] if meaning.yes else ""
        place = self._phrasebook.place(meaning.text, len(proposal.tools))
        named = meaning.tools if place is None else (proposal.tools[place],)
        return next((tool for tool in named if tool in proposal.tools), "")

    def _take_request(self, meaning: Meaning) -> bool:
        if meaning.is_yes_or_no or not self._may_change_subject(meaning):
            return False
        if self.agenda.confirming and meaning.tools == (self.agenda.pending[0].tool,):
            return False  # "cancel it" is no yes, and would only bring the same read-back
        if self._may_not_be_goodbye(meaning):
            return False
        if meaning.requests:
            self.agenda.start(meaning.requests, meaning.text)
            return True
        is_value = meaning.remark is Remark.GIVING or bool(meaning.maybe)
        return is_value and not self.agenda.pending and self.agenda.take_value(meaning.text)

    def _may_change_subject(self, meaning: Meaning) -> bool:
        """An open question gives way only to a clear request, as a misheard answer seldom is."""
        is_clear = meaning.sure or (meaning.is_question and not self.agenda.confirming)
        return is_clear or not self.agenda.pending

    def _may_not_be_goodbye(self, meaning: Meaning) -> bool:
        """Hanging up cannot be put right, and "I'm done waiting" sounds like "I'm done"."""
        is_plain = meaning.is_farewell or (meaning.sure and self._asked_for_more())
        return meaning.tools == (self._understanding.goodbye,) and not is_plain

    def _asked_for_more(self) -> bool:
        return self._last.asks == "anything_else"

    def _answer_yes_or_no(self, yes: bool, proposal: Proposal | None) -> None:
        asked_for_more = self._asked_for_more()
        if yes and proposal:  # to "this, or that?"
            self._ask_which(proposal)
        elif self.agenda.confirming:
            self.agenda.pop()
            self._remark("left_as_it_is", "anything_else")
        elif asked_for_more and not yes and self._understanding.goodbye:
            self._call(PendingRequest(self._understanding.goodbye))
        elif asked_for_more and not yes:
            self.next.say("goodbye")
        elif not (yes or proposal or self._last.question) and self._is_too_late(""):
            self._give_up("too_late")
        else:
            if not yes:
                self.agenda.set_aside()
            is_served = (proposal or self.agenda.last_tool) and not asked_for_more
            self._remark("all_right", "anything_else" if is_served else "how_can_i_help")

    def _ask_which(self, proposal: Proposal) -> None:
        titles = [self._understanding.title(tool) for tool in proposal.tools]
        self.next.ask("which" if titles[1:] else "did_you_mean", first=titles[0], last=titles[-1])
        self._proposal = proposal

    # Turns that ask for no tool

    def _answer_remark(self, meaning: Meaning, proposal: Proposal | None, misses: int) -> None:
        match meaning.remark:
            case Remark.REPEAT if self._last.statements or self._last.question:
                self.next = replace(self._last, calls=(), chosen="", events=())
                self._proposal = proposal
            case Remark.WAIT:
                self.next.say("take_your_time")
                self._proposal = proposal
            case Remark.UNKNOWN if self.agenda.awaited:
                self._do_without()
            case Remark.WHY if self.agenda.awaited:
                self._remark("why")
            case Remark.UPSET | Remark.PRIVATE if meaning.sure:
                self._give_up(meaning.remark)
            case Remark.NEVER_MIND:
                self._let_go(meaning.refused)
            case Remark.THANKS:
                if not self.agenda.confirming:
                    self.agenda.set_aside()
                self._remark("welcome", "anything_else")
            case Remark.NOD if proposal:
                self.next.say("yes_or_no")
                self.next.question, self.next.asks = self._last.question, self._last.asks
                self._proposal = proposal
            case Remark.NOD if not self.agenda.confirming:
                self._answer_yes_or_no(True, None)
            case Remark.IDENTITY:
                self._remark("identity")
            case Remark.HELP:
                titles = self._understanding.main_titles()
                self._remark("help", examples=self._phrasebook.listed(titles, "or"))
            case Remark.GREETING | Remark.REPEAT:
                self._remark("listening")
            case None if meaning.tools == (self._understanding.goodbye,):
                self.agenda.set_aside()
                self._remark("all_right", "anything_else")
            case _:
                self._miss(meaning, misses + 1)

    def _remark(self, statement: str, question: str = "how_can_i_help", **values: object) -> None:
        """The question is asked only if no request has one."""
        self.next.say(statement, **values)
        self.next.ask(question)
        self.agenda.ask_again()
        self._go_on()

    def _is_too_late(self, refused: str) -> bool:
        meant = refused or self.agenda.last_tool
        return bool(self._changed) and meant == self._changed and not self.agenda.pending

    def _let_go(self, refused: str) -> None:
        is_too_late = self._is_too_late(refused)
        self.agenda.drop()
        if is_too_late:
            self._give_up("too_late")
        else:
            self._remark("left_as_it_is" if refused else "all_right", "anything_else")

    def _miss(self, meaning: Meaning, misses: int) -> None:
        is_waiting = bool(self.agenda.pending)
        statement, question = "not_understood", "how_can_i_help"
        if meaning.remark is Remark.OUT_OF_SCOPE and (meaning.sure or not is_waiting):
            statement, question = "out_of_scope", "anything_else"
            self.next.events += (QuestionUnanswered(meaning.text),)
        elif self.agenda.confirming:
            statement = "yes_or_no"
        if misses < MISSES_BEFORE_A_PERSON + is_waiting:
            self._misses = misses
            self._remark(statement, question)
        else:
            self._give_up(statement)

    def _do_without(self) -> None:
        if finder := self._finder():
            self._call(PendingRequest(finder))
        elif self.agenda.ask_again(skip=1):
            self._remark("all_right")
        else:
            self._give_up("cannot_go_on")

    def _finder(self) -> str:
        """The tool that lists orders, if an order's number is awaited."""
        wanted = self.agenda.awaited[:1]
        is_order = any(p.is_code and "order" in f"{p.format} {p.words}" for p in wanted)
        tool = self._understanding.lists_orders if is_order else ""
        return tool if tool and not self.agenda.parameters(tool) else ""

    def _give_up(self, statement: str) -> None:
        """Stop asking, say why, and offer a person."""
        self.agenda.set_aside()
        self.next.say(statement)
        if person := self._understanding.person:
            self._proposal = Proposal((person,))
        self.next.ask("offer_person" if person else "anything_else")

    def _switch(self, language: str) -> None:
        if language == self._phrasebook.language:
            self._remark("speaking")
        elif language in self._languages:
            self.next.events += (LanguageRequested(language),)
        else:
            names = (name_of(each, self._phrasebook.language) for each in self._languages)
            self._remark("only_languages", languages=self._phrasebook.listed(names))
