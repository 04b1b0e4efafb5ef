"""Whom a search is about, and how a match with them is explained."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import Model
from django.utils.translation import gettext as _

from orders import numbers
from orders.models import Order
from voiceapp.desk import phones
from voiceapp.desk.privacy import names, selection
from voiceapp.desk.privacy.mentions import Clue, Mention, Mentions
from voiceapp.desk.privacy.people import People, Person


@dataclass(frozen=True)
class Match:
    item: Model
    reasons: list[str]
    doubt: str = ""  # why it starts unticked
    needs: Model | None = None  # what cannot be erased while this is kept
    quote: str = ""

    @property
    def kind(self) -> str:
        return selection.kind_of(self.item)

    @property
    def token(self) -> str:
        return selection.token_of(self.item)

    @property
    def needed_token(self) -> str:
        return selection.token_of(self.needs) if self.needs else ""


class Subject:
    """What the search gave, and all that the orders of those whom it fits add to that."""

    def __init__(self, query: str, people: People) -> None:
        self.query, self.people = query, people
        self.orders = {order for person in people.fitting for order in person.orders}
        self._gifts = [o for p in people.fitting for o in p.orders if not p.is_named_on(o)]
        known = {(clue, value) for clue, value in self._known() if names.key(value)}
        self.emails = {value for clue, value in known if clue is Clue.EMAIL}
        self.phones = {value for clue, value in known if clue is Clue.PHONE}
        self.mentions = Mentions(known)

    @property
    def doubt(self) -> str:
        if self.people.is_certain:
            return ""
        if len(self.people.fitting) > 1:
            return _("Several customers fit")
        return _("The search may mean someone else")

    def has_phone(self, number: str) -> bool:
        return phones.among(number, self.phones)

    def mentions_in_contact(self, contact: str) -> set[Mention]:
        """A whole phone number must be theirs, not just end like it."""
        if phones.plain(contact):
            return {(Clue.PHONE, contact)} if self.has_phone(contact) else set()
        return self.mentions.in_text(contact)

    def phones_of_others(self) -> set[str]:
        """Those on the orders of similar customers, and on gifts."""
        theirs = [order for person in self.people.alike for order in person.orders]
        return {order.phone for order in self._gifts + theirs}

    def clues_in(self, mentions: set[Mention]) -> set[Clue]:
        """The name on a gift finds a call, but does not make it the buyer's."""
        return {clue for clue, _value in mentions - {(Clue.NAME, o.name) for o in self._gifts}}

    def reason_for(self, person: Person) -> str:
        if person.email == self.query:
            return _("Has this email address")
        if names.key(self.query) <= names.key(person.name):
            return _("Has this name")
        return _("Placed an order that fits")

    def reason_for_order(self, order: Order) -> str:
        if order.email == self.query:
            return _("Has this email address")
        if numbers.fits(self.query, order.number):
            return _("Has this order number")
        if phones.same(self.query, order.phone):
            return _("Has this phone number")
        if names.key(self.query) <= names.key(order.name):
            return _("Has this name")
        return _("Same email address") if order.email else _("Same name, and same phone or address")

    def _known(self) -> Iterator[Mention]:
        for person in self.people.fitting:
            yield from ((Clue.EMAIL, person.email), (Clue.NAME, person.name))
        for order in self.orders:
            yield from ((Clue.ORDER, order.number), (Clue.NAME, order.name))
            if phones.ending(order.phone):
                yield Clue.PHONE, order.phone
        if "@" in self.query:
            yield Clue.EMAIL, self.query
        elif any(numbers.fits(self.query, order.number) for order in self.orders):
            return
        elif phones.ending(self.query):
            yield Clue.PHONE, self.query
        elif any(map(str.isdecimal, self.query)):
            yield Clue.ORDER, self.query
        else:
            yield Clue.NAME, self.query


def mentioned(mentions: Iterable[Mention]) -> list[str]:
    """Each once, though a name or a phone may be known in several spellings."""
    values = {names.key(value): value for value in sorted(value for _clue, value in mentions)}
    return [_("Mentions %(what)s") % {"what": ", ".join(values.values())}] if values else []
