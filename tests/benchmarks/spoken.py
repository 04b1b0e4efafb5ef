"""Times the parser of spoken values, masking and the telephone line's conversion.

python -m tests.benchmarks.spoken
"""

import os
import time
import timeit
from functools import partial

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")

from tools.masking import mask
from tools.spoken import FORMATS, answer, find, pronounceable, unfinished
from voiceapp.transports.mulaw import Decoder, Encoder

SENTENCE = "Hello, where is my order C M D ten forty-two? The postcode is SW1A 1AA, thank you. "
AWKWARD = ["1 ", "9", "a", "A-", "one ", "oh ", "at a dot ", "1234 no ", "00 and 1 ", "a@", "yes "]
JOBS = {
    **{f"find {format}": partial(find, format) for format in FORMATS},
    "answer": answer,
    "unfinished": unfinished,
    "for_the_ear": pronounceable,
    "mask": partial(mask, secrets=["SW1A1AA", "11111"]),
}


def ms(function, *arguments, repeat):
    """Of processor time, which other programs on the machine do not add to."""
    timer = timeit.Timer(lambda: function(*arguments), timer=time.process_time)
    return 1000 * min(timer.repeat(repeat, number=1))


def worst(job, characters):
    texts = (piece * (characters // len(piece)) for piece in [SENTENCE, *AWKWARD])
    return max(ms(job, text, "en", repeat=1) for text in texts)


def main():
    django.setup()
    print(f"{'ms':20}{'a sentence':>12}{'worst of 5 kB':>16}{'worst of 50 kB':>16}")
    for name, job in JOBS.items():
        sentence = ms(job, SENTENCE, "en", repeat=200)
        print(f"{name:20}{sentence:12.3f}{worst(job, 5000):16.1f}{worst(job, 50_000):16.1f}")
    print(f"\n20 ms from the telephone line: {ms(Decoder(), bytes(160), repeat=2000):.3f} ms")
    print(f"20 ms to the telephone line:   {ms(Encoder(), bytes(960), repeat=2000):.3f} ms")


if __name__ == "__main__":
    main()
