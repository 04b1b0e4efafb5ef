"""How often an order is found from a number spoken on a noisy telephone line.

    python -m tests.benchmarks.engine.numbers [--lang fr] [--callers 40]

A signed-in caller says the number once. An anonymous one says it, then the postcode, and says both
again if that fails. The demo's numbers are consecutive, so nearly every slip is a real order.

    python -m tests.benchmarks.engine.numbers --long [--held-out] [--recordings FOLDER ...]

Longer and lettered numbers, with no server: see `long_numbers`. Held-out calls are never shown.
"""

import argparse
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.conf import settings

from tests.benchmarks.engine import long_numbers
from tests.benchmarks.engine.stage import VOICES, Microphone, demo_server, spoken
from tests.support.caller import identity
from tools.spoken import pronounceable
from voiceapp.demo import shop

# Model-written.
REQUESTS = {
    "en": ["Where is my order C M D {}?", "I'm calling about order {}.", "Check order {} please."],
    "fr": ["Où en est ma commande C M D {} ?", "J'appelle pour le suivi de la commande {}."],
}
PROOFS = {"en": "My postcode is {}.", "fr": "Mon code postal est {}."}
STATUS = re.compile(r"(?:Order|commande) (CMD-\d+) (?:has|is|was|a|est)\b")


def script(index, language):
    """An order, and two tries at saying its number and its postcode."""
    chance = random.Random(index)
    order, voice = chance.choice(list(shop.orders())), VOICES[index % len(VOICES)]
    number = order.number[-4:]
    pairs = f"10 {number[2:]}" if number[2] != "0" else number
    ways = chance.sample([" ".join(number), ", |".join(number), pairs, number], 2)
    proof = spoken(
        PROOFS[language].format(pronounceable(order.postcode, language)), language, voice
    )
    requests = [chance.choice(REQUESTS[language]).format(way) for way in ways]
    return order, [(spoken(request, language, voice), proof) for request in requests]


def call(url, order, tries, **who):
    """The try on which the order was read out, if any; and whether another order was."""
    caller, found_on, mistaken = Microphone(url, **who), None, False
    for attempt, turns in enumerate(tries, 1):
        for audio in turns:
            caller.listens_to_the_end()
            exchange = caller.exchange(audio)
            read_out = STATUS.findall(exchange.said)
            mistaken |= bool(set(read_out) - {order.number})
        if order.number in read_out:
            found_on = attempt
            break
        print(f"  {order.number} {order.postcode}: {caller.captions('caller')[-len(turns) :]}")
    caller.hang_up()
    return found_on, mistaken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", choices=REQUESTS, default="en")
    parser.add_argument("--callers", type=int, default=20, help="of each kind")
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--recordings", nargs="*", default=[], help="laid out as Asterisk's sounds")
    parser.add_argument("--cache", type=Path, help="a file that keeps what was recognised")
    options = parser.parse_args()
    if options.long:
        if settings.DATABASES["default"]["ENGINE"] != "django.db.backends.sqlite3":
            parser.error("--long makes up a shop, so it must not have a DATABASE_URL.")
        long_numbers.run(options)
        return
    scripts = [script(index, options.lang) for index in range(options.callers)]
    with demo_server(options.lang) as server, ThreadPoolExecutor(4) as pool:

        def signed_in(order, tries):
            return call(server.url, order, [tries[0][:1]], identity=identity(order.email))

        known = list(pool.map(lambda each: signed_in(*each), scripts))
        unknown = list(pool.map(lambda each: call(server.url, *each), scripts))
    total = len(scripts)
    print(f"signed in, first time: {sum(on == 1 for on, _ in known)}/{total}")
    print(f"anonymous, first time: {sum(on == 1 for on, _ in unknown)}/{total}")
    print(f"anonymous, in two tries: {sum(bool(on) for on, _ in unknown)}/{total}")
    print(f"another order read out, by its own number: {sum(m for _, m in known + unknown)}")


if __name__ == "__main__":
    main()
