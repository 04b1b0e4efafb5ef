"""Made-up past calls for the demo shop, to fill a benchmark. Model-written."""

import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from orders.models import Case, Enquiry, Order
from tools.models import ToolConfig, ToolRun
from voiceapp.calls.models import Agent, Call, Entry
from voiceapp.desk.models import AuditEvent

OUTCOMES = {
    "resolved": 54,
    "with_staff": 16,
    "unresolved": 8,
    "transferred": 10,
    "callback": 4,
    "abandoned": 7,
    "failed": 1,
}
EXCHANGES = [
    ("Where is my order {}?", "check_order", "Order {} has shipped, and is due on Tuesday."),
    ("Has {} been sent yet?", "check_order", "Order {} is being prepared. It leaves tomorrow."),
    ("I'd like to send back {}.", "request_return", "I have passed on your request to return {}."),
    ("Do you deliver on Saturdays?", "delivery_schedule", "Yes, from Monday to Saturday."),
    ("How long do refunds take?", "search_documents", "Refunds take five working days."),
    ("What have I ordered lately?", "list_orders", "Your latest order is {}."),
]
UNANSWERED = [
    "Do you sell gift cards?",
    "Can I collect from a shop?",
    "Is the pan dishwasher safe?",
]
BATCH = 2000


def add_past_calls(count, *, days=89):
    """Evenly up to now, each with two exchanges. A fifth of them leave a case."""
    chance, now = random.Random(1), timezone.now()
    agent, orders = Agent.objects.named(None), list(Order.objects.all())
    configs = dict(ToolConfig.objects.values_list("name", "pk"))
    ages = sorted((_age(chance, days, now) for _ in range(count)), reverse=True)
    for first in range(0, count, BATCH):
        rows = {model: [] for model in (Call, Entry, ToolRun, Enquiry, Case, AuditEvent)}
        for age in ages[first : first + BATCH]:
            for row in _call(chance, now - age, agent, chance.choice(orders), configs):
                rows[type(row)].append(row)
        with transaction.atomic():
            for model, each in rows.items():
                model.objects.bulk_create(each)


def _age(chance, days, now):
    """Weekends are quieter."""
    age = timedelta(minutes=5, days=days * chance.random())
    return _age(chance, days, now) if (now - age).weekday() > 4 and chance.random() < 0.4 else age


def _call(chance, at, agent, order, configs):
    def entry(kind, text="", duration_ms=0):
        nonlocal at
        at += timedelta(seconds=2)
        key = str(at.timestamp())
        return Entry(call_id=call.pk, key=key, kind=kind, at=at, text=text, duration_ms=duration_ms)

    outcome = chance.choices(list(OUTCOMES), list(OUTCOMES.values()))[0]
    call = Call(
        agent=agent,
        state="ended",
        outcome=outcome,
        provider="builtin",
        email=order.email if chance.random() < 0.4 else "",
        started_at=at,
        ended_at=at + timedelta(seconds=chance.randint(25, 200)),
        rating=chance.choices([None, True, False], [80, 16, 4])[0],
        longest_silence_ms=chance.randint(500, 2400),
    )
    yield call
    yield Enquiry(call_id=str(call.pk), order=order, at=at)
    yield entry("line", "Hello, I'm an AI assistant. How can I help?")
    for asked, tool, answer in chance.sample(EXCHANGES, 2):
        yield entry("caller", asked.format(order.number))
        yield ToolRun(
            call_id=call.pk,
            config_id=configs.get(tool),
            name=tool,
            state="failed" if chance.random() < 0.005 else "done",
            arguments={"order_number": order.number},
            output={"summary": answer.format(order.number)},
            started_at=at,
            duration_ms=chance.randint(3, 30),
        )
        yield entry("wait", duration_ms=round(chance.lognormvariate(6.45, 0.3)))
        yield entry("agent", answer.format(order.number))
    if chance.random() < 0.04:
        yield entry("unanswered", chance.choice(UNANSWERED))
    left = {"call_id": str(call.pk), "created_at": at}
    if timezone.now() - at > timedelta(days=2):
        left |= {"state": "done", "closed_at": at + timedelta(hours=chance.uniform(0, 48))}
    if outcome == "callback":
        yield Case(kind="callback", contact=order.phone or "+447700900123", **left)
    if outcome == "with_staff":
        yield Case(kind="return", order=order, words=f"I'd like to send back {order}.", **left)
    if outcome == "transferred":
        yield AuditEvent(username="admin", action="take_over", call_id=call.pk, at=at)
