"""How far a lesson reaches, and how long the saved calls take.

`python -m tests.benchmarks.teaching [--set development] [--misses]`
"""

import argparse
import time
import tomllib
from collections import Counter
from pathlib import Path

from tests.support.scratch import demo_installation

SETS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
SAVED_CALLS = 100


def lesson_from(language, question, remedy):
    from tools.models import Lesson

    what = {"tool": "search_documents", "answer": remedy} if " " in remedy else {"tool": remedy}
    return Lesson(language=language, questions=[question], **what)


def reach(agent, language, rows, show_misses):
    """All the lessons are taught together. A near question must be met as it was with none."""
    from tools.lessons import supposing
    from voiceapp.desk.teaching.saved_calls import Engine, SavedCall

    lessons, counts = [lesson_from(language, *row[:2]) for row in rows], Counter()
    for lesson, (question, _remedy, others, near) in zip(lessons, rows, strict=True):
        for kind, turns in {"own": question, "other": others, "near": near}.items():
            for turn in turns.split(" | "):
                call = SavedCall(agent, language, turn, lesson.tool, lesson)
                before = Engine(agent, language).make(call)
                with supposing(lessons):
                    after = Engine(agent, language).make(call)
                is_right = after == before if kind == "near" else after.has_passed
                counts.update({kind: 1, f"{kind} right": is_right})
                if show_misses and not is_right:
                    print(f"  {kind}: {turn} → {after.tool} {after.said}")
    print(
        f"{language}: own words {counts['own right']}/{counts['own']}, "
        f"other wordings {counts['other right']}/{counts['other']}, "
        f"near questions left alone {counts['near right']}/{counts['near']}"
    )


def speed():
    from voiceapp.desk.teaching.saved_calls import run_all

    lessons = [
        lesson_from(language, question, remedy)
        for each in SETS.values()
        for language, rows in each.items()
        for first, remedy, others, _near in rows
        for question in (first, *others.split(" | "))
    ][:SAVED_CALLS]
    for state in ("first", "again"):
        began = time.perf_counter()
        count = len(run_all(lessons))
        print(f"{count} saved calls, {state}: {time.perf_counter() - began:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, default="held_out")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    with demo_installation():
        from voiceapp.calls.models import Agent

        Agent.objects.update(languages=list(SETS[arguments.set]))
        speed()
        for language, rows in SETS[arguments.set].items():
            reach(Agent.objects.named(None), language, rows, arguments.misses)


if __name__ == "__main__":
    main()
