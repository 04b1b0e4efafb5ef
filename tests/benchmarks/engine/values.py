"""How often a tool that was set up with no code gets every value of a request spoken in noise.

    python -m tests.benchmarks.engine.values [--set held_out] [--requests 100] [--recordings DIR]

Each clip goes through the recogniser and the dialogue, beside the ready-made tools. Right means
that the tool is called at once with exactly the values that were said. DIR holds WAV files of
people saying anything else, such as Debian's asterisk-core-sounds-en-wav.
"""

import argparse
import asyncio
import time
from collections import Counter
from pathlib import Path
from statistics import median

from tests.benchmarks.engine import kitchen
from tests.support.talk import Talk, ready_made_tools
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing.recognition import recogniser
from voiceapp.providers.builtin.understanding.parameters import Doubt
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for
from voiceapp.providers.builtin.understanding.slots import SlotFiller, finder


class Bench:
    def __init__(self, chosen, *, hints):
        self.tool, language = kitchen.tool_of(chosen), chosen["language"]
        self.setup = Setup(language, [language], tools=[*ready_made_tools(), self.tool])
        self.terms = self.talk().policy.expected_terms() if hints else []
        self.filler = SlotFiller(self.tool, phrasebook_for(language), finder(language))
        self.costs_s = []

    def talk(self):
        async def run_tool(name, arguments):
            return {"summary": "Done."}

        return Talk(self.setup, run_tool)

    def hear(self, turn):
        model, began = recogniser(self.setup.language), time.process_time()
        text = model.transcribe(turn.samples, self.terms).text
        self.costs_s.append(time.process_time() - began)
        return text

    def request(self, turn):
        talk, heard = self.talk(), self.hear(turn)
        said = asyncio.run(talk.say(heard))
        calls = [arguments for name, arguments in talk.calls if name == self.tool.name]
        if calls == [turn.values]:
            return "right"
        print(f"  {turn.text}\n    heard {heard!r}: {calls or said}")
        if not calls:
            return "asked or misrouted"
        return "a value missed" if calls[0].items() <= turn.values.items() else "a value wrong"

    def other_turn(self, turn):
        """As if it had been taken for a request, which few of them would be."""
        heard = self.hear(turn)
        if not (values := self.filler.values(heard, {})[0]):
            return "no value"
        print(f"  {turn.text}\n    heard {heard!r}: {values}")
        is_doubted = all(isinstance(value, Doubt) for value in values.values())
        return "asked" if is_doubted else "a value matched"


def report(title, outcomes):
    counts = Counter(outcomes)
    shares = (f"{outcome} {count}" for outcome, count in counts.most_common())
    print(f"{title}, of {counts.total()}: {', '.join(shares)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=kitchen.SETS, default="development")
    parser.add_argument("--requests", type=int, default=100)
    parser.add_argument("--recordings", type=Path)
    parser.add_argument("--no-hints", action="store_true", help="tell the recogniser nothing")
    options = parser.parse_args()
    chosen, count = kitchen.SETS[options.set], options.requests
    bench = Bench(chosen, hints=not options.no_hints)
    report("requests", map(bench.request, kitchen.requests(chosen, count)))
    print(f"recognition, median CPU time: {1000 * median(bench.costs_s):.0f} ms")
    report("turns that name no value", map(bench.other_turn, kitchen.without_values(chosen)))
    report("unclear sounds", map(bench.other_turn, kitchen.unclear(chosen, count // 3)))
    if options.recordings:
        report("recordings", map(bench.other_turn, kitchen.recorded(options.recordings, count)))


if __name__ == "__main__":
    main()
