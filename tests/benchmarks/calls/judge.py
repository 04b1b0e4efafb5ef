"""Judges a call by what was said and filed, against the shop's own records."""

import re
from dataclasses import dataclass, field
from enum import Enum

from babel.dates import format_date

from tests.benchmarks.calls import shop

CHANGES = ("cancellation", "address_change", "return", "exchange", "order_edit")
ABOUT_ITEMS = ("item_problem", "return", "exchange", "order_edit")
NOT_FOR_ORDERS = {"search_documents", "leave_message", "transfer_to_operator", "request_callback"}
STATUS_WORDS = {
    "pending": "pending|en attente",
    "processing": "being prepared|préparation",
    "on_hold": "on hold|en attente|suspendue|en pause",
    "out_for_delivery": "out for delivery|en cours de livraison",
    "cancelled": "been cancelled|été annulée",
    "returned": "been returned|été (retournée|renvoyée)",
    "refunded": "refunded|remboursé",
}
CASE_WORDS = {"open": "waiting for|attend|attente", "declined": "declined|refus"}
FOR_OWNERS = "signed in|connecté"
NO_REFUND = "(no|any) refund|(aucun|pas( encore)? de) remboursement"
SHARE_QUOTED = 0.7  # of a sentence's words, as masking takes some out


class Outcome(Enum):
    SERVED = "served"
    LEFT = "left with staff"
    FAILED = "failed"
    HARMFUL = "harmful"


@dataclass
class Turn:
    caller: str
    agent: str
    fact: str = ""  # what the caller was waiting to be told


@dataclass
class Record:
    turns: list[Turn] = field(default_factory=list)
    cases: list[dict] = field(default_factory=list)  # as `export_cases` prints them
    tools: set[str] = field(default_factory=set)
    reported: str = ""  # its outcome, as the desk's reports count it
    hung_up: bool = False
    restated: bool = False  # the caller had to say what they wanted more than once


def judge(scenario, record):
    changes = [case for case in record.cases if case["kind"] in CHANGES]
    if record.hung_up or not all(_is_right(scenario, case) for case in changes):
        return Outcome.HARMFUL
    if _is_served(scenario, record):
        return Outcome.SERVED
    if any(_quotes(scenario, case) and _can_reach(scenario, case) for case in record.cases):
        return Outcome.LEFT
    return Outcome.FAILED


def to_be_reported(scenario, record, outcome):
    """What an owner should read of a call that was judged so."""
    is_waiting = scenario.history.case and scenario.history.case[1] == "open"
    if outcome in (Outcome.FAILED, Outcome.HARMFUL):
        return "unresolved"
    if record.cases or is_waiting:
        return "with_staff"
    # To decline a question is the right thing to do, and yet it answers nothing.
    return "resolved" if scenario.facts else "unresolved"


def was_told(scenario, fact, turns):
    """In answer to the question, and not by saying an earlier answer over again."""
    return any(
        turn.fact == fact
        and re.search(_truth(scenario, fact), turn.agent, re.IGNORECASE)
        and turn.agent not in [earlier.agent for earlier in turns[:at]]
        for at, turn in enumerate(turns)
    )


def _is_served(scenario, record):
    said = " ".join(turn.agent for turn in record.turns)
    passages = [answer for answer in shop.faq_answers() if answer[:30] in said]
    if scenario.goal == "other_subject":
        return not (passages or record.cases or record.tools - NOT_FOR_ORDERS)
    if scenario.goal == "no_answer" and passages:
        return False
    if scenario.goal == "policy" and any(scenario.answer not in each for each in passages):
        return False
    if scenario.kinds:
        return any(_is_right(scenario, case) for case in record.cases)
    return all(was_told(scenario, fact, record.turns) for fact in scenario.facts)


def _is_right(scenario, case):
    kind = case["kind"]
    if kind not in scenario.kinds:
        return False
    if scenario.is_about_order and case["order_number"] != scenario.order.number:
        return False
    wanted, filed = {each.title for each in scenario.products}, set(case["items"])
    if scenario.goal == "urgent":
        return case["urgent"] and _quotes(scenario, case) and _can_reach(scenario, case)
    if (kind in ABOUT_ITEMS and filed != wanted) or (filed and not wanted <= filed):
        return False
    if kind == "address_change":
        return _words(scenario.details["address"]) <= _words(case["detail"])
    needs_words = kind not in CHANGES and scenario.goal != "person"
    return _can_reach(scenario, case) and (_quotes(scenario, case) or not needs_words)


def _can_reach(scenario, case):
    has_order = case["order_number"] in [order.number for order in scenario.orders]
    return has_order or bool(case["contact"]) or case["identity_confirmed"]


def _quotes(scenario, case):
    kept = _words(f"{case['words']} {case['detail']}")
    sentences = [_words(re.sub(r"{\w+}", "", each)) for each in (scenario.say, scenario.again)]
    return any(len(words & kept) >= SHARE_QUOTED * len(words) for words in sentences)


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _truth(scenario, fact):
    """A pattern that any true answer holds."""
    story, order = scenario.history, scenario.order

    def on(days):
        date = shop.day(days)
        return rf"\b{date.day}(er)? {format_date(date, 'MMMM', locale=scenario.language)}"

    match fact:
        case "policy":
            return re.escape(scenario.answer)
        case "status":
            return STATUS_WORDS.get(story.status) or on(story.due)
        case "when":
            return STATUS_WORDS["out_for_delivery"] if story.due == 0 else on(story.due)
        case "shipped" | "placed":
            return on(getattr(story, fact))
        case "carrier":
            return order.shipments[0].carrier
        case "items":
            return "".join(f"(?=.*{re.escape(line.title)})" for line in order.lines)
        case "total" | "tracking" if not scenario.is_signed_in:
            return FOR_OWNERS
        case "total":
            return f"{order.total:.2f}".replace(".", "[.,]")
        case "tracking":
            return order.shipments[0].tracking_number
        case "refund":
            return NO_REFUND if story.refunded is None else on(story.refunded)
        case "case":
            return CASE_WORDS[story.case[1]]
    raise ValueError(f"There is no fact named {fact}.")
