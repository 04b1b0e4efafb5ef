"""What each command does to the state. It is pure: no classifier, no clock, no tool is run here.

The rules that make a misunderstanding cheap:

1. A tool's facts decide. Its offer of a next step is asked after its answer (`outcomes`).
2. No dead end. Nothing is said twice running unless asked, and a second miss, a refused read-back
   or a tool with no answer brings a way out: a person, or leaving the matter with staff (`moves`).
3. A read-back is never dropped in silence. It outlasts a question, and comes again once corrected.
4. Asking for a person wins, and urgent words go to staff at once.
5. Only a turn that is nothing but a goodbye ends the call.
6. A change is started only if it was asked for (`understanding.guards`).
7. A general question goes to the documents, and a tool with nothing to say gives way to them.
8. A follow-up gets the one sentence that answers it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from tools.language.sentences import sentences
from tools.spoken.pronunciation import has_code
from voiceapp.conversation.events import LanguageRequested, QuestionUnanswered
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.dialogue import commands as c
from voiceapp.providers.builtin.dialogue.arguments import Arguments
from voiceapp.providers.builtin.dialogue.moves import Moves
from voiceapp.providers.builtin.dialogue.state import Expects, Request, Response, State, joined
from voiceapp.providers.builtin.understanding.language_switch import name_of
from voiceapp.providers.builtin.understanding.meaning import Remark

MAX_REQUESTS = 4
MAX_MATTER_CHARS = 2000


class Rules:
    def __init__(self, moves: Moves, arguments: Arguments, languages: Sequence[str]) -> None:
        self._moves, self._tools, self._phrasebook = moves, moves.tools, moves.phrasebook
        self._arguments, self._languages = arguments, languages

    def agent_said(self, state: State, message: Message) -> State:
        if message.fixed and state.next.calls and not message.offer:
            return state  # a holding phrase
        # A fixed phrase, and the words of a model or an operator, ask nothing that we know of.
        last = state.next if message.by_rules else Response((message.text,))
        if message.offer in self._tools.specs:
            last = replace(last, expects=Expects.CHOICE, offers=(Request(message.offer),))
        misses = state.misses + 1 if last.is_miss else 0
        return replace(state, last=last, next=Response(), misses=misses, spoken_over=None)

    def caller_said(self, state: State, turn: c.Turn) -> State:
        unsaid = state.next.statements
        matter = (*state.matter, turn.words) if turn.words else state.matter
        while len(matter) > 1 and len(joined(*matter)) > MAX_MATTER_CHARS:
            matter = matter[1:]
        state = replace(state, next=Response(unsaid), spoken_over=unsaid, matter=matter)
        before = state.requests[:1]
        for command in turn.commands:
            state = self._apply(state, command)
        if before and _still_asks(state, before[0]):
            state = self._moves.warn_of_distortion(state)
        if any(isinstance(event, LanguageRequested) for event in state.next.events):
            return state  # the turn is answered in that language, by a new policy
        return self._moves.finish(replace(state, requests=state.requests[:MAX_REQUESTS]))

    def _apply(self, state: State, command: c.Command) -> State:
        match command:
            case c.Start(request, is_besides=True):
                return replace(state, requests=(*state.requests, request))
            case c.Start(request):
                return self._start(state, request)
            case c.Give(requests):
                return replace(state, requests=requests, set_aside=())
            case c.Correct(request):
                return self._correct(state, request)
            case c.AskFor(request, name):
                names = dict.fromkeys([name, *request.asked])
                return state.with_first(self._moves.asking_for(request, *names))
            case c.DoWithout(words):
                return self._do_without(state.with_first(state.requests[0].adding(words)))
            case c.AskFact(request):
                return self._ask_fact(state, request)
            case c.AskDocuments(question, then):
                return self._start(state, Request(self._tools.documents, words=question, then=then))
            case c.Add(words):
                return self._add(state, words)
            case c.AskNextStep():
                return self._ask_next_step(state)
            case c.Yes():
                return self._yes(state, command)
            case c.No(wants_more):
                return self._no(state, wants_more)
            case c.Drop(tool):
                return self._drop(state, tool)
            case c.Repeat(codes_only):
                return self._repeat(state, codes_only)
            case c.Retell():
                return self._moves.say(state, "again").saying(state.told)
            case c.Person():
                return self._leave(state, self._tools.person)
            case c.Urgent(request):
                return self._urgent(state, request)
            case c.Goodbye(is_refusal):
                return self._goodbye(state, is_refusal)
            case c.Unclear(candidates, unanswered):
                return self._unclear(state, candidates, unanswered)
            case c.SmallTalk(remark):
                return self._small_talk(state, remark)
            case c.SwitchLanguage(language):
                return self._switch(state, language)
            case _:
                assert_never(command)

    # Requests

    def _start(self, state: State, request: Request) -> State:
        """It joins the turn's other requests, and takes the place of those from before."""
        changes = self._tools.changes(request.tool)
        if not state.read_back or changes:
            of_this_turn = tuple(each for each in state.requests if not each.question)
            earlier = tuple(each for each in state.requests if each.question)
            kept = state.set_aside if of_this_turn else ()
            state = self._moves.set_aside(replace(state, requests=earlier, set_aside=kept))
            state = replace(state, requests=of_this_turn)
        state = state.asking("", Expects.ANYTHING)
        *others, last = state.requests or (Request(""),)
        if last.facts and request.facts and last.is_same_call_as(request):
            both = replace(last.adding(request.words), facts=last.facts + request.facts)
            return replace(state, requests=(*others, both))
        return replace(state, requests=(*state.requests, request))

    def _correct(self, state: State, request: Request) -> State:
        """Added words may leave the read-back as it was, so the caller is told that they count."""
        if state.read_back and state.read_back.words != request.words and not request.refused:
            state = self._moves.say(state, "included")
        return replace(state, set_aside=()).with_first(request)

    def _add(self, state: State, words: str) -> State:
        is_question = self._phrasebook.is_question(words)
        if (read_back := state.read_back) and self._tools.words_of(read_back.tool):
            state = state.with_first(read_back.having(read_back.arguments).adding(words))
            is_asked = is_question and not self._phrasebook.has("asking_us", words)
            return self._moves.say(state, "question_included" if is_asked else "included")
        going = [*state.next.calls, *(each for each in state.requests if not each.question)]
        # An offer that was taken up has the turn's words already, so only a question needs more.
        is_for_staff = any(
            each.words and self._tools.changes(each.tool) and (each.confirming or is_question)
            for each in going
        )
        if self._tools.adder and (is_for_staff or (state.filed and not (state.requests or going))):
            # "Then add it" means what has been spoken of since the request went.
            since = () if going else state.matter
            is_late = state.filed and self._arguments.supplies_code(state, state.filed, words)
            order = self._arguments.order_named(state, self._tools.adder, words) if is_late else {}
            adding = Request(self._tools.adder, order, joined(*dict.fromkeys([*since, words])))
            return replace(state, requests=(*state.requests, adding))
        if not going:
            return self._unclear(state, (), words if is_question else "")
        is_noted = self._tools.changes(going[0].tool) and self._phrasebook.has("remedy", words)
        return self._moves.say(state, "included") if is_noted else state

    def _ask_next_step(self, state: State) -> State:
        """Asked along with a yes, it is told once the request has gone."""
        if state.next.calls or (state.requests and not state.requests[0].question):
            return state.responding(tells_next_step=True)
        if [each.tool for each in state.last.offers] == [self._tools.documents] and state.filed:
            # They will expect an answer to the question that has just gone without one.
            return self._decline(state, state.last.offers[0]).responding(tells_next_step=True)
        if state.read_back:
            return self._moves.say(state, "not_sent_yet")
        return self._moves.tell_facts(state, [state.next_step])

    def _ask_fact(self, state: State, request: Request) -> State:
        focus = state.focus
        is_known = request.tool == focus.tool and focus.facts.keys() >= set(request.facts)
        # A complaint goes back to the tool, which may have a next step to offer.
        is_asked = self._phrasebook.is_question(request.words)
        if not (is_known and is_asked) or request.arguments != focus.arguments:
            return self._start(state, request)
        return self._moves.tell_facts(state, [focus.facts[name] for name in request.facts])

    def _do_without(self, state: State) -> State:
        """A number may be in the caller's list."""
        first, lister = state.requests[0], self._tools.lister
        is_listed = self._tools.awaited(state)[0].format == "order-number" and not first.failures
        if lister and is_listed:
            return self._moves.call(state, Request(lister))
        return self._moves.do_without(state)

    def _drop(self, state: State, tool: str) -> State:
        if self._is_too_late(state, tool):
            return self._moves.way_out(self._moves.say(state, "too_late"))
        is_change = any(self._tools.changes(each.tool) for each in state.requests)
        state = replace(state, requests=(), set_aside=(), matter=())
        state = self._moves.say(state, "all_right")
        return self._moves.invite(self._moves.say_unsent(state) if is_change else state)

    def _is_too_late(self, state: State, tool: str = "") -> bool:
        meant = tool or state.focus.tool
        return bool(state.changed) and meant == state.changed and not state.requests

    # Yes and no

    def _yes(self, state: State, yes: c.Yes) -> State:
        offers = state.last.offers
        if read_back := state.read_back:
            # If something else has been said since the read-back, the yes may be to that.
            is_to_it = yes.on_button or state.last.expects is Expects.CONSENT
            return self._moves.call(state.with_first(), read_back) if is_to_it else state
        if state.requests and (first := state.requests[0]).guess:
            return state.with_first(first.having(first.arguments | first.guess))
        if offers:
            if offers[0].tool == self._tools.documents:
                state = replace(state, entries=(*state.entries, offers[0]))
            offer = self._moves.about_the_matter(state, offers[yes.place or 0])
            return self._start(state, offer.having(offer.arguments | yes.values))
        if state.focus.offer and not state.last.question:
            return self._moves.next_step(state)  # a question came between it and this yes
        return self._go_on(state.responding(answers_a_nod=True))

    def _no(self, state: State, wants_more: bool) -> State:
        moves, offered = self._moves, {each.tool for each in state.last.offers}
        if state.read_back:
            return moves.refuse(state)
        if state.requests and state.requests[0].guess:
            return moves.ask_again(state)
        if state.requests and not offered:
            return self._do_without(state) if state.requests[0].asked else state
        if state.last.expects is Expects.MORE:
            return self._leave(state, self._tools.goodbye)
        if not (offered or state.last.question or state.filed) and self._is_too_late(state):
            return moves.way_out(moves.say(state, "too_late"))
        if offered == {self._tools.documents}:
            return self._decline(state, state.last.offers[0])
        is_a_callback = any(self._tools.specs[tool].role == "callback" for tool in offered)
        if (is_a_callback or wants_more) and state.has_matter_to_leave:
            return moves.way_out(moves.say(state, "all_right"), but=self._tools.person)
        return self._go_on(moves.set_aside(state))

    def _decline(self, state: State, entry: Request) -> State:
        """The answer that was offered is not to their question, which is still open."""
        state = replace(state, entries=(*state.entries, entry))
        if state.filed and state.matter:
            return self._add(state, state.matter[-1])
        state = self._moves.say(state, "all_right")
        if entry.then:
            return self._moves.offer(state, "offer_request", Request(entry.then))
        return self._moves.way_out(state)

    def _go_on(self, state: State) -> State:
        is_served = state.last.offers or state.focus.tool
        is_done = is_served and state.last.expects is not Expects.MORE
        state = self._moves.say(state, "all_right")
        return self._moves.invite(state, "anything_else" if is_done else "how_can_i_help")

    # Leaving the agent

    def _goodbye(self, state: State, is_refusal: bool) -> State:
        """A caller who leaves at a read-back may think that the request has gone."""
        is_warned = self._phrasebook.say("before_you_go") in state.last.statements
        if state.read_back and not (is_refusal or is_warned):
            return self._moves.say(state, "before_you_go")
        return self._leave(state, self._tools.goodbye)

    def _leave(self, state: State, tool: str) -> State:
        """For a person, or for good."""
        state = self._moves.set_aside(state)
        if not tool:
            return self._moves.say(state, "goodbye")
        return self._moves.call(state, self._moves.about_the_matter(state, Request(tool)))

    def _urgent(self, state: State, other: Request | None) -> State:
        """Staff are told first. What was being asked for can be taken up afterwards."""
        state = self._moves.say(state, "very_sorry")
        state = state if state.read_back else self._moves.set_aside(state)
        tool, words = self._tools.message, joined(*state.matter[-1:])
        order = self._arguments.order_named(state, tool, words) if tool else {}
        if other and not state.read_back and (code := self._tools.code_of(other.tool)):
            state = self._moves.remember(state, other) if order or not tool else state
            state = replace(state, set_aside=(self._moves.asking_for(other, code),))
        if not tool:
            return self._moves.way_out(state)
        message = Request(tool, order | {"urgent": True}, then=self._tools.person)
        return self._moves.call(state, self._moves.about_the_matter(state, message))

    # Turns that ask for no tool

    def _repeat(self, state: State, codes_only: bool) -> State:
        if not state.last.text:
            return self._small_talk(state, Remark.GREETING)
        again = replace(state.last, calls=(), events=(), is_miss=False, is_repeat=True)
        said = [each for words in again.statements for each in sentences(words) if codes_only]
        coded = tuple(each for each in said if has_code(each, self._phrasebook.language))
        return replace(state, next=replace(again, statements=coded or again.statements))

    def _unclear(self, state: State, candidates: Sequence[Request], unanswered: str = "") -> State:
        moves = self._moves
        if state.is_busy:
            return self._hold(state, "still_working")
        if candidates and not state.misses:
            first, last = (self._title(each.tool) for each in (candidates[0], candidates[-1]))
            phrase = "which" if candidates[1:] else "did_you_mean"
            state = moves.set_aside(state).responding(is_miss=True)
            return moves.offer(state, phrase, *candidates, first=first, last=last)
        if not unanswered:
            return moves.miss(state, "yes_or_no" if state.read_back else "not_understood")
        state = state.noting(QuestionUnanswered(unanswered))
        if state.focus.tool and not (state.requests or self._phrasebook.is_question(unanswered)):
            return moves.next_step(moves.say(state, "noted"), but=self._tools.person)
        if not state.requests:
            return moves.way_out(moves.say(state, "out_of_scope").responding(is_miss=True))
        return moves.miss(state, "out_of_scope", "anything_else")

    def _small_talk(self, state: State, remark: Remark) -> State:
        moves, last = self._moves, state.last
        state = state.responding(answers_a_nod=remark in (Remark.NOD, Remark.THANKS))
        match remark:
            case _ if state.is_busy:
                return self._hold(state, "still_working")
            case Remark.WAIT:
                return self._hold(state, "take_your_time").responding(offers=last.offers)
            case Remark.NOD if last.offers or state.read_back:
                state = moves.say(state, "yes_or_no").responding(is_miss=True)
                return state.asking(last.question, last.expects, *last.offers)
            case Remark.HELP if last.offers:
                return moves.say(state, "all_i_can_do").asking(
                    last.question, last.expects, *last.offers
                )
            case Remark.HELP if state.focus.tool and state.matter and not state.requests:
                return moves.next_step(state)
            case Remark.NOD:
                return self._go_on(state)
            case Remark.THANKS:
                state = state if state.read_back else moves.set_aside(state)
                return moves.invite(moves.say(state, "welcome"))
            case Remark.UPSET if last.offers:
                return moves.say(state, "upset").asking(last.question, last.expects, *last.offers)
            case Remark.UPSET if not state.requests:
                return moves.next_step(moves.say(state, "upset"))
            case Remark.UPSET | Remark.PRIVATE:
                state = moves.say(state, remark)
                return state if state.read_back else moves.way_out(state)
            case Remark.HELP:
                examples = self._phrasebook.listed(map(self._title, self._main_tools()), "or")
                state = moves.say(state, "help", examples=examples)
            case Remark.IDENTITY | Remark.WHY:
                state = moves.say(state, remark)
            case _:
                state = moves.say(state, "listening")
        return moves.invite(state, "how_can_i_help")

    def _hold(self, state: State, phrase: str) -> State:
        """Say only this, and leave any question as it stands."""
        if self._phrasebook.say(phrase) in state.last.statements:
            phrase = "still_here"
        return self._moves.say(state, phrase).responding(is_holding=True)

    def _switch(self, state: State, language: str) -> State:
        if language == self._phrasebook.language:
            state = self._moves.say(state, "speaking")
        elif language in self._languages:
            return state.noting(LanguageRequested(language))
        else:
            names = (name_of(each, self._phrasebook.language) for each in self._languages)
            state = self._moves.say(
                state, "only_languages", languages=self._phrasebook.listed(names)
            )
        return self._moves.invite(state, "how_can_i_help")

    def _title(self, tool: str) -> str:
        return self._phrasebook.title(self._tools.specs[tool])

    def _main_tools(self) -> list[str]:
        """The three with the most examples."""
        tools = [each for each in self._tools.specs.values() if each.role != "goodbye"]
        tools.sort(key=lambda tool: -len(tool.examples.get(self._phrasebook.language, ())))
        return [tool.name for tool in tools[:3]]


def _still_asks(state: State, request: Request) -> bool:
    """The turn gave this request nothing, and was taken for nothing else."""
    if state.next.calls or state.next.is_repeat or state.next.is_holding:
        return False
    return any(each.asked and each.is_same_call_as(request) for each in state.requests[:1])
