"""What a search lists, and which of it starts ticked: only what is surely that customer's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from orders import numbers
from orders.models import Case, CaseEvent, EarlyUpdate, Upload
from tools.models import Lesson
from voiceapp.desk.privacy import people
from voiceapp.desk.privacy.calls import CallSearch
from voiceapp.desk.privacy.selection import MOST_OF_A_KIND
from voiceapp.desk.privacy.subject import Match, Subject, mentioned


@dataclass(frozen=True)
class Matches:
    people: people.People
    by_kind: dict[str, list[Match]]
    is_cut_short: bool

    @property
    def is_empty(self) -> bool:
        """Waiting files are listed whatever the search."""
        return not self.by_kind.keys() - {"upload"}


def find(query: str) -> Matches:
    """Raises `ValidationError` if the search fits too many customers."""
    subject = Subject(query, people.find(query))
    orders, search = list(_orders(subject)), CallSearch(subject)
    calls = search.calls()
    by_kind = defaultdict(list)
    for match in (
        *_customers(subject),
        *orders,
        *_cases(subject, orders, calls),
        *_early_updates(subject),
        *calls,
        *search.runs_outside_calls(),
        *_lessons(subject),
        *_uploads(),
    ):
        by_kind[match.kind].append(match)
    return Matches(
        subject.people,
        {kind: matches[:MOST_OF_A_KIND] for kind, matches in by_kind.items()},
        search.is_cut_short or any(len(each) > MOST_OF_A_KIND for each in by_kind.values()),
    )


def _customers(subject: Subject) -> Iterator[Match]:
    for person in subject.people.fitting:
        if person.customer:
            doubt = subject.doubt_about(person.customer.name)
            yield Match(person.customer, [subject.reason_for(person)], doubt)


def _orders(subject: Subject) -> Iterator[Match]:
    for person in subject.people.fitting:
        for order in person.orders:
            reason, doubt = subject.reason_for_order(order), subject.doubt_about(order.name)
            yield Match(order, [reason], doubt, needs=person.customer if order.email else None)
    for person in subject.people.alike:
        for order in person.orders:
            reason = _("Same phone number") if subject.has_phone(order.phone) else _("Same name")
            yield Match(order, [reason], _("Seems to be another customer’s"))


def _cases(subject: Subject, orders: list[Match], calls: list[Match]) -> Iterator[Match]:
    """A case goes by its order, or else by its call, or else by what it says."""
    of_order, of_call = _by_pk(orders), {str(match.item.pk): match for match in calls}
    added: dict[int, list[str]] = {}  # by staff and by later calls
    later_calls: dict[int, Match] = {}
    to_read = subject.may_be_in(Case).union(
        Case.objects.filter(order__in=of_order).order_by().values("pk"),
        Case.objects.filter(call_id__in=of_call).order_by().values("pk"),
        CaseEvent.objects.filter(call_id__in=of_call).order_by().values("case"),
    )
    events = CaseEvent.objects.filter(case__in=to_read).exclude(text="", call_id="")
    for id, call_id, *texts in events.values_list("case", "call_id", "text", "contact").iterator():
        added.setdefault(id, []).extend(texts)
        if call_id in of_call:
            later_calls[id] = of_call[call_id]
    for case in Case.objects.filter(pk__in=to_read).select_related("order").iterator():
        call = of_call.get(case.call_id) or later_calls.get(case.pk)
        if order := of_order.get(case.order_id):
            reason = _("About order %(number)s") % {"number": order.item}
            yield Match(case, [reason], order.doubt, needs=order.item)
        elif call:
            doubt = _("Seems to be another customer’s") if case.order else call.doubt
            needs = call.item if case.kind in Case.NEEDING_THEIR_CALL else None
            yield Match(case, call.reasons, doubt, needs=needs)
        elif match := _by_mentions(subject, case, added.get(case.pk, [])):
            yield match


def _by_mentions(subject: Subject, case: Case, added: list[str]) -> Match | None:
    """Anyone can leave a name or a number, so it takes two such clues."""
    given = subject.mentions_in_contact(case.contact)
    texts = filter(None, [case.name, case.words, case.detail, case.outcome, *added])
    said = map(subject.mentions.in_text, texts)
    if not (mentions := given.union(*said)):
        return None
    if case.order:
        doubt = _("Seems to be another customer’s")
    # Of a caller with no orders, the contact is all that is known.
    elif len(subject.clues_in(mentions)) > 1 or (given and not subject.people.fitting):
        doubt = subject.doubt
    else:
        doubt = _("Only a mention, which anyone could make")
    return Match(case, mentioned(mentions), doubt)


def _early_updates(subject: Subject) -> Iterator[Match]:
    """They have a number and no order, so no customer."""
    doubt = _("Seems to be another customer’s") if subject.people.fitting else ""
    for update in EarlyUpdate.objects.filter(key=numbers.key(subject.query)):
        yield Match(update, [_("Has this order number")], doubt)


def _lessons(subject: Subject) -> Iterator[Match]:
    """Staff may have left a caller's details in what they taught."""
    for lesson in Lesson.objects.all():
        if mentions := subject.mentions.in_json([lesson.questions, lesson.answer]):
            yield Match(lesson, mentioned(mentions), _("Only a mention, which anyone could make"))


def _uploads() -> Iterator[Match]:
    reason = _("Not searched: it may hold their orders, until it is imported or a day old")
    for upload in Upload.objects.exclude(file=""):
        yield Match(upload, [reason], _("Holds other customers’ orders"))


def _by_pk(matches: list[Match]) -> dict[Any, Match]:
    return {match.item.pk: match for match in matches}
