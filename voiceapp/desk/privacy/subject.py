"""Whom a search is about, and how a match with them is explained."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from orders import numbers
from orders.models import Order
from voiceapp.desk import phones
from voiceapp.desk.privacy import index, keys, names, selection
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
        listed = {order for person in people.fitting for order in person.orders}
        self.in_other_names = {order for order in listed if people.is_another(order.name)}
        self.orders = listed - self.in_other_names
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

    def doubt_about(self, name: str) -> str:
        """For an order or a customer's record."""
        if not self.doubt and self.people.is_another(name):
            return _("Under another name: %(name)s") % {"name": name}
        return self.doubt

    def may_be_in(self, model: type[Model]) -> QuerySet[Any]:
        """The ids of the calls, or the cases, that are worth reading for a mention."""
        wanted = self.mentions.wanted
        return index.to_read(model, [each for one in wanted for each in keys.for_mention(one)])

    def has_phone(self, number: str) -> bool:
        return phones.among(number, self.phones)

    def mentions_in_contact(self, contact: str) -> set[Mention]:
        """A whole phone number must be theirs, not just end like it."""
        if phones.plain(contact):
            return {(Clue.PHONE, contact)} if self.has_phone(contact) else set()
        return self.mentions.in_text(contact)

    def phones_of_others(self) -> set[str]:
        """Those on the orders of similar customers, in other names, and on gifts."""
        theirs = [order for person in self.people.alike for order in person.orders]
        return {order.phone for order in (*self._gifts, *self.in_other_names, *theirs)}

    def clues_in(self, mentions: set[Mention]) -> set[Clue]:
        """The name on a gift finds a call, but does not make it the buyer's."""
        return {clue for clue, _value in mentions - {(Clue.NAME, o.name) for o in self._gifts}}

    def reason_for(self, person: Person) -> str:
        if person.email == self.query:
            return _("Has this email address")
        if names.is_part(self.query, person.name):
            return _("Has this name")
        if self._fits_by_email(person.email):
            return _("Placed an order that fits")
        return _("Seems to be the same customer, by name and phone or address")

    def reason_for_order(self, order: Order) -> str:
        if order.email == self.query:
            return _("Has this email address")
        if numbers.fits(self.query, order.number):
            return _("Has this order number")
        if phones.same(self.query, order.phone):
            return _("Has this phone number")
        if names.is_part(self.query, order.name):
            return _("Has this name")
        if self._fits_by_email(order.email):
            return _("Same email address")
        return _("Seems to be the same customer, by name and phone or address")

    def _fits_by_email(self, email: str) -> bool:
        """Whether it is the address on an order or a record that has what was searched for."""
        named = [each for each in self.people.fitting if names.is_part(self.query, each.name)]
        on_records = {each.email for each in named if each.customer and each.customer.name}
        return bool(email) and email in on_records | {order.email for order in self.people.hits}

    def _known(self) -> Iterator[Mention]:
        for person in self.people.fitting:
            yield Clue.EMAIL, person.email
            if not self.people.is_another(person.name):
                yield Clue.NAME, person.name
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
