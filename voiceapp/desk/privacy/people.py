"""Which customers a search fits.

A customer is an email address. An order with none, or with a placeholder, belongs with the orders
that have its name and also its phone or address.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, combinations

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from orders import numbers
from orders.emails import mailbox
from orders.models import Customer, Order
from voiceapp.desk import phones
from voiceapp.desk.privacy import index, keys, names

MOST_PEOPLE = 20


@dataclass(eq=False)
class Person:
    customer: Customer | None = None
    orders: list[Order] = field(default_factory=list)

    @property
    def email(self) -> str:
        return self.customer.email if self.customer else ""

    @property
    def name(self) -> str:
        return (self.customer and self.customer.name) or next((o.name for o in self.orders), "")

    @property
    def query(self) -> str:
        """A search for this person alone."""
        return self.email or self.orders[0].number

    def is_named_on(self, order: Order) -> bool:
        """Not on a gift, whose name and phone are the recipient's."""
        theirs, written = names.key(self.name), names.key(order.name)
        return not (theirs and written) or bool(theirs & written)


@dataclass(frozen=True)
class People:
    fitting: list[Person]
    alike: list[Person]  # other customers, with just the orders that share a name or a phone
    is_certain: bool  # the search means one person, though they may have no orders
    hits: set[Order]  # those that have what was searched for
    meant: set[str]  # the names of whom the search means. None, if it means an email address

    def is_another(self, name: str) -> bool:
        """Whether it is plainly not the name of whom the search means."""
        return bool(self.meant) and all(names.differ(name, each) for each in self.meant)


def find(query: str) -> People:
    if "@" in query and not mailbox(query):
        raise ValidationError(
            _("This address stands for no email address. Give a name, phone or order number.")
        )
    customers, hits = _direct_hits(query)
    _refuse_too_many(len({c.email for c in customers} | {o.email for o in hits} - {""}))
    known = _with_same_email(hits, customers)
    near = _sharing_a_name_or_phone(known)
    everyone = _grouped(_with_same_email(known | near, []), customers)
    fitting = [p for p in everyone if p.customer in customers or hits.intersection(p.orders)]
    _refuse_too_many(len(fitting))
    alike = [
        Person(person.customer, [order for order in person.orders if order in near])
        for person in everyone
        if person not in fitting
    ]
    is_certain = len(fitting) < 2 and all(_is_meant(query, each, hits) for each in fitting)
    meant = _names_meant(fitting[0], hits) if is_certain and fitting and "@" not in query else set()
    is_certain &= not any(names.differ(*pair) for pair in combinations(meant, 2))
    return People(fitting, alike, is_certain, hits, meant)


def _names_meant(person: Person, hits: set[Order]) -> set[str]:
    """Several people may share an email address. A gift may bear its buyer's phone."""
    named = [order for order in hits if order.name]
    return {order.name for order in [*filter(person.is_named_on, named)] or named} or {person.name}


def _direct_hits(query: str) -> tuple[list[Customer], set[Order]]:
    if "@" in query:
        return list(Customer.objects.filter(email=query)), set(
            Order.objects.filter(customer__email=query)
        )
    numbered = [
        order
        for order in Order.objects.filter(core=numbers.core(query))
        if numbers.fits(query, order.number)
    ]
    exact = [order for order in numbered if order.key == numbers.key(query)]

    likely = Customer.objects.filter(pk__in=index.to_read(Customer, keys.for_name(query)))
    named = likely.values_list("email", "name").iterator()
    emails = [mailbox(email) for email, name in named if names.is_part(query, name)]
    orders = _orders_with([query], partial(names.is_part, query), [query])
    return list(Customer.objects.filter(email__in=emails)), {*(exact or numbered), *orders}


def _is_meant(query: str, person: Person, hits: set[Order]) -> bool:
    """Not by a part of their name, nor by the name or phone of someone they sent a gift to."""
    return (
        query == person.email
        or names.same(query, person.name)
        or any(
            numbers.fits(query, order.number)
            or (
                person.is_named_on(order)
                and (names.same(query, order.name) or phones.same(query, order.phone))
            )
            for order in hits.intersection(person.orders)
        )
    )


def _with_same_email(orders: set[Order], customers: list[Customer]) -> set[Order]:
    emails = {each.email for each in orders} | {each.email for each in customers}
    return orders | set(Order.objects.filter(customer__email__in=emails))


def _sharing_a_name_or_phone(orders: set[Order]) -> set[Order]:
    if not orders:
        return set()
    known = {names.key(order.name): order.name for order in orders if names.key(order.name)}
    phone_numbers = {order.phone for order in orders}
    return _orders_with(known.values(), lambda name: names.key(name) in known, phone_numbers)


def _orders_with(
    sought: Iterable[str], name_fits: Callable[[str], bool], phone_numbers: Iterable[str]
) -> set[Order]:
    """A name can fit only if one of those `sought` is part of it."""
    name_fits = cache(name_fits)
    theirs = list(filter(phones.ending, phone_numbers))
    wanted = list(chain(*map(keys.for_name, sought), *map(keys.for_phone, theirs)))
    likely = Order.objects.filter(pk__in=index.to_read(Order, wanted))
    ids = [
        pk
        for pk, name, phone in likely.values_list("pk", "name", "phone").iterator()
        if name_fits(name) or phones.among(phone, theirs)
    ]
    return set(Order.objects.in_bulk(ids).values())


def _grouped(orders: set[Order], customers: list[Customer]) -> list[Person]:
    emails = {each.email for each in orders} | {each.email for each in customers}
    by_email = {c.email: Person(c) for c in Customer.objects.filter(email__in=emails)}
    people = list(by_email.values())
    by_name: dict[frozenset[str], list[tuple[Order, Person]]] = defaultdict(list)
    # Those with no street come last, so that one of them cannot join two streets together.
    for order in sorted(orders, key=lambda order: (not order.email, not order.address, order.pk)):
        namesakes = by_name[names.key(order.name)]
        if not (person := by_email.get(order.email)):
            owners = {owner for other, owner in namesakes if _same_home(order, other)}
            if len(owners) == 1:
                person = owners.pop()
            else:
                people.append(person := Person())
        person.orders.append(order)
        namesakes.append((order, person))
    return people


def _same_home(one: Order, other: Order) -> bool:
    """Of two orders in one name. Without a name, only the phone counts: neighbours share more."""
    places = ((one.postcode, other.postcode), (one.address, other.address))
    agreed = [numbers.spelled(a) == numbers.spelled(b) for a, b in places if a and b]
    return phones.same(one.phone, other.phone) or bool(one.name and agreed and all(agreed))


def _refuse_too_many(count: int) -> None:
    if count > MOST_PEOPLE:
        raise ValidationError(
            _("This fits too many customers. Give an email address or an order number.")
        )
