"""How a call is seen to end, whichever provider spoke."""

import pytest

from tools.language import packs
from tools.results import from_json
from voiceapp.calls.record.answers import Answers

SHIPPED = {"summary": "It has shipped.", "facts": {"carrier": "It is with DPD."}}
ANSWERED = ["> Where is it?", SHIPPED, "It has shipped."]
CHASE = {"status": "needs_confirmation", "read_back": "Shall I chase it?"}
READ_BACK = [*ANSWERED, "> It never left", CHASE, "It is with DPD. Shall I chase it?"]
ENGINE_MISSES = (
    *("not_understood", "out_of_scope", "nothing_more", "cannot_go_on", "did_you_mean", "which"),
    *("still_needed", "offer_person", "offer_message", "nothing_found"),
)


def ends_on_an_answer(*moments):
    answers = Answers()
    for moment in moments:
        if isinstance(moment, dict):
            answers.tool_finished(from_json(moment), role="")
        elif moment.startswith(">"):
            answers.turn_began()
            answers.caller_said(moment[1:])
        else:
            answers.agent_said(moment)
    return answers.ends_on_one


@pytest.mark.parametrize(
    "moments",
    [
        ANSWERED,
        [*ANSWERED, "> Thanks", "You're welcome. Is there anything else I can help with?"],
        [*ANSWERED, "> Thanks, bye"],
        [*ANSWERED, "> Great", "Please tell me if you need anything else."],
        ["> Blah", "I didn't get that.", *ANSWERED],
        [*ANSWERED, "> Blah", "I didn't get that.", "> Who has it?", "It is with DPD."],
        [*READ_BACK, "> No, but who has it?", "It is with DPD."],
        ["> Where is it?", SHIPPED, "> Okay", "It has shipped."],
        ["> Where is it?", SHIPPED, "It left our warehouse on Monday, but I don't know the hour."],
        ["> Refunded?", {"summary": "I don't have any refund."}, "I don't have any refund."],
    ],
)
def test_a_call_ends_on_an_answer(moments):
    assert ends_on_an_answer(*moments)


@pytest.mark.parametrize(
    "moments",
    [
        ["> Where is it?", "It will be with you tomorrow."],
        ["> Where is it?", "Let me look.", SHIPPED],
        ["> Gift cards?", {"passages": []}, "Sorry, I couldn’t find anything on that."],
        [*ANSWERED, "> And the other one?"],
        [*ANSWERED, "> That's not what I asked", "All right."],
        [*ANSWERED, "> You're no help at all. Bye", "Goodbye."],
        [*ANSWERED, "> Laissez tomber, vous ne servez à rien", "Très bien."],
        [*ANSWERED, "> And the other one?", "Sure. What’s the order number?"],
        [*ANSWERED, "> Book a fitting", "All right. Which day: Monday or Friday?"],
        [*ANSWERED, "> Et l'autre ?", "Pouvez-vous me donner son numéro ?"],
        [*ANSWERED, "> Gift cards?", "I'm not able to help.", "> Thanks", "You're welcome."],
        [*ANSWERED, "> Cancel it", {"status": "needs_confirmation"}, "Shall I?"],
        [*ANSWERED, "> Cancel it", {"error": "not_possible"}, "It is too late."],
        [*ANSWERED, "> Cancel it", {"error": "not_possible"}, "It is with DPD. It is too late."],
        READ_BACK,
        [*READ_BACK, "> Who has it?", "It is with DPD. Shall I chase it?"],
    ],
)
def test_a_call_ends_on_no_answer(moments):
    assert not ends_on_an_answer(*moments)


@pytest.mark.parametrize("language", packs.languages())
def test_each_miss_of_the_engine_undoes_an_answer(language):
    phrases = packs.read(language, "wording.phrases")
    unseen = [name for name in ENGINE_MISSES if ends_on_an_answer(*ANSWERED, "> Hm", phrases[name])]
    assert unseen == []
