"""Scripted calls to the demo shop, with the engine's rules and the real tools.

Each call is its turns, what the agent must have said in its last answer, and the cases left.
"""

import re
from typing import NamedTuple

from asgiref.sync import async_to_sync, sync_to_async

from orders.cases.handling import change_case
from orders.models import Case
from tests.support.talk import Talk
from tools import running
from tools.definitions.toolbox import toolbox_for
from tools.registry import ToolContext
from tools.results import NeedsConfirmation
from voiceapp.calls.models import Call
from voiceapp.calls.tool_runs import consent
from voiceapp.demo import loading
from voiceapp.providers.base import Setup

CAMILLE = "camille@example.com"
DECLINED = "(staff decline the case)"
RINGS_AGAIN = "(the caller rings again)"
PASS_ON = "Shall I pass that request on?"
NOBODY = "Nobody is free just now, but you can leave a message. Would you like us to call you back?"
ELSE = "Is there anything else I can help with?"


class Script(NamedTuple):
    turns: str
    says: str = ""  # the whole of the last answer. A star stands for any words of one sentence
    files: str = ""  # each case's kind and order
    email: str = ""
    has: dict = {}  # values of each case's fields
    keeps: str = ""  # among the case's words


def play(agent, language, script):
    """Each turn with its answer. A change is made only with the consent that a real call needs."""
    tools = toolbox_for(agent.tools.all()).tools
    call = Call.objects.create(agent=agent, language=language)
    context = ToolContext(str(call.pk), language, script.email)

    def run(name, arguments):
        tool = tools[name]
        if tool.spec.changes_things and not arguments.get("urgent"):
            asked = running.read_back(tool, context, arguments)
            is_agreed = isinstance(asked, NeedsConfirmation) and consent.agreed(
                talk.history, asked.read_back, language
            )
            if not (is_agreed or consent.took_offer(talk.history, tool.spec, asked, language)):
                return asked.json
        return running.run(tool, context, arguments).json

    specs = [tool.spec for tool in tools.values()]
    talk = Talk(Setup(language, ("en", "fr"), tools=specs), sync_to_async(run))
    heard = []
    for turn in script.turns.split(" | "):
        if turn == DECLINED:
            change_case(Case.objects.get(), state=Case.State.DECLINED, owner=None)
        elif turn == RINGS_AGAIN:
            return heard + play(
                agent, language, script._replace(turns=script.turns.partition(f"{turn} | ")[2])
            )
        else:
            heard.append((turn, async_to_sync(talk.say)(turn)))
    return heard


def ended_well(script, answer, cases):
    pattern = re.escape(script.says).replace(r"\*", "[^.?]*") or ".+"
    filed = sorted(
        f"{case.kind} {case.order.number if case.order else ''}".strip() for case in cases
    )
    return (
        re.fullmatch(pattern, answer)
        and ", ".join(filed) == script.files
        and all(script.keeps in case.words for case in cases)
        and all(script.has.items() <= vars(case).items() for case in cases)
    )


def faults_in(agent, language, scripts):
    """The transcripts of those that end badly. They share one slow loading of the shop."""
    loading.load()
    failed = []
    for script in scripts:
        Case.objects.all().delete()
        heard = play(agent, language, script)
        cases = list(Case.objects.all())
        if not ended_well(script, heard[-1][1], cases):
            failed += [*(f"{turn} -> {answer}" for turn, answer in heard), f"Filed: {cases}\n"]
    return "\n".join(failed)
