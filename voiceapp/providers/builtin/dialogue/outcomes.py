"""What each tool's result does to the state.

A request that wants more (a proof, a yes) is rebuilt from the call that was really made. So nothing
here depends on these rules having been the ones that made it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from tools.kinds.verdicts import reply_template
from tools.language.sentences import sentences
from tools.results import (
    NEXT_STEP,
    Done,
    Error,
    Json,
    NeedsConfirmation,
    NeedsInput,
    Refused,
    Result,
    offer_arguments,
)
from voiceapp.conversation.events import TroubleNoted
from voiceapp.conversation.history import ToolUse
from voiceapp.providers.builtin.dialogue import replies
from voiceapp.providers.builtin.dialogue.dictated import what_was_heard, with_what_was_heard
from voiceapp.providers.builtin.dialogue.moves import MISSES_BEFORE_A_WAY_OUT, Moves
from voiceapp.providers.builtin.dialogue.state import (
    Expects,
    Focus,
    Request,
    Response,
    State,
    joined,
)
from voiceapp.providers.builtin.understanding.parameters import arguments_of


class Outcomes:
    def __init__(self, moves: Moves) -> None:
        self._moves, self._tools, self._phrasebook = moves, moves.tools, moves.phrasebook

    def tools_called(self, state: State, uses: Sequence[ToolUse]) -> State:
        is_busy = any(use.result is None for use in uses)
        unsaid = Response(state.next.statements, tells_next_step=state.next.tells_next_step)
        state = replace(state, next=unsaid, spoken_over=None, is_busy=is_busy)
        for use in uses:
            # With nothing said between them, rounds of calls follow one another in the history.
            if all(each.tool != use.name for each in state.called):
                state = self._moves.call_ready(state)
            state = state.responding(calls=tuple(c for c in state.next.calls if c.tool != use.name))
            if use.result and use.name in self._tools.specs:
                state, request = self._request_behind(state, use)
                state = self._take(state, request, use.result)
        return state if is_busy else self._moves.finish(state)

    def overruled(self, state: State, uses: Sequence[ToolUse]) -> State:
        """A model met the turn with these tools, so whatever the rules had to say to it is void."""
        if state.spoken_over is None or state.next.calls:
            return state
        unsaid = state.spoken_over
        if not state.read_back or state.read_back.tool in {use.name for use in uses}:
            state = self._moves.set_aside(state)
        return replace(state, next=Response(unsaid))

    def _request_behind(self, state: State, use: ToolUse) -> tuple[State, Request]:
        arguments = arguments_of(use)
        ours = [each for each in state.called if each.tool == use.name]
        request = max(ours, key=lambda each: each.arguments == arguments, default=Request(use.name))
        state = replace(state, called=tuple(each for each in state.called if each is not request))
        words = self._words_in(use.name, arguments) or request.words
        return state, replace(request.having(arguments), words=words)

    def _take(self, state: State, request: Request, result: Result) -> State:
        if listed := self._tools.list_in(result.json):
            state = replace(state, focus=replace(state.focus, listed=listed))
        if self._turns_down_a_value(request, result):
            state = self._moves.warn_of_distortion(state)
        match result:
            case Done():
                return self._done(replace(state, is_distorted=False), request, result)
            case NeedsConfirmation():
                return self._read_back(state, request, result)
            case NeedsInput() if set(result.ask) & self._tools.parameters[request.tool].keys():
                return self._needs_input(state, request, result)
            case _:
                return self._error(self._moves.remember(state, request), request, result)

    def _turns_down_a_value(self, request: Request, result: Result) -> bool:
        given = request.arguments.keys() - set(self._tools.words_of(request.tool))
        if isinstance(result, NeedsInput):
            return bool(given and result.offer) or not given.isdisjoint(result.ask[:1])
        if not given or self._tools.changes(request.tool):
            return False
        if isinstance(result, Done):
            nothing = self._phrasebook.say("nothing_found")
            return replies.from_result(result, self._phrasebook) == nothing
        return isinstance(result, Refused)

    def _read_back(self, state: State, request: Request, result: NeedsConfirmation) -> State:
        question, preface = result.question, result.preface
        is_refused = question == request.refused and not state.read_back
        if preface and preface != request.preface and not is_refused:
            state = state.saying(preface)
        asking = replace(request, question=question, confirming=True, refused="")
        state = self._wait(state, replace(asking, preface=preface, is_report=result.is_report))
        return self._moves.refuse(state) if is_refused else state

    def _wait(self, state: State, request: Request) -> State:
        """Its question comes next, unless a read-back awaits its answer."""
        at = bool(state.read_back)
        return replace(state, requests=(*state.requests[:at], request, *state.requests[at:]))

    def _needs_input(self, state: State, request: Request, result: NeedsInput) -> State:
        asked = tuple(name for name in result.ask if name in self._tools.parameters[request.tool])
        listed = self._tools.list_in(result.json)
        guess = self._tools.identifying(request.tool, listed[0]) if len(listed) == 1 else {}
        offer = self._offer_in(result)
        if offer and (again := self._with_its_own_proof(state, request, asked)):
            return self._wait(state, again)
        if offer:
            parameters = self._tools.parameters[request.tool].values()
            message = with_what_was_heard(result.message, request, parameters, self._phrasebook)
        else:
            message = result.message
        request = replace(
            request,
            question=message,
            asked=asked,
            guess=guess,
            failures=request.failures + bool(offer),
        )
        state = self._wait(state, request)
        if not offer or state.read_back:
            return state
        if result.message.endswith("?"):
            return state.asking(message, Expects.CHOICE, offer)
        # "Okay" takes up no offer that was only mentioned beside a request to try again.
        if request.failures < MISSES_BEFORE_A_WAY_OUT:
            return state
        return self._moves.way_out(state.saying(message))

    def _with_its_own_proof(
        self, state: State, request: Request, asked: Sequence[str]
    ) -> Request | None:
        """The proof of the order just dealt with was tried for this one, and is no failure."""
        parameters, code = self._tools.parameters[request.tool], self._tools.code_of(request.tool)
        proofs = [name for name in asked if parameters[name].is_secret]
        number = request.arguments.get(code)
        is_second = state.next.statements and state.focus.codes.get(code, number) != number
        if not (number and proofs and is_second) or request.failures:
            return None
        request = self._tools.without_identity(request)
        request = self._moves.asking_for(
            request.having(request.arguments | {code: number}), *proofs
        )
        opening = self._phrasebook.say("next_one", number=number)
        return replace(request, question=f"{opening} {request.question}")

    def _error(self, state: State, request: Request, result: Error) -> State:
        moves, tools = self._moves, self._tools
        if request.tool == tools.person:
            state = replace(state, nobody_is_free=True)
        if request.tool == tools.lister and tools.awaited(state):
            return moves.do_without(state)
        if isinstance(result, Refused) and self._gives_way(request):
            return moves.call(state, Request(tools.documents, words=request.words))
        offer = self._offer_in(result)
        is_an_entry = bool(offer) and request.tool == result.offer == tools.documents
        is_unanswered = request.tool == tools.documents and not is_an_entry
        if is_unanswered and state.filed and tools.adder and not state.requests:
            question = self._as_asked(request, state.filed)
            return moves.call(state, Request(tools.adder, words=question))
        read_back = state.read_back
        if request.tool == tools.documents and read_back and tools.words_of(read_back.tool):
            # Its question must come last, so no entry can be offered.
            asking = read_back.having(read_back.arguments).adding(
                self._as_asked(request, read_back)
            )
            return moves.say(state.with_first(asking), "question_included")
        code = tools.code_of(request.tool)
        if offer and code and code not in request.arguments and not state.focus.codes:
            state = replace(state, set_aside=(moves.asking_for(request, code),))  # it may turn up
        message = result.message or self._phrasebook.say("failed")
        if offer:
            statement, question = replies.closing_question(message)
            state = state.saying(statement) if statement else state
            if any(map(offer.is_same_call_as, state.entries)):
                return moves.way_out(state)
            if is_an_entry and request.words not in joined(*state.matter):
                state = replace(state, matter=(*state.matter, request.words))  # in case of a no
            offer = replace(offer, then=request.then) if offer.tool == request.tool else offer
            return state.asking(question, Expects.CHOICE, offer)
        state = state.saying(message)
        if request.then and request.then != tools.person:
            return self._offer_next(state, request.then)
        if state.requests or message.endswith("?") or request.tool == tools.goodbye:
            return state
        return moves.way_out(state, but=request.tool)

    def _as_asked(self, question: Request, about: Request) -> str:
        """Without the request's title, which is put before a question that needs it."""
        title = self._phrasebook.title(self._tools.specs[about.tool])
        return question.words.removeprefix(f"{title}. ")

    def _gives_way(self, request: Request) -> bool:
        """It answers general questions, as the documents may too."""
        spec = self._tools.specs[request.tool]
        is_general = not (spec.role or spec.changes_things or self._tools.code_of(spec.name))
        has_values = request.arguments.keys() - set(self._tools.words_of(spec.name))
        return is_general and not has_values and bool(request.words and self._tools.documents)

    def _done(self, state: State, request: Request, result: Done) -> State:
        before, state = state, self._focus_on(state, request, result)
        focus = before.focus
        is_same = focus.tool == request.tool and focus.arguments == state.focus.arguments
        is_same |= focus.facts == result.facts
        is_follow_up = is_same and self._phrasebook.is_question(request.words)
        facts = [result.facts[name] for name in request.facts if name in result.facts]
        if facts:
            state = self._moves.tell_facts(state, facts)
        else:
            state = self._tell(state, request, result, before)
        if not (self._tools.changes(request.tool) or request.tool == self._tools.adder):
            state = replace(state, told=" ".join(facts or state.next.statements[-1:]))
        if self._tools.changes(request.tool):
            # What staff were told in a hurry may still need a request of its own.
            matter = state.matter if request.is_urgent else ()
            state = replace(state, changed=request.tool, matter=matter)
        if next_step := result.facts.get(NEXT_STEP):
            state = self._left_with_staff(state, request, next_step)
        if proving := self._proof_after(state, request, result):
            return replace(state, requests=(proving,))
        if state.requests or (facts and state.next.offers):
            return state
        if (offer := self._offer_after(request, result)) and not (facts and is_follow_up):
            return state.asking(result.offer_question, Expects.CHOICE, offer)
        is_filed = state.filed and request.then == state.filed.tool
        if request.then and not (is_filed or self._rules_out(state.told, request)):
            return self._offer_next(state, request.then)
        return self._moves.invite(state) if next_step and not state.next.question else state

    def _proof_after(self, state: State, request: Request, result: Done) -> Request | None:
        """Urgent words do not wait for their order's proof, so it is asked for afterwards."""
        tools, code = self._tools, self._tools.code_of(request.tool)
        is_unproved = request.is_urgent and code in request.arguments and code not in result.json
        if not (is_unproved and tools.adder) or state.requests or state.called:
            return None
        given = {n: v for n, v in request.arguments.items() if n in tools.parameters[tools.adder]}
        return Request(tools.adder, given, request.words, then=request.then)

    def _left_with_staff(self, state: State, request: Request, next_step: str) -> State:
        state = state.saying(next_step) if state.next.tells_next_step else state
        filed = state.filed if request.tool == self._tools.adder else request
        matter = state.matter if filed and filed.is_urgent else ()
        return replace(state, filed=filed, next_step=next_step, matter=matter)

    def _tell(self, state: State, request: Request, result: Done, before: State) -> State:
        words = replies.from_result(result, self._phrasebook)
        spec = self._tools.specs[request.tool]
        if template := reply_template(spec, result.json, self._phrasebook.language):
            try:
                values = request.arguments | result.json
                words = replies.from_template(template, values, self._phrasebook)
            except KeyError as field:
                trouble = (
                    f"The reply template of {request.tool} names {field}, which its result lacks."
                )
                state = state.noting(TroubleNoted(trouble))
        if words in state.last.statements and request.tool == self._tools.adder:
            return self._moves.say(state, "added_too")
        if words in state.last.statements and self._offer_in(result) and not state.requests:
            return self._moves.say(state, "nothing_more")
        if heard := self._heard(state, request, words, before.focus):
            return state.saying(f"{heard} {words}")
        is_narrower = before.question and state.question.startswith(f"{before.question} ")
        is_another = is_narrower or before.focus.arguments != state.focus.arguments
        if words in state.last.statements and is_another:
            state = self._moves.say(state, "as_i_said")
        return state.saying(words)

    def _heard(self, state: State, request: Request, reply: str, before: Focus) -> str:
        """A misheard card may be somebody's too. A change has been read back already."""
        tools, tool = self._tools, request.tool
        if not state.is_spoken or tools.changes(tool) or tools.words_of(tool):
            return ""
        known = [*before.arguments.values(), *before.codes.values()]
        new = [
            each for each in tools.sayable(tool) if request.arguments.get(each.name) not in known
        ]
        return what_was_heard(reply, request, new, self._phrasebook)

    def _rules_out(self, answer: str, request: Request) -> bool:
        """ "Patterns cannot be returned" leaves nothing to offer to "Can I return a pattern?"."""
        has = self._phrasebook.has
        if has("supposing", request.words) and has("forbidding", answer):
            return True
        title = self._phrasebook.title(self._tools.specs[request.then])
        asked_about = _stems(request.words) - _stems(title)
        bans = (each for each in sentences(answer) if has("forbidding", each))
        return any(asked_about & _stems(each) for each in bans)

    def _offer_next(self, state: State, tool: str) -> State:
        if tool != self._tools.person:
            return self._moves.offer(state, "offer_request", Request(tool))
        is_put_through = any(each.tool == tool for each in state.called)
        if is_put_through or state.next.offers:
            return state
        return self._moves.way_out(state, but=self._tools.message)

    def _focus_on(self, state: State, request: Request, result: Done) -> State:
        """A general answer leaves "it" meaning what it did."""
        focus, tool = state.focus, request.tool
        state = replace(state, question=request.words if tool == self._tools.documents else "")
        if tool in (self._tools.documents, self._tools.adder):
            return state
        found = self._tools.shared_codes(tool, request.arguments | result.json)
        is_orderless = state.filed and found and not self._tools.code_of(state.filed.tool)
        if is_orderless or any(focus.codes.get(n, code) != code for n, code in found.items()):
            state = replace(state, filed=None)
        codes = focus.codes | found
        if listed := self._tools.list_in(result.json):
            codes = listed[0] if len(listed) == 1 else found
        words = self._tools.words_of(tool)
        arguments = {n: v for n, v in (request.arguments | found).items() if n not in words}
        offer, question = self._offer_after(request, result), result.offer_question
        focus = Focus(tool, arguments, result.facts, offer, question, codes, focus.listed)
        answered = state.answered if self._tools.changes(tool) else request.having(arguments)
        return replace(state, focus=focus, answered=answered)

    def _offer_after(self, request: Request, result: Done) -> Request | None:
        """What was found without a code can only be found again by the same details."""
        offer = self._offer_in(result)
        if not offer or self._tools.code_of(offer.tool) in offer.arguments:
            return offer
        parameters = self._tools.parameters[offer.tool].values()
        names = {each.name for each in parameters if each.is_secret or each.format == "phone"}
        details = {name: value for name, value in request.arguments.items() if name in names}
        return offer.having(details | offer.arguments)

    def _offer_in(self, result: Done | Error) -> Request | None:
        if result.offer not in self._tools.specs:
            return None
        offer = Request(result.offer, offer_arguments(result))
        return replace(offer, words=self._words_in(offer.tool, offer.arguments))

    def _words_in(self, tool: str, arguments: Json) -> str:
        return next((str(arguments[n]) for n in self._tools.words_of(tool) if n in arguments), "")


def _stems(text: str) -> set[str]:
    return set(re.findall(r"\b\w{5}", text.lower()))
