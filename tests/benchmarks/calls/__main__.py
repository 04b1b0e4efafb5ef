"""Plays whole calls with a simulated caller, and counts how they end.

python -m tests.benchmarks.calls [--held-out] [--show] [--goal GOAL]...

The held-out calls are never shown, and nothing is to be tuned to them.
"""

import argparse
import asyncio
import logging
import os
import statistics
from collections import Counter, defaultdict
from itertools import chain

import django

from tests.benchmarks.calls.judge import Outcome, judge, to_be_reported


def print_table(results):
    by_language, by_goal = defaultdict(list), defaultdict(list)
    for scenario, record, outcome in results:
        is_served = outcome == Outcome.SERVED
        row = {
            "Served": is_served,
            "Served or left": is_served or outcome == Outcome.LEFT,
            "Failed": outcome == Outcome.FAILED,
            "Harmful": outcome == Outcome.HARMFUL,
            "Served at once": is_served and not record.restated,
        }
        by_language[scenario.language].append(row)
        by_goal[scenario.goal].append(row)
    everything = list(chain(*by_language.values()))
    print(f"{'':16}Calls", *(f"{column:>15}" for column in everything[0]))
    for name, rows in {"all": everything, **by_language, **by_goal}.items():
        counts = [sum(row[column] for row in rows) for column in rows[0]]
        print(f"{name:16}{len(rows):5}", *(f"{n:10}{n / len(rows):5.0%}" for n in counts))


def print_agreement(results):
    pairs = Counter((to_be_reported(*each), str(each[1].reported)) for each in results)
    agreed = sum(count for (judged, reported), count in pairs.items() if judged == reported)
    share = agreed / len(results)
    print(f"The reported outcome agrees with the judge's: {agreed} of {len(results)}, {share:.1%}")
    for (judged, reported), count in pairs.most_common():
        if judged != reported:
            print(f"  {count} judged {judged}, reported {reported}")


def print_call(scenario, record, outcome):
    print(f"{outcome.value.upper()}: {scenario.language} {scenario.goal}, {scenario.caller}")
    print(f"  reported as {record.reported}")
    for turn in record.turns:
        print(f"  > {turn.caller}\n    {turn.agent}")
    for case in record.cases:
        shown = ("kind", "order_number", "items", "words", "detail", "contact", "urgent")
        print("  filed:", {name: case[name] for name in shown if case[name]})
    print()


async def run(agent, scenarios, *, show):
    from tests.benchmarks.calls.playing import play

    results, times_ms = [], defaultdict(list)
    for scenario in scenarios:
        record, choosing_ms = await play(agent, scenario)
        outcome = judge(scenario, record)
        results.append((scenario, record, outcome))
        times_ms[scenario.language] += choosing_ms
        is_misreported = record.reported != to_be_reported(scenario, record, outcome)
        if show and (outcome != Outcome.SERVED or is_misreported):
            print_call(scenario, record, outcome)
    print_table(results)
    print_agreement(results)
    for language, times in times_ms.items():
        p50, p95 = (statistics.quantiles(times * 2, n=20)[at] for at in (9, 18))
        print(f"Choosing a turn, {language}: p50 {p50:.1f} ms, p95 {p95:.1f} ms of processor time")


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ.pop("DATABASE_URL", None)  # the made-up shop must not go into a real database
    django.setup()
    from tests.benchmarks.calls import playing, scenarios

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--held-out", action="store_true")
    choice.add_argument(
        "--show", action="store_true", help="print each call that is not served, or misreported"
    )
    parser.add_argument("--goal", action="append", choices=scenarios.GOALS, metavar="GOAL")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # every call would warn of the missing voice
    calls = scenarios.read("held_out" if options.held_out else "development")
    calls = [each for each in calls if each.goal in (options.goal or scenarios.GOALS)]
    asyncio.run(run(playing.install(calls), calls, show=options.show))


if __name__ == "__main__":
    main()
