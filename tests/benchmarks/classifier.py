"""Cross-validates the classifier on its own examples, and times its training.

python -m tests.benchmarks.classifier [--lang fr] [--misses]
"""

import argparse
import os
import random
import resource
import time
from collections import Counter
from functools import cache
from unittest.mock import patch

import django
import numpy as np

FOLDS = 5
HARMFUL = {"request_cancellation", "request_return", "end_call"}


def folds(sets, english):
    """Each fold's training sets, and the texts left out of them. `english` is never left out."""
    chance = random.Random(0)
    fold_of = {text: chance.randrange(FOLDS) for each in sets for text in each.texts}
    fold_of |= dict.fromkeys(english)
    for fold in range(FOLDS):
        kept = [
            each._replace(texts=tuple(text for text in each.texts if fold_of[text] != fold))
            for each in sets
        ]
        left = [(text, each.label) for each in sets for text in each.texts if fold_of[text] == fold]
        yield tuple(kept), left


def cross_validate(tools, language, *, show_misses):
    from tools.language import embedding, example_vectors
    from voiceapp.providers.builtin.understanding.training import example_sets, trained

    sets = example_sets(tools, language)
    english = [text for each in example_sets(tools, "en") for text in each.texts]
    vector = cache(lambda text: embedding.embed([text], language)[0])
    counts = Counter()
    # Each text is embedded once for all folds, and no fold's vectors are left on disk.
    with patch.object(
        example_vectors, "embedded", lambda texts, _: np.array([*map(vector, texts)])
    ):
        for kept, left in folds(sets, english * (language != "en")):
            classifier = trained(kept, language)
            for text, label in left:
                best, *others = classifier.scores(text)
                counts["examples"] += 1
                counts["right"] += best == label
                counts["in the top three"] += label in (best, *others[:2])
                counts["a wrong cancellation, return or goodbye"] += (
                    best != label and best.tool in HARMFUL
                )
                if show_misses and best != label:
                    print(f"    {text!r}: {best}, not {label}")
    total = counts.pop("examples")
    print(f"{total} examples in {len(sets)} classes")
    for name, count in counts.items():
        print(f"  {name}: {count / total:.1%}")


def time_training(tools, language):
    from tools.definitions.spec import ToolSpec
    from voiceapp.providers.builtin.understanding.training import classifier_for

    def peak_mib():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024

    word = "".join(random.choices("aeioulmnrst", k=12))  # so that no earlier run kept its weights
    added = ToolSpec("gift_wrap", "Wraps a gift.", {}, examples={language: [f"Wrap the {word}"]})
    before = peak_mib()
    for title, specs in (("At a start", tools), ("With a tool added", [*tools, added])):
        started = time.process_time()
        classifier = classifier_for(specs, language)
        print(f"{title}: {time.process_time() - started:.1f} s of CPU")
    print(f"Peak memory rose by {peak_mib() - before} MiB")
    started = time.process_time()
    for _ in range(100):
        classifier.scores("Hello, I ordered a lamp last week and it has not come")
    print(f"Scoring a turn: {10 * (time.process_time() - started):.1f} ms of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--lang", default="en")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.support.talk import ready_made_tools
    from tools.language import embedding

    embedding.prepare(options.lang)
    time_training(ready_made_tools(), options.lang)
    cross_validate(ready_made_tools(), options.lang, show_misses=options.misses)


if __name__ == "__main__":
    main()
