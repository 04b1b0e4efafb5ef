"""A request's arguments: from the caller's words, and from what "it" or "the second one" means."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from tools.language import goods
from tools.results import Json
from voiceapp.providers.builtin.dialogue.dictated import with_part_amended, with_value_repeated
from voiceapp.providers.builtin.dialogue.state import Focus, Request, State
from voiceapp.providers.builtin.dialogue.toolset import Toolset
from voiceapp.providers.builtin.understanding.corrections import completed, corrected
from voiceapp.providers.builtin.understanding.meaning import Intent
from voiceapp.providers.builtin.understanding.parameters import TEXT
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook
from voiceapp.providers.builtin.understanding.slots import SlotFiller, finder

AMOUNT = re.compile(r"\d+[.,]\d\d\b")
WORDS_AROUND_A_NUMBER = 5  # as in "hang on, I think it's 42"
SHORTEST_IN_A_STORY = 3  # digits of an order number that is not called one


class Arguments:
    def __init__(self, tools: Toolset, phrasebook: Phrasebook) -> None:
        self._tools, self._phrasebook = tools, phrasebook
        find = finder(phrasebook.language)
        self._fillers = {n: SlotFiller(spec, phrasebook, find) for n, spec in tools.specs.items()}

    def values(self, tool: str, text: str) -> Json:
        return self._fillers[tool].values(text, {})[0]

    def volunteered(self, state: State, tool: str, text: str) -> Json:
        """The values in a turn that was asked for none."""
        return self._without_stray(state, tool, self.values(tool, text), text)

    def order_named(self, state: State, tool: str, text: str) -> Json:
        """Its number and proofs. A bare number in a story, as in "I rang 999", names no order."""
        values, parameters = self.volunteered(state, tool, text), self._tools.parameters[tool]
        named = {n: v for n, v in values.items() if n == self._tools.code_of(tool)}
        proofs = {n: v for n, v in values.items() if parameters[n].is_secret}
        is_bare = all(str(each).isdigit() for each in named.values()) and not proofs
        is_a_story = len(text.split()) > WORDS_AROUND_A_NUMBER
        if is_bare and is_a_story and not self._phrasebook.has("order_before_number", text):
            return {}
        return named | proofs

    def names_another(self, state: State, text: str) -> bool:
        """The turn gives a code, so it is not just more about the last thing."""
        codes = ((tool, self._tools.code_of(tool)) for tool in self._tools.specs)
        return any(code in self.volunteered(state, tool, text) for tool, code in codes if code)

    def supplies_code(self, state: State, request: Request, text: str) -> bool:
        """The caller has found the number that a request was made without."""
        code = self._tools.code_of(request.tool)
        is_lacking = code not in request.arguments and code not in state.focus.codes
        return is_lacking and code in self.volunteered(state, request.tool, text)

    def has_stray_number(self, state: State, request: Request, text: str) -> bool:
        """What it took for an order number is a house number, an amount or a phone number."""
        code = self._tools.parameters[request.tool].get(self._tools.code_of(request.tool))
        if not (code and code.format == "order-number" and code.name in request.arguments):
            return False
        digits = re.sub(r"\D", "", str(request.arguments[code.name]))
        known = state.focus.codes | (state.read_back.arguments if state.read_back else {})
        numbered, asked = self._phrasebook.patterns["order_before_number"], state.read_back
        read_out = numbered.search(asked.question) if asked else None
        usual = re.sub(r"\D", "", str(known.get(code.name, read_out[0] if read_out else "")))
        called = numbered.search(text)
        usual = re.sub(r"\D", "", called[0]) if called else usual
        if digits == usual or (called and len(digits) >= len(usual)):
            return False
        is_amount = any(digits == re.sub(r"\D", "", each) for each in AMOUNT.findall(text))
        others = self._phrasebook.patterns["price_or_place"].finditer(text)
        is_amount |= any(re.sub(r"\D", "", each[0]) == digits for each in others)
        is_in_a_story = len(text.split()) > WORDS_AROUND_A_NUMBER
        # It may lack a digit, but not in "The full 110?" or a story told at a read-back.
        may_lack = 0 if "?" in text or (asked and is_in_a_story) else 1
        shortest = max(len(usual) - may_lack, SHORTEST_IN_A_STORY * is_in_a_story)
        is_a_phone = usual and digits.startswith("0") and len(digits) > len(usual) + 2
        return bool(is_amount or is_a_phone) or len(digits) < shortest

    def _without_stray(self, state: State, tool: str, values: Json, text: str) -> Json:
        is_stray = self.has_stray_number(state, Request(tool, values), text)
        return {
            n: v for n, v in values.items() if not (is_stray and n == self._tools.code_of(tool))
        }

    def requests_for(self, intent: Intent, turn: str, state: State) -> list[Request]:
        """One request, or one for each thing that its words name."""
        tool, filler, focus = intent.tool, self._fillers[intent.tool], state.focus
        # In "where is 1042, and cancel it", the number is in the other request's words.
        given = self._given(tool, state)
        said = self._without_stray(state, tool, filler.values(turn, given)[0], turn)
        said |= self._picked(tool, turn, focus)
        said |= self._picked(tool, intent.words, focus) | self._choice(intent)
        request = Request(tool, words=intent.words, facts=(intent.fact,) if intent.fact else ())
        code = self._tools.code_of(tool)
        if code and code not in said and self._is_for_another(tool, code, intent.words):
            names_goods = goods.spoken_of(intent.words, self._phrasebook.language)
            if self._tools.words_of(tool) and (names_goods or not self._tools.changes(tool)):
                return [request.having(said)]  # its words may say which
            question = self._tools.parameters[tool][code].question(self._phrasebook)
            return [replace(request, arguments=said, question=question, asked=(code,))]
        known = self._known(intent, state, said)
        each_named = filler.values(intent.words, given)
        return [
            replace(request, arguments=known | said | values | self._choice(intent))
            for values in (self._without_stray(state, tool, each, turn) for each in each_named)
        ]

    def _is_for_another(self, tool: str, code: str, words: str) -> bool:
        """ "My other card", where the code is a `card_number`."""
        things = self._tools.parameters[tool][code].words.split()[:-1]
        others = self._phrasebook.patterns["other"].finditer(words)
        named = (re.findall(r"\w+", words[each.end() :].lower())[:2] for each in others)
        return self._phrasebook.has("another", words) or any({*things} & {*n} for n in named)

    def misheard(self, state: State, text: str) -> Request | None:
        """The last look-up again, if the turn puts right a part of what it was said to have."""
        last = state.answered
        if not last or last.tool != state.focus.tool or self._tools.words_of(last.tool):
            return None
        return with_part_amended(last, self._tools.sayable(last.tool), text, self._phrasebook)

    def answered(self, state: State, text: str, *, is_value: bool = False) -> tuple[Request, ...]:
        """The requests with the values that a turn gives, or none if the first gets nothing.

        Only one question was put aloud, but its answer serves each request that has the same.
        """
        if amended := self.amended(state, text):
            return amended
        first = state.requests[0]
        aloud = first.asked
        groups = [self._answered(r, text, aloud, state.focus, is_value) for r in state.requests]
        if groups[0] == [first]:
            return ()
        return tuple(request for group in groups for request in group)

    def amended(self, state: State, text: str) -> tuple[Request, ...]:
        """The requests, if the turn puts right a value that the first's tool has turned down."""
        first = state.requests[0]
        parameters = self._tools.parameters[first.tool].values()
        for way in (with_part_amended, with_value_repeated) if first.failures else ():
            if amended := way(first, parameters, text, self._phrasebook):
                return (amended, *state.requests[1:])
        return ()

    def with_part_corrected(self, request: Request, text: str) -> Request | None:
        """As "flat 13, not flat 3" corrects an address."""
        for parameter in self._tools.parameters[request.tool].values():
            value = request.arguments.get(parameter.name)
            is_prose = parameter.format in (TEXT, "") and not parameter.choices
            if is_prose and isinstance(value, str):
                new = corrected(value, text, self._phrasebook)
                if new != value:
                    return request.having(request.arguments | {parameter.name: new})
        told = self._tools.sayable(request.tool)
        amended = with_part_amended(request, told, text, self._phrasebook)
        return amended if amended and not amended.question else None

    def with_address_completed(self, request: Request, text: str) -> Request | None:
        """The caller had only paused, before the town or the postcode."""
        for name, value in request.arguments.items():
            parameter = self._tools.parameters[request.tool].get(name)
            is_address = parameter and parameter.is_address and isinstance(value, str)
            if is_address and (whole := completed(value, text, self._phrasebook)):
                return request.having(request.arguments | {name: whole})
        return None

    def with_more_words(self, request: Request, text: str) -> Request:
        """They follow any answer in prose, so that the tool can tell which was said last."""
        for each in self._tools.parameters[request.tool].values():
            is_prose = each.format == TEXT and not each.is_address
            if is_prose and self._tools.code_of(request.tool):
                request = request.adding(str(request.arguments.get(each.name, "")))
        return request.having(request.arguments).adding(text)

    def with_number_corrected(self, request: Request, text: str) -> Request | None:
        """As "14, not 12" corrects the words that were read back: "leave it at number 12"."""
        numbers = set(re.findall(r"\d+", text))
        was_read = numbers & set(re.findall(r"\d+", request.question))
        if not (numbers - was_read and re.search(r"\d", request.question)):
            return None
        if amending := self._phrasebook.patterns["make_it"].search(text):
            text = text[amending.end() :]
        elif not (was_read and self._phrasebook.has("rather_than", text)):
            return None
        words = corrected(request.words, text, self._phrasebook)
        is_changed = words != request.words
        return replace(request.having(request.arguments), words=words) if is_changed else None

    def likeliest_look_up(self, state: State, text: str) -> str:
        """The tool that a number given out of the blue is for, or ""."""
        another, focus = self._phrasebook.has("another", text), state.focus

        def takes(tool: str) -> bool:
            given, picked = self.volunteered(state, tool, text), self._picked(tool, text, focus)
            return not (self._tools.changes(tool) or tool == self._tools.adder) and any(
                (each.is_code and (each.name in given or another))
                or (each.is_secret and each.name in given)
                or each.name in picked
                for each in self._tools.parameters[tool].values()
            )

        def likelihood(tool: str) -> tuple[bool, int]:
            examples = self._tools.specs[tool].examples.get(self._phrasebook.language, ())
            return tool == focus.tool and bool(self._tools.code_of(tool)), len(examples)

        return max(filter(takes, self._tools.specs), key=likelihood, default="")

    def _known(self, intent: Intent, state: State, said: Json) -> Json:
        """What need not be said again, unless the turn names something else."""
        tool, focus = intent.tool, state.focus
        if named := self._tools.identifying(tool, said):
            is_only_a_kind = all(self._tools.parameters[tool][name].choices for name in named)
            return self._tools.details(state, tool) if is_only_a_kind else {}
        known = self._tools.identifying(tool, focus.codes) or self._tools.details(state, tool)
        if intent.fact and tool == focus.tool and not state.requests:
            return focus.arguments
        # "That refund" is the one just told, though another order has been cancelled since.
        if (told := state.answered) and told.tool == tool and intent.fact in told.facts:
            known = self._tools.identifying(tool, told.arguments) or known
        return known | self._identity(tool, [r for r in state.requests[:1] if not r.failures])

    def _given(self, tool: str, state: State) -> Json:
        """What the same turn has just given to another request."""
        return self._identity(tool, [r for r in state.requests[:1] if not r.question])

    def _identity(self, tool: str, requests: Sequence[Request]) -> Json:
        names = [p.name for p in self._tools.parameters[tool].values() if p.is_code or p.is_secret]
        return {n: each.arguments[n] for each in requests for n in names if n in each.arguments}

    def _choice(self, intent: Intent) -> Json:
        parameters = self._tools.parameters[intent.tool].values()
        return {
            p.name: each for p in parameters for each in p.choices if str(each) == intent.choice
        }

    def _answered(
        self, request: Request, text: str, aloud: Sequence[str], focus: Focus, is_value: bool
    ) -> list[Request]:
        filler, code = self._fillers[request.tool], self._tools.code_of(request.tool)
        asked = [name for name in request.asked if name in aloud]
        found = filler.values(text, request.arguments, asked)
        is_prose = any(filler.parameters[name].is_free_text for name in asked)
        if self._phrasebook.has("rather_than", text) and not is_prose:
            # "A E, not A A. M1 1AE" ends on the whole value.
            restated = filler.values(text.rpartition(". ")[2], request.arguments, asked)
            found = restated if restated[0] else found
            if any(filler.parameters[name].format in ("integer", "amount") for name in asked):
                denial = rf"(?i){self._phrasebook.patterns['rather_than'].pattern}[^,.]*"
                found = filler.values(re.sub(denial, "", text), request.arguments, asked)
        found = self._as_proof(request, found, asked)
        found = [self._as_code(request, values, text) for values in found]
        if picked := self._picked(request.tool, text, focus):
            found = [picked | found[0]]
        elif is_value and asked and not found[0]:
            # Too short or odd to be recognised alone, but it is what was asked for.
            noun = filler.parameters[asked[0]].noun(self._phrasebook)
            found = filler.values(f"{noun} {text}", request.arguments, asked)
        if not found[0]:
            return [request]
        if found[0].keys() & self._tools.words_of(request.tool):
            request = request.adding(text)
        # A new proof replaces the one that failed, but a new number is tried with it.
        secrets = {name for name in asked if filler.parameters[name].is_secret}
        stale = secrets if secrets & found[0].keys() and not request.confirming else set()
        # "No, 44000 is my postcode" takes it back as the order's number.
        if code not in found[0] and request.arguments.get(code) in found[0].values():
            stale = {code}
        kept = {name: value for name, value in request.arguments.items() if name not in stale}
        return [request.having(kept | values) for values in found]

    def _as_proof(self, request: Request, found: list[Json], asked: Sequence[str]) -> list[Json]:
        """ "The one on the order is G11 8QQ" gives the postcode, and no new order number."""
        code = self._tools.code_of(request.tool)
        if code in asked or code not in request.arguments or found[0].keys() != {code}:
            return found
        old, new = (str(each[code]) for each in (request.arguments, found[0]))
        if len(re.sub(r"\D", "", old)) == len(re.sub(r"\D", "", new)):
            return found
        proofs = self._fillers[request.tool].values(new, request.arguments, asked)
        return proofs if proofs[0].keys() & asked else found

    def _as_code(self, request: Request, values: Json, text: str) -> Json:
        """Asked for a proof, "Sorry, my mistake, it's 7313" gives no end of a phone number."""
        code, book = self._tools.code_of(request.tool), self._phrasebook
        parameters = self._tools.parameters[request.tool]
        name = next((n for n in values if parameters[n].format == "phone-digits"), "")
        old = re.sub(r"\D", "", str(request.arguments.get(code, "")))
        is_a_slip = book.has("mistaken", text) and not book.speaks_of(text, "phone-digits")
        if not (name and is_a_slip) or code in values or len(old) != len(str(values[name])):
            return values
        is_scrambled = OSA.distance(old, str(values[name])) <= len(old) // 2
        return {code if n == name and is_scrambled else n: v for n, v in values.items()}

    def _picked(self, tool: str, text: str, focus: Focus) -> Json:
        """The item of the last list that a text points to."""
        others = [each for each in focus.listed if not each.items() <= focus.codes.items()]
        is_a_pair = len(focus.listed) == 2 and len(others) == 1
        if is_a_pair and self._phrasebook.has("the_other", text):
            return self._tools.identifying(tool, others[0])
        place = self._phrasebook.place(text, len(focus.listed))
        return {} if place is None else self._tools.identifying(tool, focus.listed[place])
