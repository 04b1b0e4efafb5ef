"""A caller with a goal and private facts, who answers whatever is asked.

It knows a question by its words. For a read-back or a tool's offer it is also told the tool, which
stands in for understanding the sentence; the order and items it takes from the words alone.
"""

import random
import re
from dataclasses import dataclass

from tests.benchmarks.calls import judge

MAX_TURNS = 12
MAX_RESTATEMENTS = 2
MAX_SAME_ANSWER = 2

KIND_BY_TOOL = {
    "request_cancellation": "cancellation",
    "request_address_change": "address_change",
    "request_return": "return",
    "request_exchange": "exchange",
    "request_order_edit": "order_edit",
    "request_invoice": "invoice",
    "request_data": "data_request",
    "request_callback": "staff",
    "leave_message": "staff",
    "transfer_to_operator": "staff",
    "check_order": "status",
    "search_documents": "policy",
}
# What a question asks for. The first that matches wins.
DETAILS = {
    "kind": "delivery.*item.*payment|livraison.*article.*paiement",
    "address": "new (delivery )?address|nouvelle adresse",
    "items": "which items?|quels? articles?",
    "number": "order number|which order|numéro de (la |votre )?commande|quelle commande",
    "postcode": "postcode|code postal",
    "email": "e-?mail",
    "phone": "(phone|what|which) number|numéro de téléphone|quel numéro",
    "name": "your name|votre nom",
    "matter": "what.*(message|tell|pass on|about|problem|wrong)|quel.*(message|problème)|que dois",
}
# What a question proposes.
SUBJECTS = {
    "cancellation": "cancel|annul",
    "address_change": "address|adresse",
    "return": "return|retour",
    "exchange": "exchange|échang",
    "order_edit": "(chang|edit|modifi).*(order|item|commande|article)",
    "delivery_problem": "problem|problème|chase|relanc|report|signal",
    "item_problem": "problem|problème|report|signal",
    "payment": "problem|problème|payment|paiement",
    "invoice": "invoice|facture",
    "data_request": "data|données",
    "status": "status|check an order|look.* up|where|suivi|où en est|état",
    "policy": "polic|document|question|information",
    "staff": "team|person\\b|colleague|message|call you|équipe|conseill|collègue|quelqu|rappel",
}
YES_OR_NO = (
    r"\b(shall i|would you like|do you want|did you mean|is that right|voulez-vous|souhaitez-vous"
    r"|dois-je|puis-je (la|le) |vouliez-vous|est-ce (bien|exact|correct))|^je (la |le |vous )?\w+s "
)
OR = r"[,?]\s(?:or|ou)\b"
REPLIES = {
    "en": {
        "yes": ["Yes please.", "Yes.", "Yeah, go ahead.", "Yes, that's right."],
        "no": ["No.", "No, that's not it."],
        "number": [
            "{number}",
            "It's {number}.",
            "Hang on... {digits}.",
            "{number}, and my postcode is {postcode}.",
        ],
        "no_number": ["I don't have the number, sorry.", "No idea, I can't find the confirmation."],
        "postcode": ["{postcode}", "It's {postcode}.", "The postcode is {postcode}."],
        "email": ["{email}", "It's {email}."],
        "phone": ["{phone}", "You can get me on {phone}."],
        "name": ["{name}"],
        "address": ["{address}", "It's {address}."],
        "items": ["The {items}.", "Just the {items}."],
        "everything": ["All of it."],
        "delivery_problem": ["The delivery."],
        "item_problem": ["An item."],
        "payment": ["A payment."],
        "and": [" and the "],
    },
    "fr": {
        "yes": ["Oui.", "Oui, s'il vous plaît.", "Oui, allez-y.", "Oui, c'est ça."],
        "no": ["Non.", "Non, pas du tout."],
        "number": [
            "{number}",
            "C'est la {number}.",
            "Attendez... {digits}.",
            "{number}, code postal {postcode}.",
        ],
        "no_number": ["Je n'ai pas le numéro, désolé.", "Aucune idée, je ne retrouve pas le mail."],
        "postcode": ["{postcode}", "C'est le {postcode}.", "Mon code postal, c'est {postcode}."],
        "email": ["{email}", "C'est {email}."],
        "phone": ["{phone}", "Au {phone}."],
        "name": ["{name}"],
        "address": ["{address}", "C'est le {address}."],
        "items": ["{items}", "Juste ça : {items}."],
        "everything": ["Tout."],
        "delivery_problem": ["La livraison."],
        "item_problem": ["Un article."],
        "payment": ["Un paiement."],
        "and": [" et "],
    },
}


@dataclass
class Proposal:
    """A read-back or an offer."""

    tool: str
    arguments: dict
    read_back: str = ""


