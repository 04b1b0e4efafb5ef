"""What stops the built-in engine in the middle of an answer, and how soon.

    python -m tests.benchmarks.engine.interruptions

The time runs from the sound's first sample to the order to clear playback, on the socket.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.benchmarks.engine.stage import VOICES, Microphone, demo_server, spoken
from tests.fakes.voice import bang, by_telephone, hum, silence
from voiceapp.conversation.audio import seconds
from voiceapp.providers.builtin.pcm import to_pcm, to_samples

# Model-written.
WORDS = ["Wait, stop.", "No, not that one.", "Excuse me.", "Hold on a moment.", "You misheard me."]
NODS = ["Okay.", "Yeah.", "All right.", "I see.", "[[mˈhm]]"]
CHATTER = ["Did you remember to water the plants?", "It was raining all weekend, so we stayed in."]


def trial(url, sound, echo):
    """How long the agent took to stop, if it did, and whether it took its answer up again."""
    caller = Microphone(url, echo=echo, marks="played")
    caller.gets("mark")
    caller.ask("When do you deliver?")  # typing stops the greeting
    clears = len(caller.cleared_at)
    time.sleep(1)
    began_at = caller.utter(sound) - seconds(sound)
    time.sleep(2)
    caller.hang_up()
    if len(caller.cleared_at) == clears:
        return None, False
    cut, *afterwards = caller.captions("agent")
    opening = cut.rstrip("…")
    return caller.cleared_at[clears] - began_at, any(a.startswith(opening) for a in afterwards)


def main():
    speech = [spoken(text, "en", voice) for text in WORDS for voice in VOICES]
    chatter = [spoken(text, "en", voice) for text in CHATTER for voice in VOICES]
    kinds = {
        "speech": (speech, 0),
        "speech over echo": (speech, 0.1),
        "echo alone": ([silence(4)] * 4, 0.3),
        "hum": ([by_telephone(hum(pitch)) for pitch in range(90, 250, 20)], 0),
        "noise": ([bang(seed) for seed in range(8)], 0),
        "a spoken nod": ([spoken(text, "en", voice) for text in NODS for voice in VOICES], 0),
        "talk 20 dB down": ([to_pcm(to_samples(each) / 10) for each in chatter], 0),
    }
    with demo_server("en") as server, ThreadPoolExecutor(4) as pool:
        for name, (sounds, echo) in kinds.items():
            trials = [pool.submit(trial, server.url, sound, echo) for sound in sounds]
            stops = [each.result() for each in trials if each.result()[0] is not None]
            line = f"{name:17} stopped it {len(stops)}/{len(sounds)}"
            if stops:
                p50, p95 = 1000 * np.percentile([after_s for after_s, _ in stops], [50, 95])
                line += f", p50 {p50:.0f} ms, p95 {p95:.0f} ms"
                line += f"; it carried on {sum(resumed for _, resumed in stops)} times"
            print(line)


if __name__ == "__main__":
    main()
