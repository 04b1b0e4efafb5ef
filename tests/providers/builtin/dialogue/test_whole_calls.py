"""Whole calls to the demo shop, with the real tools. The callers' words are model-written.

Each call is its turns, what the agent must have said in its last answer, and the cases left.
"""

from typing import NamedTuple

import pytest
from asgiref.sync import async_to_sync, sync_to_async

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


class Script(NamedTuple):
    turns: str
    says: str = ""
    files: str = ""  # the kinds of case
    email: str = ""
    keeps: str = ""  # among the case's words


PROBLEMS = [
    Script(
        "Where is CMD-1041? Postcode SW1A 1AA"
        " | No! I'm not saying goodbye. I want someone to chase it | Yes",
        files="delivery_problem",
    ),
    Script(
        "The tracking says it was delivered but I never got it | 1034 | 75011 | Yes",
        files="delivery_problem",
        keeps="never got it",
    ),
    Script("Where is 1034? 75011 | No it hasn't | Yes | Yes", files="delivery_problem"),
    Script("I burnt my hand, the handle came off your teapot", "urgent", "question", keeps="burnt"),
    Script("The apron's too small, can I swap it? | 1033 | SW1A 1AA", "exchange"),
    Script("Where is 1042? 75011 | I was charged twice | Yes", files="payment"),
    Script("Where is 1042? 75011 | can you send me an invoice? | Yes", files="invoice"),
    Script("Where is 1042? 75011 | I want to cancel my return", "message"),
    Script(
        "Please remove one item from order 1043, I still want the rest. Postcode's 90210", "remove"
    ),
    Script("Can you change it to a large before it goes out? | 1048 | 1012 AB", "item"),
    Script("Leave it with my neighbour at number 12. Order 1042, 75011", "1042"),
]
FOLLOW_UPS = [
    Script("Where is 1042? 75011 | Has my refund been paid?", "refund"),
    Script("Has my refund been paid? | 1034 | 75011 | I still have no refund", "?"),
    Script("Where's my order | Who is delivering it?", "FedEx", email=CAMILLE),
    Script("Where's my order | Will it be here by Tuesday?", "expected", email=CAMILLE),
    Script("Where's my order | How much did I pay?", "total", email=CAMILLE),
    Script("Where's my order | Which day did you say?", "expected", email=CAMILLE),
    Script("Where is my order? | No, not the pan, the teapot", "teapot", email=CAMILLE),
    Script(
        "Where is my order? | I don't have the number, my email is camille@example.com | 75011",
        "latest open order",
    ),
    Script(
        "Cancel 1043, zip 90210 | Yes | Was my cancellation accepted?", "cancel", "cancellation"
    ),
]
READ_BACKS = [
    Script(
        "Cancel order CMD-1043, zip code 90210 | Yes. How long will the refund take?",
        files="cancellation",
    ),
    Script(
        "Cancel order CMD-1043, zip code 90210 | Is there a fee? | OK, yes, go ahead",
        files="cancellation",
    ),
    Script("Cancel order CMD-1043, zip code 90210 | Yes, but only if it's free"),
    Script("Cancel order CMD-1043, zip code 90210 | Get me a human", "Nothing has been sent"),
    Script(
        "Change the address of 1043, zip 90210 | Flat 3, 10 Mill Lane, Leeds LS1 4AP"
        " | Sorry, flat 13 not flat 3",
        "flat 13, 10 Mill Lane",
    ),
    Script("Call me back | 07700 900123 | No | 07700 900124 | Yes", files="callback"),
]
OTHER_SUBJECTS = [
    Script("Put me through to a real person, my parcel never arrived", "call you back"),
    Script("Can I talk to a human about my refund", "call you back"),
    Script("I don't need a human, where is order 1042? Postcode 75011", "CMD-1042"),
    Script(
        "I'd like to leave a message | tell them the driver was very rude | Yes",
        files="question",
        keeps="very rude",
    ),
    Script(
        "Where is order 1042? | 75012 | 75013 | Yes | No | Yes | 07700 900123 | Yes",
        files="question",
        keeps="1042",
    ),
    Script("Is this a real person?", "AI"),
    Script("Please answer in English, where is CMD-1042", "postcode"),
    Script("I prefer Italian leather, where is my order?", "order number"),
    Script("How many days do I have to send something back?", "30 days"),
    Script("How long is the return period?", "30 days"),
    Script("How much is delivery?", "free"),
    Script("Do you ship to Australia?", "Canada"),
    Script("Can I exchange for a different size?", "start that request"),
    Script("How do I return an item?", "start that request"),
    Script(
        "Do you sharpen lawnmower blades? | Get me a person | No | Yes | jo@example.com | Yes",
        files="question",
        keeps="lawnmower",
    ),
]
IN_FRENCH = [
    Script(
        "Mon colis est marqué livré mais je n'ai rien reçu | 1034 | 75011 | Oui",
        files="delivery_problem",
    ),
    Script("Je me suis brûlée avec votre théière", "urgent", "question"),
    Script("Où est ma commande ? | Qui la livre ?", "FedEx", email=CAMILLE),
    Script(
        "Annulez la commande 1043, code postal 90210 | Oui. Et quand serai-je remboursé ?",
        files="cancellation",
    ),
    Script(
        "Je veux changer l'adresse de la commande 1043, code postal 90210"
        " | 3 rue des Lilas, 69002 Lyon | Non, c'est le 13, pas le 3",
        "13 rue des Lilas",
    ),
    Script("Passez-moi un conseiller, mon colis n'est jamais arrivé", "rappel"),
    Script("Où est la commande 1042 ? 75011 | J'ai été débitée deux fois | Oui", files="payment"),
    Script("Comment retourner un article ?", "cette demande"),
]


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
            if not is_agreed:
                return asked.json
        return running.run(tool, context, arguments).json

    specs = [tool.spec for tool in tools.values()]
    talk = Talk(Setup(language, ("en", "fr"), tools=specs), sync_to_async(run))
    return [(turn, async_to_sync(talk.say)(turn)) for turn in script.turns.split(" | ")]


@pytest.mark.parametrize(
    ("language", "scripts"),
    [("en", PROBLEMS + FOLLOW_UPS + READ_BACKS + OTHER_SUBJECTS), ("fr", IN_FRENCH)],
    ids=["en", "fr"],
)
def test_calls_end_well(transactional_db, agent, language, scripts):
    """They share one loading of the shop, which takes longer than all of them."""
    loading.load()
    failed = []

    for script in scripts:
        Case.objects.all().delete()
        heard = play(agent, language, script)
        cases = list(Case.objects.all())
        if not (
            script.says.lower() in heard[-1][1].lower()
            and [case.kind for case in cases] == script.files.split()
            and all(script.keeps in case.words for case in cases)
        ):
            failed += [*(f"{turn} -> {answer}" for turn, answer in heard), f"Filed: {cases}\n"]

    assert not failed, "\n".join(failed)