class Caller:
    def __init__(self, scenario):
        self.scenario = scenario
        self.facts = scenario.facts  # those still to be told
        self._chance = random.Random(scenario.customer)
        self._restatements = 0
        self._given = []
        self.has_restated = False

    def opening(self):
        return self.scenario.say.format(**self.scenario.details)

    def reply(self, record, proposal):
        """What to say next, or None to hang up."""
        scenario, heard = self.scenario, record.turns[-1].agent
        if len(record.turns) >= MAX_TURNS or scenario.goal == "other_subject":
            return None
        if judge.judge(scenario, record) != judge.Outcome.FAILED:
            return None
        if self.facts and judge.was_told(scenario, self.facts[0], record.turns):
            self.facts, self._restatements = self.facts[1:], 0
            return scenario.then[self.facts[0]] if self.facts else None
        question = _question_in(heard)
        if record.cases and not (proposal or _asked_for(question)):
            return None  # they were told that it is passed on, and cannot see how well
        is_closed = proposal or re.search(YES_OR_NO, question)
        if is_closed and self._agrees(question, proposal):
            options = re.split(OR, question)
            if proposal or len(options) == 1:
                return self._say("yes")
            return self._choice(options) or self._restate()
        if is_closed:
            return (again := self._restate()) and f"{self._say('no')} {again}"
        return self._detail(question) or self._restate()

    def _choice(self, options):
        """The option that fits, in the agent's own words."""
        fitting = [option for option in options if self._agrees(option, None)]
        return fitting[0].rpartition(":")[2].strip(" ?") if len(fitting) == 1 else None

    def _agrees(self, question, proposal):
        scenario = self.scenario
        wanted = {"staff", *scenario.kinds}
        if scenario.facts:
            wanted.add("status" if scenario.is_about_order else "policy")
        if not proposal:
            is_named = any(re.search(SUBJECTS.get(kind, "$^"), question) for kind in wanted)
            return is_named or scenario.order.number.lower() in question
        kind = KIND_BY_TOOL.get(proposal.tool) or proposal.arguments.get("kind")
        if kind == "status" and not proposal.read_back:
            return scenario.is_about_order
        if kind not in wanted:
            return False
        return kind == "staff" or not proposal.read_back or self._fits(kind, proposal.read_back)

    def _fits(self, kind, read_back):
        scenario, read_back = self.scenario, read_back.lower()
        if scenario.orders[1].number.lower() in read_back:
            return False
        if kind == "address_change":
            return scenario.details["address"].partition(",")[0].lower() in read_back
        if kind not in judge.ABOUT_ITEMS or scenario.goal == "urgent":
            return True
        wanted = {each.title for each in scenario.products}
        unwanted = [line.title for line in scenario.order.lines if line.title not in wanted]
        own_words = re.sub(r"[“«\"].*[”»\"]", "", read_back)
        if any(title.lower().partition(",")[0] in own_words for title in unwanted):
            return False
        return not unwanted or all(each.word in read_back for each in scenario.products)

    def _detail(self, question):
        scenario = self.scenario
        asked = _asked_for(question)
        if not (scenario.is_about_order or scenario.goal == "urgent"):
            asked = [name for name in asked if name in ("email", "phone", "name", "matter")]
        if not asked or self._given.count(name := asked[0]) >= MAX_SAME_ANSWER:
            return None
        self._given.append(name)
        match name:
            case "kind":
                kinds = [kind for kind in scenario.kinds if kind in REPLIES[scenario.language]]
                return self._say(kinds[0]) if kinds else None
            case "matter":
                return scenario.again.format(**scenario.details)
            case "number" if scenario.caller == "no_number":
                return self._say("no_number")
            case "items" if not scenario.items:
                return self._say("everything")
            case "address" if scenario.goal != "address":
                return None
        return self._say(name)

    def _restate(self):
        self._restatements += 1
        self.has_restated = True
        if self._restatements > MAX_RESTATEMENTS:
            return None
        scenario = self.scenario
        follow_up = self.facts and scenario.then.get(self.facts[0])
        words = scenario.again if self._restatements == 1 else scenario.say
        return follow_up or words.format(**scenario.details)

    def _say(self, name):
        scenario = self.scenario
        replies = REPLIES[scenario.language]
        items = replies["and"][0].join(each.word for each in scenario.products)
        return self._chance.choice(replies[name]).format(items=items, **scenario.details)


def _asked_for(question):
    return [name for name, cue in DETAILS.items() if re.search(cue, question)]


def _question_in(heard):
    """The last sentence that asks for something, in lower case."""
    sentences = re.split(r"(?<=[.?!])\s+", " ".join(heard.lower().replace("’", "'").split()))
    asks = r"\?$|please|give me|tell me|i need|veuillez|donnez|indiquez|dites|il me faut|merci de"
    asking = [at for at, sentence in enumerate(sentences) if re.search(asks, sentence)]
    if len(asking) > 1 and re.match(r"(or|ou)\b", sentences[asking[-1]]):
        return " ".join(sentences[asking[-2] :])
    return sentences[asking[-1]] if asking else ""
