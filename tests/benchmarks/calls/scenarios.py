"""What each caller wants and knows. The head of development.toml describes the files."""

import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from tests.benchmarks.calls import shop

# A goal's usual story, and the kinds of case that serve it. With none, it is served by an answer.
GOALS = {
    "status": ("shipped", ()),
    "follow_up": ("shipped", ()),
    "late": ("late", ("delivery_problem",)),
    "lost": ("delivered", ("delivery_problem",)),
    "failed_delivery": ("failed", ("delivery_problem",)),
    "damaged": ("delivered", ("item_problem",)),
    "wrong_item": ("delivered", ("item_problem",)),
    "missing_item": ("delivered", ("item_problem",)),
    "exchange": ("delivered", ("exchange",)),
    "return_item": ("delivered", ("return",)),
    "remove_item": ("preparing", ("order_edit",)),
    "cancel": ("preparing", ("cancellation",)),
    "address": ("preparing", ("address_change",)),
    "payment": ("delivered", ("payment",)),
    "invoice": ("delivered", ("invoice",)),
    "data": ("delivered", ("data_request",)),
    "urgent": (
        "delivered",
        ("question", "callback", "item_problem", "delivery_problem", "payment"),
    ),
    "policy": ("old", ()),
    "no_answer": ("old", ("question", "callback")),
    "person": ("old", ("question", "callback")),
    "other_subject": ("old", ()),
}
WITHOUT_ORDER = ("data", "urgent", "policy", "no_answer", "person", "other_subject")


@dataclass
class Scenario:
    customer: int
    language: str
    goal: str
    say: str
    again: str
    story: str = ""
    items: list[str] = field(default_factory=list)
    others: list[str] | None = None
    caller: str = "guest"
    fact: str = "status"
    then: dict[str, str] = field(default_factory=dict)
    answer: str = ""

    @property
    def kinds(self):
        return GOALS[self.goal][1]

    @property
    def is_about_order(self):
        return self.goal not in WITHOUT_ORDER

    @property
    def is_signed_in(self):
        return self.caller == "signed_in"

    @property
    def history(self):
        return shop.STORIES[self.story or GOALS[self.goal][0]]

    @property
    def facts(self):
        """What the caller wants to be told, in the order that they ask."""
        if self.goal == "policy":
            return ["policy"]
        return [self.fact, *self.then] if self.is_about_order and not self.kinds else []

    @property
    def products(self):
        return [shop.product(key, self.language) for key in self.items]

    @cached_property
    def orders(self):
        return shop.orders_of(self.customer, self.language, self.history, self.items, self.others)

    @property
    def order(self):
        return self.orders[0]

    @property
    def details(self):
        """The caller's private facts, by the names that their sentences use."""
        country, order = shop.COUNTRIES[self.language], self.order
        return {
            "number": order.number,
            "digits": order.number.removeprefix("FH-"),
            "postcode": order.postcode,
            "email": order.email,
            "phone": order.phone,
            "name": order.name,
            "address": f"{country.new_street}, {country.new_town}",
        }


def read(name):
    languages = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    customers = count(1)
    return [
        Scenario(next(customers), language, goal, **fields)
        for language, goals in languages.items()
        for goal, calls in goals.items()
        for fields in calls
    ]
