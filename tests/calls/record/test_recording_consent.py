import pytest

from tests.fakes.realtime import voice
from tests.support.waiting import eventually
from voiceapp.calls.agents.phrases import MAY_WE_RECORD
from voiceapp.calls.models import Agent, Call


@pytest.mark.parametrize("has_clip", [True, False])
def test_a_spoken_yes_starts_a_recording_only_if_the_question_was_heard(fake_xai, dial, has_clip):
    Agent.objects.update(record_calls=True)
    fake_xai.clip_seconds = 0.1 * has_clip
    caller, model = dial(), fake_xai.connection()
    eventually(lambda: str(MAY_WE_RECORD) in fake_xai.clips)
    caller.until(lambda: not has_clip or voice(str(MAY_WE_RECORD), 0.1) in caller.audio)

    model.caller_says("Yes")
    caller.hears("I see")
    caller.hang_up()

    call = eventually(Call.objects.filter(state="ended").first)
    assert bool(call.recording) is has_clip
