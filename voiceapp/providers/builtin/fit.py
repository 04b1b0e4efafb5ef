"""What the dialogue's next response says about the turn that led to it."""

from collections.abc import Sequence

from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.state import Expects, State
from voiceapp.providers.builtin.hearing.end_of_turn import Fit
from voiceapp.providers.builtin.understanding.corrections import has_postcode
from voiceapp.providers.builtin.understanding.parameters import Parameter
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for


def fit_of(text: str, awaited: Sequence[Parameter], state: State, setup: Setup) -> Fit:
    """`awaited` was asked for before the turn, and `state` follows it."""
    fit = _by_response(state, setup)
    is_address = fit is Fit.COMPLETE and any(each.is_address for each in awaited)
    is_cut = is_address and not has_postcode(text, phrasebook_for(setup.language))
    return Fit.UNFINISHED if is_cut else fit


def _by_response(state: State, setup: Setup) -> Fit:
    asked, response = state.last, state.next
    if any(call.confirming for call in response.calls):
        return Fit.CONSENT
    # Any question may go to the documents, and any closing words may be a goodbye.
    general = {tool.name for tool in setup.tools if tool.role in ("documents", "goodbye")}
    if response.calls:
        return Fit.REMARK if {call.tool for call in response.calls} <= general else Fit.COMPLETE
    if response.answers_a_nod:
        return Fit.NOD
    if response.is_miss:
        return Fit.NO_ANSWER if asked.expects is Expects.VALUE else Fit.NOT_UNDERSTOOD
    if response.expects is Expects.VALUE and not (response.is_repeat or response.statements):
        is_answer = asked.expects in (Expects.VALUE, Expects.CHOICE)
        return Fit.COMPLETE if is_answer else Fit.PARTIAL
    return Fit.REMARK
