"""The moves that every rule shares, written once for all tools. Each gives a new state."""

from collections.abc import Sequence
from dataclasses import replace

from voiceapp.providers.builtin.dialogue.state import Expects, Request, State, joined
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.understanding.parameters import Doubt
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook

MISSES_BEFORE_A_WAY_OUT = 2  # and one more at a read-back
MOST_TIMES_ASKED = 3


class Moves:
    def __init__(self, tools: Toolset, phrasebook: Phrasebook) -> None:
        self.tools = tools
        self.phrasebook = phrasebook

    def say(self, state: State, phrase: str, **values: object) -> State:
        return state.saying(self.phrasebook.say(phrase, **values))

    def offer(self, state: State, phrase: str, *offers: Request, **values: object) -> State:
        return state.asking(self.phrasebook.say(phrase, **values), Expects.CHOICE, *offers)

    def invite(self, state: State, phrase: str = "anything_else") -> State:
        """Ask what the caller wants next, unless a request has a question."""
        if state.requests:
            return self.ask_again(state)
        expects = Expects.MORE if phrase == "anything_else" else Expects.ANYTHING
        return state.asking(self.phrasebook.say(phrase), expects)

    def tell_facts(self, state: State, facts: Sequence[str]) -> State:
        """A caller who asks again for what they were just told needs more than that."""
        is_again = set(facts) <= set(state.last.statements)
        state = self.say(state, "as_i_said") if is_again else state
        for fact in facts:
            state = state.saying(fact)
        return self.next_step(state) if is_again and not state.requests else state

    # Requests

    def asking_for(self, request: Request, *names: str) -> Request:
        question = self.tools.parameters[request.tool][names[0]].question(self.phrasebook)
        return replace(request.without_doubt(names[0]), question=question, asked=names)

    def _checking(self, request: Request) -> Request:
        """With a question about the first value that may have been misheard, if there is one."""
        for name, doubt in request.arguments.items():
            if isinstance(doubt, Doubt):
                parameter = self.tools.parameters[request.tool][name]
                question = parameter.question_between(doubt.values, self.phrasebook)
                guess = {} if doubt.values[1:] else {name: doubt.values[0]}
                return replace(request, question=question, asked=(name,), guess=guess)
        return request

    def ask_again(self, state: State) -> State:
        """Briefly, whatever the tool's own question was."""
        first = state.requests[0]
        return state.with_first(self.asking_for(first, *first.asked)) if first.asked else state

    def call(self, state: State, request: Request) -> State:
        """What was read back is called exactly as it was, or the yes would not count."""
        if request.words and not request.confirming:
            words = dict.fromkeys(self.tools.words_of(request.tool), request.words)
            request = replace(request, arguments=request.arguments | words)
        calls = (*state.next.calls, request)
        others = (each for each in state.called if each.tool not in {c.tool for c in calls})
        return replace(state, called=(*others, *calls)).responding(calls=calls)

    def about_the_matter(self, state: State, request: Request) -> Request:
        """With all that the caller has said about it, if it is for staff to read."""
        is_for_staff = self.tools.changes(request.tool)
        words = joined(*state.matter) if is_for_staff else request.words or joined(*state.matter)
        known = self.tools.identifying(request.tool, state.focus.codes)
        may_lack_order = request.tool == self.tools.message or not self.tools.code_of(request.tool)
        if is_for_staff and may_lack_order:  # and then staff must find it
            details = self.tools.details(state, state.answered.tool) if state.answered else {}
            values = map(str, (state.focus.codes | details).values())
            words = joined(words, *(each for each in values if each not in words))
        return replace(request, arguments=known | request.arguments, words=words)

    def remember(self, state: State, request: Request) -> State:
        codes = state.focus.codes | self.tools.shared_codes(request.tool, request.arguments)
        return replace(state, focus=replace(state.focus, codes=codes))

    def set_aside(self, state: State) -> State:
        """Stop asking. A read-back is never dropped in silence."""
        if any(each.confirming for each in state.requests):
            state = self.say_unsent(state)
        for request in state.requests:
            state = self.remember(state, request)
        waiting = tuple(each for each in state.requests if each.question)
        return replace(state, requests=(), set_aside=waiting or state.set_aside)

    def say_unsent(self, state: State) -> State:
        return self.say(state, "nothing_more_sent" if state.changed else "nothing_sent")

    # Repairs

    def refuse(self, state: State) -> State:
        """The read-back got a no. Any other request goes on."""
        if others := [each for each in state.requests[1:] if each.tool != self.tools.adder]:
            return self.say_unsent(replace(state, requests=tuple(others)))
        state = self.set_aside(self.say(state, "all_right"))
        return self.way_out(self.say(state, "what_to_change"))

    def warn_of_distortion(self, state: State) -> State:
        """When a turn or a value has been turned down, since that may be why."""
        if not state.is_distorted:
            return state
        return self.say(replace(state, is_distorted=False), "distorted")

    def miss(self, state: State, phrase: str, invitation: str = "how_can_i_help") -> State:
        """The turn got the caller no further. Say so, and the second time offer a way out."""
        state = self.warn_of_distortion(state).responding(is_miss=True)
        if state.misses + 1 < MISSES_BEFORE_A_WAY_OUT + bool(state.read_back):
            return self.invite(self.say(state, phrase), invitation)
        return self.way_out(state if state.read_back else self.say(state, phrase))

    def do_without(self, state: State) -> State:
        """Ask for something else that would do, or tell the tool, which may know another way."""
        first, lacked = state.requests[0], self.tools.awaited(state)[0]
        if first.tool == self.tools.adder and state.filed:  # which stands without it
            return self.next_step(self.say(replace(state, requests=()), "all_right"))
        if (others := first.asked[1:]) and not first.failures:
            return self.say(state.with_first(self.asking_for(first, *others)), "all_right")
        if lacked.choices and not (lacked.required or first.failures):
            return state.with_first(first.without_doubt(lacked.name))
        lack = self.phrasebook.say("without", name=lacked.noun(self.phrasebook))
        if first.tool == self.tools.message and lacked.is_free_text and first.words:
            return state.with_first(first.having(first.arguments | {lacked.name: lack}))
        is_news = lack not in first.words and not first.failures
        if lacked.is_code and is_news and self.tools.words_of(first.tool):
            without = self.tools.without_identity(first).adding(lack)
            known = self.tools.details(state, first.tool)
            return state.with_first(without.having(without.arguments | known))
        return self.way_out(self.say(state, "cannot_go_on"), but=first.tool)

    def next_step(self, state: State, *, but: str = "") -> State:
        """What the last result offered, unless that has just been asked, or else a way out."""
        focus = state.focus
        if focus.offer and focus.offer_question != state.last.question:
            return state.asking(focus.offer_question, Expects.CHOICE, focus.offer)
        return self.way_out(state, but=but)

    def way_out(self, state: State, *, but: str = "") -> State:
        """Offer a person or else to leave the matter with staff, and not the same twice running."""
        state = self.set_aside(state)
        ways = {
            "offer_person": "" if state.nobody_is_free else self.tools.person,
            "offer_message": self.tools.message if state.has_matter_to_leave else "",
        }
        for phrase, tool in ways.items():
            offered = self.offer(state, phrase, Request(tool))
            if tool and tool != but and offered.next.text != state.last.text:
                return offered
        is_asked = state.last.expects is Expects.MORE
        return self.invite(state, "how_can_i_help" if is_asked else "anything_else")

    # Ending a response

    def finish(self, state: State) -> State:
        """Call each request that is complete. If none is, end on the one question that is due."""
        state = self.call_ready(state)
        if state.next.calls:
            return state.asking("", Expects.ANYTHING)
        if state.next.is_repeat or state.next.is_holding:
            return state
        state = self._ask(state)
        if self._is_stuck(state):
            state = self._ask(self._move_on(state))
        return self._counting(state) if state.next.expects is Expects.VALUE else state

    def _counting(self, state: State) -> State:
        """However its question is worded, a value is asked for only so often."""
        asks_for = (state.requests[0].tool, *state.requests[0].asked[:1])
        is_again = asks_for == state.last.asks_for and not state.requests[0].guess
        times = state.last.times_asked + 1 if is_again else 1
        if times <= MOST_TIMES_ASKED:
            return state.responding(asks_for=asks_for, times_asked=times)
        return self.way_out(self.say(state.responding(is_miss=True), "cannot_go_on"))

    def call_ready(self, state: State) -> State:
        waiting: list[Request] = []
        is_changing = any(self.tools.changes(each.tool) for each in state.next.calls)
        is_agreed = any(each.confirming for each in state.next.calls)
        for request in state.requests:
            request = request if request.question else self._checking(request)
            if not request.question and (missing := self._missing(request)):
                request = self.asking_for(request, missing[0])
            # One change at a time, so that a yes can only mean one thing.
            changes = self.tools.changes(request.tool) or request.tool == self.tools.adder
            # And what follows a yes is answered after the news of that change.
            if request.question or (changes and is_changing) or is_agreed:
                waiting.append(request)
            else:
                state = self.call(state, request)
            is_changing |= changes
        return replace(state, requests=tuple(waiting))

    def _missing(self, request: Request) -> list[str]:
        given = {*request.arguments, *(self.tools.words_of(request.tool) if request.words else ())}
        parameters = self.tools.parameters[request.tool].values()
        return [each.name for each in parameters if each.required and each.name not in given]

    def _ask(self, state: State) -> State:
        if state.read_back:
            return state.asking(state.read_back.question, Expects.CONSENT)
        if state.next.offers:
            return state
        if state.requests:
            return state.asking(state.requests[0].question, Expects.VALUE)
        if hint := state.hint:
            return self.offer(replace(state, hint=None), "suggestion", hint, example=hint.words)
        return state

    def _is_stuck(self, state: State) -> bool:
        """It would say what it has just said, or only ask what it has just asked."""
        next, last = state.next, state.last
        asks_again = not next.statements and next.question == last.question
        return bool(next.text) and (next.text == last.text or asks_again)

    def _move_on(self, state: State) -> State:
        has_to_wait = state.read_back and state.requests[1:]
        if has_to_wait and not (state.next.statements or state.misses):
            return self.say(state, "that_next").responding(is_miss=True)
        if state.requests and not state.next.statements:
            fresh = state.asking("", Expects.ANYTHING)
            missed = self.miss(fresh, "yes_or_no" if state.read_back else "still_needed")
            if self._ask(missed).next.text != state.last.text:
                return missed
        if state.read_back and state.misses < MISSES_BEFORE_A_WAY_OUT:
            return self.say(state, "once_more").responding(is_miss=True)
        kept = state.responding(statements=(), is_miss=True)
        return self.way_out(kept if state.read_back else self.say(kept, "nothing_more"))
