"""Filing and handling cases. Tools, the admin and the desk all come through here."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone, translation

from orders.cases import sending
from orders.models import Case, Order
from orders.numbers import spelled
from orders.signals import case_changed
from orders.store.database import locked
from tools.language import packs
from tools.masking import mask
from tools.masking.values import storable

Kind = Case.Kind
MOST_WORDS_CHARS = 20_000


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
        if run_id and (case := Case.objects.filter(run_id=run_id, kind=kind).first()):
            return case
        if case := _repeated_by(new):
            _amend(case, new)
            return case
        if alarm := _alarm_before(new):
            new.pk, new.created_at, new.owner = alarm.pk, alarm.created_at, alarm.owner
            new.contact, new.words = new.contact or alarm.contact, _joined(alarm.words, new.words)
        if sending.recipient(new):
            new.sending, new.send_at = Case.Sending.PENDING, timezone.now()
        new.save()
        _announce(new)
    return new


def add_to_case(
    case: Case, *, words: str, items: Iterable[str] = (), contact: str = "", urgent: bool = False
) -> None:
    """What its own caller has said since it was filed."""
    with locked("cases"):
        case.refresh_from_db()
        case.words = _joined(case.words, _masked(words, case.order))[-MOST_WORDS_CHARS:]
        case.items = list(dict.fromkeys([*case.items, *items]))
        case.contact = case.contact or _kept(contact)
        case.urgent |= urgent
        case.save(update_fields=["words", "items", "contact", "urgent"])
        _announce(case)


def already_filed(
    order: Order, kind: str, detail: str, identity_confirmed: bool, items: Iterable[str] = ()
) -> Case | None:
    """The open case that asks the same, unless this caller is better identified than its own."""
    cases = order.cases.filter(kind=kind, state=Case.State.OPEN)
    if kind == Kind.ADDRESS_CHANGE:  # the latest replaces the others
        same = [case for case in cases[:1] if spelled(case.detail) == spelled(detail)]
    else:
        asked = set(items)
        same = [case for case in cases if _covers(set(case.items), asked)]
    return next((case for case in same if case.identity_confirmed >= identity_confirmed), None)


def change_case(case: Case, *, state: str, owner: Any) -> None:
    """Set a case's state and its owner: a user, or None."""
    if state != case.state:
        case.closed_at = None if state == Case.State.OPEN else timezone.now()
    case.state, case.owner = Case.State(state), owner
    case.save(update_fields=["state", "owner", "closed_at"])
    _announce(case)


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
    cases = Case.objects.filter(kind=new.kind, state=Case.State.OPEN)
    if new.kind == Kind.CALLBACK and new.call_id:
        return cases.filter(call_id=new.call_id).first()
    if new.kind == Kind.QUESTION and new.urgent and new.call_id:
        of_the_call = Case.objects.filter(call_id=new.call_id, state=Case.State.OPEN)
        on_an_item = of_the_call.filter(order=new.order, kind=Kind.ITEM_PROBLEM).first()
        if earlier := on_an_item or _alarm_before(new):
            return earlier
    cases = cases.filter(order=new.order, identity_confirmed__gte=new.identity_confirmed)
    if not new.order:
        cases = cases.filter(call_id=new.call_id)
    return next((case for case in cases if _says_the_same(case, new)), None)


def _alarm_before(new: Case) -> Case | None:
    """Urgent words are filed at once, as a question. The call's full account takes its place."""
    if not (new.urgent and new.call_id and (new.order or new.kind == Kind.QUESTION)):
        return None
    alarms = Case.objects.filter(call_id=new.call_id, kind=Kind.QUESTION, urgent=True)
    return alarms.filter(Q(order=None) | Q(order=new.order), state=Case.State.OPEN).first()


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
        case.order = case.order or repeat.order
    if is_theirs or repeat.urgent:
        case.words = _joined(case.words, repeat.words)
    case.save(update_fields=["urgent", "name", "contact", "order", "words"])
    _announce(case)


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


def _announce(case: Case) -> None:
    transaction.on_commit(partial(case_changed.send_robust, Case, case=case))
