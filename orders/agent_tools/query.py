"""What a caller gave an order tool, and the order and items that they mean by it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from orders import numbers, progress
from orders.access import lookup
from orders.agent_tools.freshness import fresh
from orders.agent_tools.parameters import WhichOrder
from orders.models import Case, Order
from orders.speech import refusals
from orders.wording import items, likeness, matters
from tools import spoken
from tools.language import packs
from tools.language.sentences import last_question, sentences
from tools.masking import mask
from tools.registry import ToolContext

MOST_SEARCHED = 20  # of a customer's latest orders, for the one that they mean
# Each is a matter too.
NAMED_KINDS = ("cancellation", "address_change", "return", "exchange", "invoice", "payment")
HAPPENINGS = {"refund_progress": progress.awaits_refund, "failed_delivery": progress.was_missed}


@dataclass
class Query:
    context: ToolContext
    which: WhichOrder
    said: str = ""  # the caller's words, which may hold a proof or a card number
    answer: str = ""  # to "Which items?"

    def given(self, name: str) -> str:
        return str(self.which.get(name, "")).strip()

    @property
    def number(self) -> str:
        return self.given("order_number")

    @cached_property
    def words(self) -> str:
        """The caller's words, fit to keep and to say back."""
        secrets = [self.given(name) for name in self.which if name != "order_number"]
        text = self.said if self.answer in self.said else f"{self.said} {self.answer}"
        masked = mask(text.replace("\0", ""), self.context.language, list(filter(None, secrets)))
        return " ".join(masked.split())

    @property
    def own_words(self) -> str:
        """Without the sentence in which the built-in engine says that they have no number."""
        book = packs.read(self.context.language, "wording")
        ours = book["phrases"]["without"].format(name=book["formats"]["order-number"])
        return " ".join(self.words.replace(ours, "").split()) or self.words

    def is_about(self, matter: str) -> bool:
        return matters.is_about(matter, self.said)

    def names(self, case: Case) -> bool:
        """By its kind: "the exchange", "my new address"."""
        return case.kind in NAMED_KINDS and self.is_about(case.kind)

    def asks_for(self, matter: str) -> bool:
        return matters.asks_for(matter, self.said)

    @property
    def wants_a_change(self) -> bool:
        """To an item, as against having it removed."""
        return self.is_about("change") or self.is_about("exchange")

    @property
    def is_urgent(self) -> bool:
        return spoken.is_urgent(self.said) or self.is_about("hurry")

    def wish(self, name: str) -> str:
        return matters.wish(name, self.words)

    @property
    def lacks_number(self) -> bool:
        """They have said that they have none, or gave a contact in its place."""
        has_contact = bool(self.given("email") or self.given("phone"))
        if self.number or not (has_contact or self.is_about("no_number")):
            return False
        return not lookup.orders_of_call(self.context.call_id, self.context.email).exists()

    def choice(self, order: Order) -> items.Choice:
        return items.choose(titles_of(order), self.said, self.answer)

    def unlisted_in(self, order: Order) -> str:
        """The product that they ask after, if it is none of the order's."""
        if self.choice(order).mentioned:
            return ""
        first, *_later = sentences(self.words) or [""]
        asked = last_question(self.words) if "?" in self.words else first
        return likeness.unlisted(titles_of(order), asked)

    def chosen(self, order: Order) -> items.Choice:
        """The items that a case is about. It asks, unless they are clear or none is listed."""
        titles, choice = titles_of(order), self.choice(order)
        if len(titles) <= 1:
            choice.titles = titles
        elif len(choice.mentioned) == 1 and not self.answer and self.is_about("fault"):
            choice.titles = choice.titles or choice.mentioned  # "I got the mug, and it is cracked"
        elif choice.rivals or not choice.titles:
            is_unknown = bool(self.answer) and not choice.rivals
            raise refusals.which_items(choice.rivals or titles, is_unknown=is_unknown)
        quantities = {str(line): line.quantity for line in order.lines.all()}
        choice.counts = {t: n for t, n in choice.counts.items() if n < quantities.get(t, 0)}
        return choice

    def numbered_order(self, *, or_closest: bool = False) -> Order:
        """The order with the number, unless that was carried over and they name another's item."""
        proofs = {name: self.given(name) for name in ("postcode", "phone_digits", "email", "total")}
        proofs["phone_digits"] = proofs["phone_digits"] or self.given("phone")
        order = lookup.find_order(self.context, self.number, proofs, or_closest=or_closest)
        digits = spoken.plain(self.said, self.context.language).replace(" ", "").upper()
        if numbers.core(self.number) in digits or order.core in digits:
            return order
        others = self.own_orders_with_item()
        if not others or order in others:
            return order
        if len(others) > 1 and not or_closest:
            raise refusals.which_order(others)
        return others[0]

    def own_orders_with_item(self) -> list[Order]:
        """A signed-in customer's orders that have an item which they name, newest first."""
        return self.with_item(self._own_orders)

    def own_orders_meant(self) -> list[Order]:
        """Those that their words point to: by an item, and by what they say has happened."""
        having = self.own_orders_with_item()
        for matter, fits in HAPPENINGS.items():
            if self.is_about(matter):
                return list(filter(fits, having or self._own_orders)) or having
        return having

    @cached_property
    def _own_orders(self) -> list[Order]:
        if not (self.context.email and self.said):
            return []
        own = lookup.orders_of_call("", self.context.email)
        return list(own.prefetch_related("lines")[:MOST_SEARCHED])

    def with_item(self, orders: list[Order]) -> list[Order]:
        titles = [title for order in orders for title in titles_of(order)]
        choice = items.choose(titles, self.said)
        named = set(choice.mentioned)
        return [order for order in orders if named & set(titles_of(order))]

    def order(self, statuses: Collection[str]) -> Order:
        """The one order that a case is about, preferring those with these statuses.

        Never the latest of several, nor found by an item among orders that proofs can add to:
        a look-up between the read-back and the yes could then swap the order.
        """
        if self.number:
            return fresh(self.numbered_order())
        if self.lacks_number:
            reason = _("I need the order number for that.")
            raise refusals.for_staff(reason, self.words)
        discussed = lookup.discussed(self.context)
        if orders := self.own_orders_meant():
            orders = [order for order in orders if order.status in statuses] or orders
            orders = [order for order in orders if order in discussed] or orders
        elif self.is_about("second_order"):
            raise refusals.number_needed()
        elif not (orders := discussed):
            theirs = lookup.orders_of_call(self.context.call_id, self.context.email)
            orders = list(theirs.filter(status__in=statuses)[: refusals.MOST_OFFERED] or theirs[:1])
            orders = [order for order in orders if not progress.is_long_over(order)] or orders
        if not orders:
            raise refusals.number_needed()
        if len(orders) > 1:
            raise refusals.which_order(orders)
        lookup.remember(self.context, orders)
        return fresh(orders[0])


def titles_of(order: Order) -> list[str]:
    return list(
        dict.fromkeys(str(line) for line in order.lines.all() if line.quantity and str(line))
    )
