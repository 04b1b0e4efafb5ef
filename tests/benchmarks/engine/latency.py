"""How long a caller waits for the built-in engine, beside Pipecat's local chain on the same models.

    python -m tests.benchmarks.engine.latency [--lang fr]
    python -m tests.benchmarks.engine.latency --recordings FOLDER    and each WAV file as a turn
    python -m tests.benchmarks.engine.latency --calls 12             how many calls a machine holds

The wait runs from the caller's last sample to the first sample of the answer, on the socket. Both
hear the same turns, at the same time, but never end one together. Beside the peer, the engine
keeps no clause that it has said. The first run installs the peer: see `tests/benchmarks/peers.py`.
"""

import argparse
import random
import signal
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, zip_longest
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from django.conf import settings

from tests.benchmarks.engine.stage import (
    VOICES,
    Microphone,
    agent_voice,
    demo_server,
    recorded,
    spoken,
)
from tests.benchmarks.peers import python_with
from tests.support.caller import identity
from tests.support.programs import Program, free_port
from tools.spoken import pronounceable
from voiceapp.conversation.audio import seconds
from voiceapp.demo import shop
from voiceapp.providers.builtin.hearing.whisper_conversion import converted
from voiceapp.providers.builtin.speaking.synthesis import voice_files

PEER = ["pipecat-ai[piper,websocket,whisper]==1.15.0", "fastapi", "uvicorn[standard]"]
SCRIPTS = tomllib.loads(Path(__file__).with_name("callers.toml").read_text())
TURNS_A_CALL = 5
ENDS_APART_S = 2.5


class Turn(NamedTuple):
    audio: bytes
    kind: str


