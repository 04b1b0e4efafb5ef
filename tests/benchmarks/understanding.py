"""Scores the built-in engine's choice of tool, and times its replies.

python -m tests.benchmarks.understanding [FILE.jsonl] [--map INTENT=TOOL]... [--misses]

Each line of the file has `text`, `intent` and `lang`, and is the first turn of a call. Asking which
tool was meant is a miss. The default file is model-written and held out: look at misses, and choose
a method, on utterances/development.jsonl alone.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import time
import tomllib
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

import django

UTTERANCES = Path(__file__).parent / "utterances"
TOOL_BY_INTENT = {
    "order_status": "check_order",
    "cancel_order": "request_cancellation",
    "change_address": "request_address_change",
    "refund_status": "check_order",
    "problem": "report_problem",
    "edit_order": "request_order_edit",
    "delivery_times": "delivery_schedule",
    "return": "request_return",
    "exchange": "request_exchange",
    "invoice": "request_invoice",
    "data_request": "request_data",
    "message": "leave_message",
    "policy_question": "search_documents",
    "human": "transfer_to_operator",
    "goodbye": "end_call",
    "out_of_scope": "",
}
ASKED = "(asked which)"


async def choose(tools, rows):
    """The tool chosen for each row, and how long each reply took."""
    from tools.language import embedding
    from voiceapp.conversation.events import ToolChosen
    from voiceapp.conversation.history import Message
    from voiceapp.providers.base import Setup
    from voiceapp.providers.builtin.dialogue.policy import RulePolicy
    from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for

    setup = Setup(language=rows[0]["lang"], tools=tools)
    embedding.prepare(setup.language)
    asking_which = phrasebook_for(setup.language).say("did_you_mean", first="").partition(".")[0]
    choices, times_ms = [], []
    for row in rows:
        policy = RulePolicy(setup)
        await policy.warm()
        started = time.perf_counter()
        parts = [part async for part in policy.reply([Message("caller", row["text"])])]
        times_ms.append(1000 * (time.perf_counter() - started))
        chosen = [part.name for part in parts if isinstance(part, ToolChosen)]
        choices.append(chosen[0] if chosen else ASKED * ((f"{asking_which}.", True) in parts))
    return choices, times_ms


def score(title, tools, rows, tool_by_intent, options, *, by_intent=False):
    choices, times_ms = asyncio.run(choose(tools, rows))
    groups = defaultdict(list)
    for row, chosen in zip(rows, choices, strict=True):
        wanted = tool_by_intent[row["intent"]]
        groups["requests" if wanted else "out of scope"].append(chosen == wanted)
        if by_intent and wanted:
            groups[row["intent"]].append(chosen == wanted)
        if options.misses and chosen != wanted:
            print(f"    {row['text']!r}: {chosen or 'nothing'}, not {wanted or 'nothing'}")
    p50, p95 = (statistics.quantiles(times_ms * 2, n=20)[at] for at in (9, 18))
    print(f"{title}: asked which {choices.count(ASKED)}, reply p50 {p50:.1f} ms, p95 {p95:.1f} ms")
    for name in sorted(groups, key=lambda name: (name in tool_by_intent, name)):
        right = groups[name]
        print(f"  {name:18} {sum(right):4}/{len(right):<4} {statistics.mean(right):6.1%}")


async def time_long_inputs(tools, language, texts):
    """A reply should cost the same late in a call, and little more for the longest turn."""
    from tests.support.talk import Talk
    from voiceapp.providers.base import Setup

    async def run_tool(name, arguments):
        return {"summary": "Done."}

    async def ms(text):
        started = time.perf_counter()
        await talk.say(text)
        return 1000 * (time.perf_counter() - started)

    talk = Talk(Setup(language=language, tools=tools), run_tool)
    turns = [await ms(text) for text in islice(cycle(texts), 300)]
    first, last = statistics.median(turns[:50]), statistics.median(turns[-50:])
    longest = await ms(" ".join(texts * 50)[:2000])
    print(f"{language}, a turn and its result: {first:.1f} ms early in a call, ", end="")
    print(f"{last:.1f} ms after 250 turns, {longest:.0f} ms for 2,000 characters")


def mistyped(row, chance):
    """One letter of a long word dropped, doubled, replaced or swapped with the next."""
    words = row["text"].split()
    index = chance.choice([i for i, word in enumerate(words) if len(word) > 3] or [0])
    word = words[index]
    at = chance.randrange(len(word))
    pair = word[at : at + 2]
    slips = [pair[1:], pair[0] + pair, chance.choice("aeinrst") + pair[1:], pair[::-1]]
    words[index] = word[:at] + chance.choice(slips) + word[at + 2 :]
    return row | {"text": " ".join(words)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", nargs="?", type=Path, default=UTTERANCES / "held_out.jsonl")
    parser.add_argument("--map", action="append", default=[], metavar="INTENT=TOOL")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.support.talk import ready_made_tools
    from tools.definitions.spec import ToolSpec

    tool_by_intent = TOOL_BY_INTENT | dict(pair.split("=") for pair in options.map)
    rows = [json.loads(line) for line in options.file.read_text("utf-8").splitlines() if line]
    if unmapped := {row["intent"] for row in rows} - tool_by_intent.keys():
        parser.error(f"say with --map which tool serves: {', '.join(sorted(unmapped))}")
    print(*(f"{intent}={tool}" for intent, tool in tool_by_intent.items()))
    tools = ready_made_tools()
    added = tomllib.loads((UTTERANCES / "added_tools.toml").read_text("utf-8"))
    for language in sorted({row["lang"] for row in rows}):
        own = [row for row in rows if row["lang"] == language]
        score(f"\n{language}", tools, own, tool_by_intent, options, by_intent=True)
        chance = random.Random(0)
        typos = [mistyped(row, chance) for row in own]
        score(f"{language}, with a typo in each", tools, typos, tool_by_intent, options)
        specs = [
            ToolSpec(name, tool["description"], {}, examples=tool["examples"])
            for name, tool in added.items()
        ]
        requests = [
            {"text": text, "intent": name, "lang": language}
            for name, tool in added.items()
            for text in tool["requests"][language]
        ]
        title = f"{language}, for {len(added)} added tools of five examples (a development set)"
        score(title, tools + specs, requests, {name: name for name in added}, options)
        asyncio.run(time_long_inputs(tools, language, [row["text"] for row in own]))


if __name__ == "__main__":
    main()
