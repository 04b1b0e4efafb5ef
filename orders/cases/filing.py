"""Filing cases, and joining what is said again to the case that has it already."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils import timezone, translation

from orders.cases import sending
from orders.cases.handling import announce
from orders.models import Case, CaseEvent, Order
from orders.numbers import spelled
from orders.store.database import locked
from tools.language import packs
from tools.masking import mask
from tools.masking.values import storable

Kind = Case.Kind
MOST_WORDS_CHARS = 20_000
HOLDING_ALARMS = (Kind.QUESTION, Kind.ITEM_PROBLEM, Kind.CALLBACK)  # where urgent words end up


def file_case(
    kind: str,
    *,
    order: Order | None = None,
    items: Iterable[str] = (),
    words: str = "",
    detail: str = "",
    name: str = "",
    contact: str = "",
    urgent: bool = False,
    identity_confirmed: bool = False,
    call_id: str = "",
    run_id: str = "",
) -> Case:
    """File a case once, however often it is repeated.

    `words` are masked. `detail`, `name` and `contact` are what staff act on, so they are kept:
    card details are taken out of a tool's arguments before it runs.
    """
    new = Case(
        kind=Kind(kind),
        order=order,
        items=list(dict.fromkeys(items)),
        words=_masked(words, order),
        detail=_kept(detail),
        name=_kept(name),
        contact=_kept(contact),
        urgent=urgent,
        identity_confirmed=identity_confirmed,
        call_id=call_id,
        run_id=run_id,
    )
    with locked("cases"):
        if run_id and (case := Case.objects.filter(Case.about(kind), run_id=run_id).first()):
            return case
        if case := _repeated_by(new):
            _amend(case, new)
            return case
        if alarm := _alarm_before(new):
            new.pk, new.created_at, new.owner = alarm.pk, alarm.created_at, alarm.owner
            new.due_at, new.revision = alarm.due_at, alarm.revision + 1
            new.contact, new.words = new.contact or alarm.contact, _joined(alarm.words, new.words)
            new.urgent = True
            if alarm.order:
                new.order, new.identity_confirmed = alarm.order, alarm.identity_confirmed
        elif new.kind == Kind.CALLBACK and _open_alarms(new):
            new.urgent = False  # the matter is at the top of the inbox already
        if sending.recipient(new):
            new.sending, new.send_at = Case.Sending.PENDING, timezone.now()
        new.save()
        announce(new)
    return new


def add_to_case(
    case: Case,
    call_id: str,
    *,
    words: str,
    items: Iterable[str] = (),
    contact: str = "",
    urgent: bool = False,
    withdraws: bool = False,
) -> None:
    """What a caller has said since."""
    with locked("cases"):
        case.refresh_from_db()
        words, contact = _masked(words, case.order), _kept(contact)
        if call_id == case.call_id:
            case.words = _joined(case.words, words)[-MOST_WORDS_CHARS:]
            case.contact = case.contact or contact
        else:
            _note_call(case, call_id, words, contact)
        case.items = list(dict.fromkeys([*case.items, *items]))
        case.urgent |= urgent
        case.withdrawn_at = timezone.now() if withdraws else case.withdrawn_at
        case.save(update_fields=["words", "items", "contact", "urgent", "withdrawn_at", "revision"])
        announce(case)


def tie_to_order(case: Case, order: Order, *, identity_confirmed: bool) -> Case:
    """Its caller has now proved an order. It may turn out to repeat an earlier call's case."""
    with locked("cases"):
        case.refresh_from_db()
        if case.order:
            return case
        case.order, case.identity_confirmed = order, identity_confirmed
        case.words = _masked(case.words, order)
        is_untouched = not (case.owner_id or case.events.exists())
        if is_untouched and (earlier := _alarm_of_another_call(case)):
            _amend(earlier, case)
            earlier.events.filter(call_id=case.call_id).update(former_case_id=case.pk)
            case.delete()
            return earlier
        case.revision += 1
        case.save(update_fields=["order", "identity_confirmed", "words", "revision"])
        announce(case)
    return case


def already_filed(
    order: Order, kind: str, detail: str, identity_confirmed: bool, items: Iterable[str] = ()
) -> Case | None:
    """The open case that asks the same, unless this caller is better identified than its own."""
    cases = order.cases.filter(Case.about(kind), state=Case.State.OPEN, withdrawn_at=None)
    if kind == Kind.ADDRESS_CHANGE:  # the latest replaces the others
        same = [case for case in cases[:1] if spelled(case.detail) == spelled(detail)]
    else:
        asked = set(items)
        same = [case for case in cases if _covers(set(case.items), asked)]
    return next((case for case in same if case.identity_confirmed >= identity_confirmed), None)


def earlier_case(
    order: Order,
    kind: str,
    detail: str,
    identity_confirmed: bool,
    items: Iterable[str],
    call_id: str,
) -> Case | None:
    """Another call's open case about the same problem, which this call would join.

    Both callers were signed in or neither was, as the two are not told the same cases.
    """
    if kind in (Kind.QUESTION, Kind.CALLBACK, *Case.UNTOLD):
        return None
    first = already_filed(order, kind, detail, identity_confirmed, items)
    if not first or first.call_id == call_id or first.identity_confirmed != identity_confirmed:
        return None
    return first if kind in Case.REQUESTS or first.detail == detail else None


def cases_of_call(call_id: str) -> QuerySet[Case]:
    """Those that it filed or joined."""
    joined = CaseEvent.objects.filter(call_id=call_id).values("case")
    cases = Case.objects.filter(Q(call_id=call_id) | Q(pk__in=joined))
    return cases if call_id else cases.none()


