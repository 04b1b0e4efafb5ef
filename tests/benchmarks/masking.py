"""Times masking a call, for each turn, in a short call and a long one.

python -m tests.benchmarks.masking
"""

import os
import time

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")
django.setup()

from tests.support.dialogues import Dialogue  # noqa: E402
from tools.masking import cards  # noqa: E402

CALLS = {
    "No secret": ["Where is my order number {n}?", "agent: Order {n} left on Tuesday with UPS."],
    "A new proof in every turn": ["agent: What is the delivery postcode?", "It is {n}, I think"],
}


def ms_a_turn(turns, count):
    """Of processor time, with the pass at the end of the call."""
    script = " | ".join(turn.format(n=70000 + n) for n in range(count) for turn in turns)
    began = time.process_time()
    Dialogue().play(script)
    return 1000 * (time.process_time() - began) / count


def main():
    cards._number_checks.clear()  # no database
    print(f"{'ms for a turn and its answer':30}{'100 turns':>12}{'1,000 turns':>14}")
    for name, turns in CALLS.items():
        short, long = (min(ms_a_turn(turns, count) for _ in range(2)) for count in (100, 1000))
        print(f"{name:30}{short:12.2f}{long:14.2f}")


if __name__ == "__main__":
    main()