def scripted(index, language):
    """Who calls, and their turns."""
    order = random.Random(index).choice(list(shop.orders()))
    number, voice = order.number[-4:], VOICES[index // 2 % len(VOICES)]
    values = {"number": number, "digits": " ".join(number), "slowly": ", |".join(number)}
    values["halves"] = f"{' '.join(number[:2])} | {' '.join(number[2:])}"
    values["postcode"] = pronounceable(order.postcode, language)
    texts = [text.format(**values) for text in SCRIPTS[language][index % len(SCRIPTS[language])]]
    turns = [Turn(spoken(t, language, voice), "pausing" if "|" in t else "fluent") for t in texts]
    return {} if index % 2 else {"identity": identity(order.email, life_s=3000)}, turns


def from_recordings(folder):
    turns = [Turn(recorded(path), "recorded") for path in sorted(folder.glob("*.wav"))]
    return [({}, turns[at : at + TURNS_A_CALL]) for at in range(0, len(turns), TURNS_A_CALL)]


class Rota:
    """Keeps the ends of turns apart, so that no answer has to share the processor with another."""

    def __init__(self, lasts_s):
        self._lock, self._free_at = threading.Lock(), 0.0
        self._closes_at = time.monotonic() + lasts_s

    @property
    def is_closed(self):
        return time.monotonic() > self._closes_at

    def wait_to_say(self, audio):
        with self._lock:
            ends_at = max(time.monotonic() + seconds(audio), self._free_at)
            self._free_at = ends_at + ENDS_APART_S
        time.sleep(max(0, ends_at - seconds(audio) - time.monotonic()))


def call(url, who, turns, *, rota=None, after_s=0):
    """With no rota, the caller listens to each answer whole."""
    time.sleep(after_s)
    caller, exchanges = None, []
    for turn in turns:
        if rota and rota.is_closed:
            break
        if not caller or caller.closed:  # a recording may sound like a goodbye
            caller = Microphone(url, marks="at once" if rota else "played", **who)
            caller.listens_to_the_end()
        if rota:
            rota.wait_to_say(turn.audio)
        exchanges.append((turn.kind, caller.exchange(turn.audio)))
        caller.listens_to_the_end()
    if caller:
        caller.hang_up()
    return exchanges


def peer(language, voice):
    port, models = free_port(), (converted(settings.RECOGNISERS[language]), voice_files(voice)[0])
    command = [python_with("pipecat", PEER), "-P", Path(__file__).with_name("peer.py"), str(port)]
    program = Program([*command, language, *models], port)
    program.url, program.stop_signal = f"http://127.0.0.1:{port}", signal.SIGKILL
    return program


def report(name, exchanges):
    waits_s = [each.wait_s for each in exchanges if each.wait_s is not None]
    figures = p50, p95 = 1000 * np.percentile(waits_s, [50, 95])
    print(
        f"{name:18} {len(exchanges):3} turns, p50 {p50:5.0f} ms, p95 {p95:5.0f} ms, "
        f"cut off {sum(each.cut_off for each in exchanges)}, "
        f"unanswered {len(exchanges) - len(waits_s)}"
    )
    return figures


def beside_the_peer(calls, language, voice, rota):
    def ring_both(who, turns):
        made = lines.map(lambda server: call(server.url, who, turns, rota=rota), servers)
        return list(zip(*made, strict=False))  # if time runs out, the turns that both have had

    with ExitStack() as stack, ThreadPoolExecutor(2) as lines:
        programs = [demo_server(language, voice, keeps_clauses=False), peer(language, voice)]
        starting = lines.map(stack.enter_context, programs)
        calls, servers = list(calls), list(starting)
        ring_both({}, calls[0][1][:1])  # which warms them up
        turns = [turn for each in calls for turn in ring_both(*each)]
        return compare(*zip(*turns, strict=True))


def compare(ours, theirs):
    kinds = dict.fromkeys(kind for kind, _ in ours)
    for group in [*kinds, "all"] if len(kinds) > 1 else kinds:
        engine, other = (
            report(f"{name}, {group}", [each for kind, each in turns if group in (kind, "all")])
            for name, turns in (("engine", ours), ("Pipecat", theirs))
        )
        print("{:18} p50 {:.2f}, p95 {:.2f}".format("ratio", *engine / other))
    return [*ours, *theirs]


def at_once(calls, language, voice):
    with demo_server(language, voice) as server, ThreadPoolExecutor(len(calls)) as pool:
        process = psutil.Process(server.process.pid)
        process.cpu_percent()
        running = [
            pool.submit(call, server.url, *each, after_s=after_s)
            for each, after_s in zip(calls, np.linspace(0, 10, len(calls)), strict=True)
        ]
        turns = [turn for each in running for turn in each.result()]
        print(
            f"server: {process.cpu_percent():.0f}% of a core, {process.memory_info().rss >> 20} MB"
        )
    report("engine", [each for _, each in turns])
    print(f"answers with a gap over 50 ms: {sum(each.gap_s > 0.05 for _, each in turns)}")
    return turns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", choices=SCRIPTS, default="en")
    parser.add_argument(
        "--recordings", type=Path, help="a folder of WAV files, for every other call"
    )
    parser.add_argument("--calls", type=int, help="at once, with no peer")
    parser.add_argument("--seconds", type=float, default=inf, help="after which no turn is begun")
    parser.add_argument("--verbose", action="store_true", help="print each turn")
    options = parser.parse_args()
    language, voice = options.lang, agent_voice(options.lang)
    calls = (scripted(index, language) for index in range(options.calls or len(SCRIPTS[language])))
    if options.recordings:
        if not (others := from_recordings(options.recordings)):
            parser.error(f"{options.recordings} has no .wav files.")
        calls = filter(None, chain.from_iterable(zip_longest(calls, others)))
    if options.calls:
        turns = at_once(list(calls), language, voice)
    else:
        turns = beside_the_peer(calls, language, voice, Rota(options.seconds))
    if options.verbose:
        print(*(exchange for _, exchange in turns), sep="\n")


if __name__ == "__main__":
    main()