def _covers(filed: set[str], asked: set[str]) -> bool:
    """Naming no items says nothing of any one of them."""
    return asked <= filed if asked else not filed


def _repeated_by(new: Case) -> Case | None:
    if new.kind == Kind.OUTCOME_UNKNOWN:  # each run may have made its own change
        return None
    if new.order and new.kind in Case.REQUESTS:
        first = already_filed(new.order, new.kind, new.detail, new.identity_confirmed, new.items)
        # Urgent words must reach staff, and must not pass for those of a signed-in customer.
        if first and new.urgent and first.identity_confirmed != new.identity_confirmed:
            return None
        return first
    cases = Case.objects.filter(Case.about(new.kind), state=Case.State.OPEN)
    if new.kind == Kind.CALLBACK and new.call_id:
        return cases.filter(call_id=new.call_id).first()
    if new.kind == Kind.QUESTION and new.urgent and new.call_id:
        of_the_call = Case.objects.filter(call_id=new.call_id, state=Case.State.OPEN)
        on_an_item = of_the_call.filter(order=new.order, kind=Kind.ITEM_PROBLEM).first()
        own = _open_alarms(new).filter(call_id=new.call_id).first()
        if earlier := on_an_item or own or _alarm_of_another_call(new):
            return earlier
    cases = cases.filter(order=new.order, identity_confirmed__gte=new.identity_confirmed)
    if not new.order:
        cases = cases.filter(call_id=new.call_id)
    same = next((case for case in cases if _says_the_same(case, new)), None)
    if same or not new.order or _alarm_before(new):
        return same
    about = (new.kind, new.detail, new.identity_confirmed, new.items, new.call_id)
    return earlier_case(new.order, *about)


def _alarm_before(new: Case) -> Case | None:
    """Urgent words are filed at once, as a question. A full account or a callback replaces it."""
    if not (new.kind == Kind.CALLBACK or (new.urgent and new.order)):
        return None
    return _open_alarms(new).filter(call_id=new.call_id, kind=Kind.QUESTION).first()


def _open_alarms(new: Case) -> QuerySet[Case]:
    """The urgent cases that its call has filed or joined, but for those on another order."""
    cases = cases_of_call(new.call_id).filter(kind__in=HOLDING_ALARMS)
    cases = cases.filter(state=Case.State.OPEN, urgent=True)
    if new.kind == Kind.CALLBACK and not new.order:
        return cases
    return cases.filter(Q(order=None) | Q(order=new.order))


def _alarm_of_another_call(new: Case) -> Case | None:
    """Both callers were signed in or neither was, as the two are not told the same cases."""
    if not (new.order and new.urgent and new.kind == Kind.QUESTION):
        return None
    cases = new.order.cases.filter(state=Case.State.OPEN, urgent=True, kind__in=HOLDING_ALARMS)
    alike = cases.filter(identity_confirmed=new.identity_confirmed)
    return alike.exclude(call_id=new.call_id).last()


def _says_the_same(case: Case, new: Case) -> bool:
    """Another call's words may be about another matter, and another contact another person."""
    if new.order and new.call_id and (case.call_id, case.detail) == (new.call_id, new.detail):
        return set(case.items) == set(new.items) and new.contact in ("", case.contact)
    adds_its_contact = case.call_id == new.call_id and not case.contact
    fields = ("words", "detail") if adds_its_contact else ("words", "detail", "contact")
    return set(case.items) == set(new.items) and all(
        _bare(getattr(case, field)) == _bare(getattr(new, field)) for field in fields
    )


def _amend(case: Case, repeat: Case) -> None:
    """Anyone can make a case urgent, and say why. Only its own caller can correct it."""
    is_theirs = case.call_id == repeat.call_id
    case.urgent |= repeat.urgent
    if is_theirs:
        case.name, case.contact = repeat.name or case.name, repeat.contact or case.contact
        if repeat.order and not case.order:
            case.order, case.identity_confirmed = repeat.order, repeat.identity_confirmed
    else:
        _note_call(case, repeat.call_id, repeat.words, repeat.contact, repeat.identity_confirmed)
    if is_theirs or repeat.urgent:
        case.words = _joined(case.words, repeat.words)
    about = ["name", "contact", "order", "identity_confirmed"]
    case.save(update_fields=[*about, "urgent", "words", "revision"])
    announce(case)


def _note_call(
    case: Case, call_id: str, words: str, contact: str, identity_confirmed: bool = False
) -> None:
    """A later call has one entry in the history, with all that it added."""
    event, _is_new = case.events.get_or_create(
        kind=CaseEvent.Kind.CALL,
        call_id=call_id,
        defaults={"identity_confirmed": identity_confirmed},
    )
    event.text = _joined(event.text, words)[-MOST_WORDS_CHARS:]
    event.contact = contact or event.contact
    event.save()
    case.revision += 1


def _joined(earlier: str, later: str) -> str:
    if _bare(later) in _bare(earlier):
        return earlier
    if _bare(earlier) in _bare(later):
        return later
    return f"{earlier}{'.' * earlier[-1].isalnum()} {later}"


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _masked(words: str, order: Order | None) -> str:
    language = packs.supported(translation.get_language() or "")
    # A postcode of digits alone cannot be told from its shape.
    secrets = [order.postcode] if order and order.postcode else []
    return mask(storable(words), language, secrets).strip()


def _kept(text: str) -> str:
    return storable(text).strip()
