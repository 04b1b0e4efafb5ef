"""How long a caller waits for the built-in engine, beside the usual chain on the same models.

    python -m tests.benchmarks.engine.latency [--lang fr]
    python -m tests.benchmarks.engine.latency --calls 12        how many calls a machine holds

The wait runs from the caller's last sample to the first sample of the answer, on the socket. The
usual chain is 500 ms of silence, faster-whisper's stock `transcribe`, and Piper on the whole
reply; it is charged nothing for detection, thinking, tools or the socket.
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from tests.benchmarks.engine.stage import VOICES, Microphone, agent_voice, demo_server, spoken
from tests.fakes.voice import for_hearing, piper, whisper
from tests.support.caller import identity
from tools.spoken import pronounceable
from voiceapp.demo import shop

# Model-written. The first call of each pair is signed in, and the second is not.
SCRIPTS = {
    "en": [
        [
            "Where is my order C M D {digits}?",
            "What is your returns policy?",
            "I would like to know about my | other orders.",
            "When do you deliver?",
            "Please check order | {slowly}",
        ],
        [
            "Hello, I'm calling because my parcel hasn't arrived.",
            "It's {digits}.",
            "The postcode is {postcode}.",
            "Could you say that again?",
            "How long does express delivery take?",
        ],
    ],
    "fr": [
        [
            "Où en est ma commande C M D {number} ?",
            "Quelle est votre politique de retour ?",
            "Je voudrais connaître mes | autres commandes.",
            "Quand est-ce que vous livrez ?",
            "Vérifiez la commande | {slowly}",
        ],
        [
            "Bonjour, j'appelle parce que mon colis n'est pas arrivé.",
            "C'est la {number}.",
            "Le code postal est {postcode}.",
            "Vous pouvez répéter ?",
            "Combien de temps prend la livraison express ?",
        ],
    ],
}


def script(index, language):
    """Who calls, and the audio of their turns."""
    order = random.Random(index).choice(list(shop.orders()))
    number, voice = order.number[-4:], VOICES[index // 2 % len(VOICES)]
    values = {"number": number, "digits": " ".join(number), "slowly": ", |".join(number)}
    values["postcode"] = pronounceable(order.postcode, language)
    turns = [
        spoken(text.format(**values), language, voice) for text in SCRIPTS[language][index % 2]
    ]
    return {} if index % 2 else {"identity": identity(order.email, life_s=3000)}, turns


def call(url, who, turns, *, listens, after_s=0):
    time.sleep(after_s)
    caller = Microphone(url, marks="played" if listens else "at once", **who)
    exchanges = []
    for audio in turns:
        caller.listens_to_the_end()
        exchanges.append((audio, caller.exchange(audio)))
    caller.hang_up()
    return exchanges


def usual_chain_s(audio, reply, language, voice):
    began = time.perf_counter()
    list(whisper(language).transcribe(for_hearing(audio), language=language)[0])
    list(piper(voice).synthesize(pronounceable(reply, language)))
    return 0.5 + time.perf_counter() - began


def report(name, waits_s):
    p50, p95 = 1000 * np.percentile(waits_s, [50, 95])
    print(f"{name:12} p50 {p50:5.0f} ms   p95 {p95:5.0f} ms   ({len(waits_s)} turns)")
    return p50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", choices=SCRIPTS, default="en")
    parser.add_argument("--calls", type=int, help="at once, each listening to its whole answers")
    parser.add_argument("--pairs", type=int, default=2, help="of calls, one call after another")
    parser.add_argument("--verbose", action="store_true", help="print each turn")
    options = parser.parse_args()
    language, at_once = options.lang, options.calls
    voice = agent_voice(language)
    scripts = [script(index, language) for index in range(at_once or 2 * options.pairs)]
    with demo_server(language, voice) as server, ThreadPoolExecutor(at_once or 1) as pool:
        process = psutil.Process(server.process.pid)
        process.cpu_percent()
        starts = np.linspace(0, 10 if at_once else 0, len(scripts))
        calls = [
            pool.submit(call, server.url, *each, listens=bool(at_once), after_s=after_s)
            for each, after_s in zip(scripts, starts, strict=True)
        ]
        turns = [turn for each in calls for turn in each.result()]
        load = f"{process.cpu_percent():.0f}% of a core, {process.memory_info().rss >> 20} MB"
    if options.verbose:
        print(*(exchange for _, exchange in turns), sep="\n")
    answered = [(audio, each) for audio, each in turns if each.wait_s is not None]
    ours = report("engine", [each.wait_s for _, each in answered])
    print(
        f"cut off: {sum(each.cut_off for _, each in turns)}, "
        f"unanswered: {len(turns) - len(answered)}, "
        f"answers with a gap over 50 ms: {sum(each.gap_s > 0.05 for _, each in turns)}; "
        f"server: {load}"
    )
    if not at_once:
        usual_chain_s(answered[0][0], "Warm.", language, voice)
        waits_s = [usual_chain_s(audio, each.said, language, voice) for audio, each in answered]
        print(f"ratio at p50: {ours / report('usual chain', waits_s):.2f}")


if __name__ == "__main__":
    main()
