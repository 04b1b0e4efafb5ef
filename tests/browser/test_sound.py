"""The page's player and microphone, on their own."""

import numpy as np
import pytest

from tests.support.pages import visit


@pytest.fixture
def run(server, chromium):
    """Run the body of an async function that has `Player`."""
    with visit(chromium(), server.url) as page:
        page.mouse.click(1, 1)
        yield lambda body: page.evaluate(f"""async () => {{
            const {{ Player }} = await import("/static/voiceapp/player.js");
            const frame = (samples) => new Int16Array(samples).fill(16384).buffer;
            {body}
        }}""")


def test_frames_of_any_length_play_with_no_gap_or_overlap(run):
    output = run("""
        const context = new OfflineAudioContext(1, 24000, 24000);
        const player = new Player(context);
        for (const samples of [480, 1, 333, 7001, 0, 185]) player.play(frame(samples));
        return [...(await context.startRendering()).getChannelData(0)];
    """)
    assert np.trim_zeros(np.round(output, 3)).tolist() == [0.5] * 8000


def test_a_mark_comes_back_after_its_audio_and_a_cleared_one_never_does(run):
    marks, played_s = run("""
        const context = new AudioContext({ sampleRate: 24000 });
        const player = new Player(context);
        const marks = [];
        player.mark(() => marks.push("idle"));
        player.play(frame(24000 * 600));
        player.mark(() => marks.push("cleared"));
        player.clear();
        const began = context.currentTime;
        player.play(frame(12000));
        await new Promise((resolve) => player.mark(resolve));
        return [marks, context.currentTime - began];
    """)
    assert marks == ["idle"]
    assert played_s >= 0.5


@pytest.mark.parametrize("device_rate", [16000, 24000, 44100, 48000])
def test_capture_gives_our_rate_whatever_the_devices(run, device_rate):
    second = run(f"""
        const context = new OfflineAudioContext(1, {2 * device_rate}, {device_rate});
        await context.audioWorklet.addModule("/static/voiceapp/capture.js");
        const processorOptions = {{ rate: 24000, frameSamples: 24000 }};
        const capture = new AudioWorkletNode(context, "capture", {{ processorOptions }});
        const tone = new OscillatorNode(context, {{ frequency: 1000 }});
        tone.connect(capture).connect(context.destination);
        tone.start();
        context.startRendering();
        const {{ data }} = await new Promise((resolve) => (capture.port.onmessage = resolve));
        return [...new Int16Array(data)];
    """)
    assert np.abs(np.fft.rfft(second)).argmax() == 1000
