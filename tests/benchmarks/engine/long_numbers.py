"""Anonymous callers who dictate an order number of 4 to 10 characters, then a postcode.

Each value goes through the real recogniser, and its words through the real dialogue and order
tools. A caller whose order is not found says again, once, whichever value was taken wrongly.
"""

import json
import random
from collections import Counter, defaultdict
from pathlib import Path

from asgiref.sync import async_to_sync, sync_to_async
from django.core.management import call_command

from orders.models import Shop
from orders.numbers import core, uncounted
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tests.benchmarks.engine import dictation
from tests.fakes.voice import for_hearing
from tests.support.talk import Talk
from tools import running
from tools.definitions.toolbox import toolbox_for
from tools.registry import ToolContext
from voiceapp.calls.models import Agent
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing.recognition import recogniser

TUNED_ON = ["en_US-john-medium"]
HELD_OUT = ["bf_emma", "am_michael", "bm_george", "af_sarah"]
OPENINGS = {"en": "Where is my order?", "fr": "Où en est ma commande ?"}


class Ears:
    """Recognition is most of the work, so its words can be kept in a file between runs."""

    def __init__(self, language, file):
        self._language, self._file = language, file
        self._heard = json.loads(file.read_text()) if file and file.exists() else {}

    def hear(self, speaker, code, attempt, formats):
        key = f"{self._language} {speaker.name} {code} {attempt}"
        if key not in self._heard:
            audio = for_hearing(dictation.on_the_line(speaker, code, attempt))
            self._heard[key] = recogniser(self._language).transcribe(audio, (), formats).text
            if self._file:
                self._file.write_text(json.dumps(self._heard, indent=0))
        return self._heard[key]


def call(order, speaker, ears, language):
    """What was achieved, and the conversation."""
    tools = toolbox_for(Agent.objects.named(None).tools.all()).tools
    context, sent, told, lines = ToolContext(f"call {order.number}", language), {}, set(), []

    def run_tool(name, arguments):
        output = running.run(tools[name], context, arguments).json
        sent.update(arguments)
        told.add(output.get("order_number"))
        return output

    setup = Setup(language, tools=[tool.spec for tool in tools.values()])
    talk = Talk(setup, sync_to_async(run_tool))
    async_to_sync(talk.say)(OPENINGS[language])

    def is_right(name, value):
        taken = sent.get(name, "")
        return order.number in told or taken == value.replace(" ", "")

    achieved = {}
    for attempt in (1, 2):
        for name, value in (("order_number", order.number), ("postcode", order.postcode)):
            if not is_right(name, value):
                words = ears.hear(speaker, value, attempt, talk.policy.expected_formats())
                lines.append(f"  > {words}\n    {async_to_sync(talk.say)(words or '?')}")
        achieved[f"number in {attempt}"] = is_right("order_number", order.number)
        achieved[f"order in {attempt}"] = order.number in told
    return achieved | {"another order": bool(told - {order.number, None})}, lines


def speakers_for(options):
    voices = HELD_OUT if options.held_out else TUNED_ON
    voices = ["ff_siwis"] if options.lang == "fr" else voices
    synthesised = [dictation.Synthesised(voice, options.lang) for voice in voices]
    return synthesised + [dictation.Recorded(Path(each)) for each in options.recordings]


def run(options):
    call_command("migrate", verbosity=0)
    speakers, ears, calls = speakers_for(options), Ears(options.lang, options.cache), {}
    chance = random.Random(f"{options.lang} {options.held_out}")
    while len(calls) < options.callers:
        speaker = speakers[len(calls) % len(speakers)]
        number = dictation.made_up(dictation.ORDER_NUMBERS, chance, speaker)
        postcode = dictation.made_up(dictation.POSTCODES[options.lang], chance, speaker)
        order = OrderRecord(number=number, status="processing", postcode=postcode)
        calls.setdefault(uncounted(core(number)), (order, speaker))
    save_orders(Shop.objects.create(name="Shop", slug="shop"), [o for o, _ in calls.values()])
    counts = defaultdict(Counter)
    for order, speaker in calls.values():
        achieved, lines = call(order, speaker, ears, options.lang)
        for row in (speaker.name, "all"):
            counts[row].update(
                {"callers": 1} | {key: int(is_so) for key, is_so in achieved.items()}
            )
        if not (achieved["order in 2"] or options.held_out):
            print(f"{speaker.name}: {order.number}, {order.postcode}", *lines, sep="\n")
    print(f"{'':20}", *(f"{column:>14}" for column in counts["all"]))
    for row in sorted(counts, key="all".__eq__):
        print(f"{row:20}", *(f"{count:14}" for count in counts[row].values()))
