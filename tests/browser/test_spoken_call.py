"""From a WAV file as the microphone to what the loudspeaker plays, on the built-in engine."""

import base64
from io import BytesIO

import pytest
from django.core.management import call_command
from faster_whisper import decode_audio
from playwright.sync_api import expect

from tests.fakes.voice import mentions, say, silence, transcribe, wav
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.providers.builtin.pcm import to_pcm

pytestmark = pytest.mark.xdist_group("speech")

# Records whatever the page sends to the loudspeaker, and counts what it has yet to play.
TAP = """() => {
    const { connect } = AudioNode.prototype;
    AudioNode.prototype.connect = function (to) {
        if (to instanceof AudioDestinationNode && !window.recorder) {
            const tap = connect.call(this, new MediaStreamAudioDestinationNode(this.context));
            (window.recorder = new MediaRecorder(tap.stream)).start();
        }
        if (this instanceof AudioBufferSourceNode) {
            window.unplayed = (window.unplayed ?? 0) + 1;
            this.addEventListener("ended", () => window.unplayed--);
        }
        return connect.call(this, to);
    };
}"""
RECORDING = """async () => {
    recorder.stop();
    const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
    const reader = new FileReader();
    reader.readAsDataURL(data);
    await new Promise((resolve) => (reader.onload = resolve));
    return reader.result.split("base64,")[1];
}"""


@pytest.fixture
def ask_with(server, chromium, tmp_path):
    """Ask for the demo's order with a postcode. Returns all that was heard, and the captions."""
    call_command("load_demo")
    call_command("fetch_models")

    def ask(postcode, last_words):
        turns = [say("Where is my order C M D ten forty-two?"), say(f"My postcode is {postcode}.")]
        microphone = tmp_path / "caller.wav"
        microphone.write_bytes(wav(silence(4) + silence(6).join(turns)))
        with visit(chromium(microphone=microphone), server.url) as page:
            page.evaluate(TAP)
            page.get_by_role("button", name="Start a call").click()
            expect(page.locator(".bubble.agent[aria-busy=false]").last).to_contain_text(last_words)
            eventually(lambda: page.evaluate("unplayed === 0"), 60)
            recording = BytesIO(base64.b64decode(page.evaluate(RECORDING)))
            heard = transcribe(to_pcm(decode_audio(recording, SAMPLE_RATE)))
            return heard.lower(), page.get_by_role("log").inner_text().lower()

    return ask


def test_an_order_number_and_its_postcode_bring_its_status_aloud(ask_with):
    heard, _ = ask_with("7 5 0 1 1", last_words="shipped")
    assert mentions(heard, "1042 has been shipped")


def test_a_wrong_postcode_reveals_nothing(ask_with):
    heard, captions = ask_with("6 9 0 0 2", last_words="person")
    assert mentions(heard, "I could not find an order")
    assert not any(fact in heard + captions for fact in ("shipped", "fedex", "pan"))
