"""One true sentence for each follow-up question about an order."""

from collections.abc import Sequence
from decimal import Decimal

from babel.numbers import format_currency, format_decimal
from django.conf import settings
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from orders import progress
from orders.models import Case, Order, Shipment, Status
from orders.models.order import ON_THE_WAY, UNSENT
from orders.speech import policies
from orders.speech.case_news import outcome
from orders.speech.dates import listed, locale, on_day
from orders.speech.descriptions import (
    MOST_TOLD,
    contents,
    counted,
    has_only_labels,
    headline,
    is_split,
    packed,
    parcels_of,
    refunded,
    some_of,
    state_of,
    still_to_come,
    unshipped,
)

Parcel = Shipment.State
ENDED = (Status.CANCELLED, Status.RETURNED, Status.REFUNDED, Status.UNKNOWN)
MAY_BRING_A_REFUND = ("return", "cancellation", "order_edit", "payment")


def of(
    order: Order, *, to_owner: bool, case: Case | None, titles: Sequence[str] = ()
) -> dict[str, str]:
    """`titles` are the items that the caller asked about, if they named any."""
    if to_owner:
        total, tracking = f"{_total(order, titles)} {_pending_edit(case)}", _tracking(order, titles)
    else:
        total = _("I can only tell amounts to customers who are signed in on our website.")
        tracking = _(
            "I can only tell the tracking number to customers who are signed in on our website."
        )
        tracking += f" {_link_on_offer(order)}"
    return {
        "carrier": _carrier(order, titles),
        "when": when(order, titles),
        "shipped": _shipped(order),
        "placed": _placed(order),
        "total": total.strip(),
        "items": f"{_items(order)} {_pending_edit(case)}".strip(),
        "tracking": tracking.strip(),
        "address": _("I can't read out the address, but you will find it in your confirmation."),
        "refund": _refund_and_its_delay(order, case, to_owner=to_owner),
        "case": outcome(case) if case else _no_case(order, titles, to_owner=to_owner),
        "reason": _reason(order),
        "receipt": _receipt(order),
    }


def without_number(order: Order) -> dict[str, str]:
    """For a caller who may hear only the status and dates."""
    needs_number = _("I need the order number to tell you that.")
    untold = (
        "carrier",
        "total",
        "items",
        "tracking",
        "address",
        "refund",
        "case",
        "reason",
        "receipt",
    )
    dates = {"when": when(order, in_detail=False), "shipped": _shipped(order)}
    return dict.fromkeys(untold, needs_number) | dates | {"placed": _placed(order)}


def when(order: Order, titles: Sequence[str] = (), *, in_detail: bool = True) -> str:
    """The detail is what each parcel holds, and where it can be collected."""
    if in_detail and order.status == Status.REFUNDED and order.refunds.exists():
        return refund(order, to_owner=False)
    if order.status in ENDED:
        return headline(order)
    parcels = parcels_of(order)
    by_items = in_detail and is_split(order)
    held = {parcel: _titles_in(parcel) if by_items else [] for parcel in parcels}
    asked_about = [parcel for parcel in parcels if set(titles) & set(held[parcel])]
    clauses = []
    for parcel in (asked_about or parcels)[:MOST_TOLD]:
        if held[parcel]:
            name = _("the parcel with %(items)s") % {"items": some_of(held[parcel], 2)}
        elif len(parcels) > 1:
            name = _("parcel %(place)d") % {"place": parcels.index(parcel) + 1}
        else:
            name = _("your parcel")
        clauses.append(_arrival(order, parcel, name, parcel.pickup_point if in_detail else ""))
    is_all_packed = set(titles) <= {title for each in held.values() for title in each}
    if order.status == Status.PARTLY_SHIPPED and not (titles and is_all_packed):
        if in_detail and unshipped(order):
            return f"{capfirst(listed(clauses))}. {still_to_come(order)}"
        clauses.append(_("part of the order has not been shipped yet"))
    return capfirst(listed(clauses or [_arrival(order, Shipment(), _("your parcel"))])) + "."


def refund(order: Order, *, to_owner: bool) -> str:
    refunds = list(order.refunds.all())
    if not refunds:
        lines = order.lines.filter(is_refunded=True)
        if order.status != Status.REFUNDED and (items := refunded(lines)):
            sentence = _("A refund was made for %(items)s, but I don't have its amount or date.")
            return sentence % {"items": counted(items)}
        if order.status == Status.REFUNDED:
            return _("The order has been refunded, but I don't have the date.")
        if order.status == Status.RETURNED:
            return _("The order is marked as returned, but I can't see a refund for it yet.")
        if order.status == Status.UNKNOWN:
            return _("I can't tell whether this order has been refunded.")
        return _("I can't see any refund for this order yet.")
    latest = max((each.at for each in refunds if each.at), default=None)
    amounts = [each.amount for each in refunds]
    values = {"on_day": latest and on_day(latest)}
    if not (to_owner and all(amounts)):
        return (_("A refund was made %(on_day)s.") if latest else _("A refund was made.")) % values
    values["amount"] = _money(sum(filter(None, amounts), Decimal()), order.currency)
    if not latest:
        return _("We have refunded %(amount)s.") % values
    if len(refunds) > 1:
        return _("We have refunded %(amount)s in all, most recently %(on_day)s.") % values
    return _("We refunded %(amount)s %(on_day)s.") % values


def _refund_and_its_delay(order: Order, case: Case | None, *, to_owner: bool) -> str:
    """With the request that it is waiting on, and the shop's rule while the money may be due."""
    sentences = [refund(order, to_owner=to_owner)]
    if not to_owner and order.refunds.exists():
        sentences.append(_("I can only tell the amount to customers who are signed in."))
    is_asked = case and case.state == Case.State.OPEN and case.kind in MAY_BRING_A_REFUND
    if case and is_asked and not order.refunds.exists():
        sentences.append(outcome(case))
    if order.status in (Status.RETURNED, Status.REFUNDED) or (case and case.kind == "return"):
        sentences.append(policies.refund_time(Case.Kind.RETURN))
    return " ".join(filter(None, sentences))


def _reason(order: Order) -> str:
    """Of an order that is on time, "we don't know why" would make up a hold-up."""
    is_on_time = order.status != Status.ON_HOLD and progress.due_dates(order)
    if is_on_time and not progress.needs_chasing(order):
        return f"{headline(order)} {when(order)}"
    return " ".join([headline(order), _("Our records don't say why.")])


def _receipt(order: Order) -> str:
    if order.status in UNSENT + ON_THE_WAY and not any(
        each.delivered_at for each in parcels_of(order)
    ):
        return _("I can't tell whether it will need a signature, or someone at home.")
    return _("I have no signature, and no note of where it was left.")


def _no_case(order: Order, titles: Sequence[str], *, to_owner: bool) -> str:
    """Its status may be the very answer, to "did you get my return?"."""
    if order.status in (Status.CANCELLED, Status.RETURNED, Status.REFUNDED):
        return headline(order)
    none = _("I can't see any earlier request about this order.")
    if titles:
        none = _("I can't see any earlier request about %(items)s.") % {"items": some_of(titles)}
    hidden = _("If you made one while signed in on our website, sign in to hear about it.")
    return none if to_owner else f"{none} {hidden}"


def _arrival(order: Order, parcel: Shipment, name: str, pickup_point: str = "") -> str:
    state, day = state_of(order, parcel), parcel.expected_on or order.expected_on
    today = timezone.localdate()
    if state == Parcel.DELIVERED:
        day = parcel.delivered_at
        clause = _("%(parcel)s arrived %(on_day)s") if day else _("%(parcel)s is marked as arrived")
    elif state == Parcel.FAILED:
        clause = _("the carrier was unable to deliver %(parcel)s")
    elif state == Parcel.OUT_FOR_DELIVERY:
        clause = _("%(parcel)s is out for delivery")
    elif state == Parcel.READY_FOR_PICKUP and pickup_point:
        clause = _("%(parcel)s is ready to collect at %(point)s")
    elif state == Parcel.READY_FOR_PICKUP:
        clause = _("%(parcel)s is ready to collect")
    elif state == Parcel.DELAYED and parcel.expected_on and parcel.expected_on >= today:
        clause = _("%(parcel)s is delayed, and was last expected %(on_day)s")
    elif state == Parcel.DELAYED:
        clause = _("%(parcel)s is delayed, and I have no new date")
    elif state == Parcel.LABEL_MADE and not day:
        clause = _("%(parcel)s has a label, but the carrier has not scanned it yet")
    elif not day and order.status in UNSENT:
        clause = _("%(parcel)s has not been shipped, and has no delivery date yet")
    elif not day:
        clause = _("I have no delivery date for %(parcel)s")
    elif day < today and order.status in UNSENT:
        clause = _("%(parcel)s was expected %(on_day)s, but has not been shipped yet")
    elif day < today:
        clause = _("%(parcel)s was expected %(on_day)s, so it seems to be late")
    else:
        clause = _("%(parcel)s is expected %(on_day)s")
    return clause % {"parcel": name, "point": pickup_point, "on_day": day and on_day(day)}


def _items(order: Order) -> str:
    if unshipped(order):
        sent = _("We have shipped %(items)s.") % {"items": counted(packed(order))}
        return f"{sent} {when(order) if len(parcels_of(order)) > 1 else still_to_come(order)}"
    if is_split(order) and any(map(_titles_in, parcels_of(order))):
        return " ".join([contents(list(order.lines.all())), when(order)])
    if not (told := contents(list(order.lines.all()))):
        return _("I have no list of its items.")
    return (
        " ".join([told, _("I can't see which are in which parcel.")]) if is_split(order) else told
    )


def _pending_edit(case: Case | None) -> str:
    is_pending = case and case.kind == Case.Kind.ORDER_EDIT and case.state == Case.State.OPEN
    if not (case and is_pending) or case.withdrawn_at:
        return ""
    return _("That is before the change that is waiting for our team.")


def _titles_in(parcel: Shipment) -> list[str]:
    return [each["title"] for each in parcel.contents if each["title"]]


def _carrier(order: Order, titles: Sequence[str]) -> str:
    if order.status == Status.READY_TO_COLLECT:
        return when(order)
    parcels = order.shipments.exclude(status=Parcel.CANCELLED).exclude(carrier="")
    if not (carriers := list(dict.fromkeys(parcel.carrier for parcel in parcels))):
        return _("I have no carrier's name for this order.")
    if len(carriers) > 1 and all(map(_titles_in, parcels)):
        asked_about = [each for each in parcels if set(titles) & set(_titles_in(each))]
        clause = _("the parcel with %(items)s went with %(carrier)s")
        clauses = [
            clause % {"items": some_of(_titles_in(each), 2), "carrier": each.carrier}
            for each in (asked_about or parcels)[:MOST_TOLD]
        ]
        return f"{capfirst(listed(clauses))}."
    sentence = (
        _("It will go with %(carrier)s.")
        if order.status in UNSENT or has_only_labels(order)
        else _("It was sent with %(carrier)s.")
    )
    return sentence % {"carrier": listed(carriers[:MOST_TOLD])}


def _shipped(order: Order) -> str:
    if order.status == Status.READY_TO_COLLECT:
        return when(order)
    if order.status in UNSENT:
        is_dated = order.expected_on is not None and order.expected_on >= timezone.localdate()
        return " ".join(
            [_("It has not been shipped yet."), when(order) if is_dated else ""]
        ).strip()
    if has_only_labels(order):
        return _("It has a label, but the carrier has not scanned it yet.")
    came_back = order.status in (Status.RETURNED, Status.REFUNDED)
    parcels = list(order.shipments.all()) if came_back else parcels_of(order)
    gone = [parcel for parcel in parcels if state_of(order, parcel) != Parcel.LABEL_MADE]
    dates = sorted(parcel.shipped_at for parcel in gone if parcel.shipped_at)
    if not dates:
        return _("I have no shipping date for it.")
    days = listed(list(dict.fromkeys(map(on_day, dates)))[:MOST_TOLD])
    if order.status == Status.PARTLY_SHIPPED or gone != parcels:
        return _("Part of it was shipped %(on_day)s, and the rest has not left.") % {"on_day": days}
    return _("It was shipped %(on_day)s.") % {"on_day": days}


def _placed(order: Order) -> str:
    if not order.placed_at:
        return _("I don't have the date of the order.")
    return _("It was placed %(on_day)s.") % {"on_day": on_day(order.placed_at)}


def _total(order: Order, titles: Sequence[str]) -> str:
    """It must not pass for the price of the items that were asked about."""
    named = [line for line in order.lines.all() if str(line) in titles]
    if not named or len(named) == order.lines.count() or order.total is None:
        return _whole_total(order)
    clause = _("%(item)s is priced at %(amount)s")
    clauses = [
        clause % {"item": line, "amount": _money(line.price, order.currency)}
        for line in named[:MOST_TOLD]
        if line.price is not None
    ]
    whole = _("the whole order came to %(amount)s") % {
        "amount": _money(order.total, order.currency)
    }
    return f"{capfirst(listed([*clauses, whole]))}."


def _whole_total(order: Order) -> str:
    if order.total is None:
        return _("I don't have the total of the order.")
    return _("The total is %(amount)s.") % {"amount": _money(order.total, order.currency)}


def _tracking(order: Order, titles: Sequence[str]) -> str:
    parcels = parcels_of(order)
    asked_about = [parcel for parcel in parcels if set(titles) & set(_titles_in(parcel))]
    tracked = [parcel for parcel in asked_about or parcels if parcel.tracking_number][:MOST_TOLD]
    numbers = [parcel.tracking_number for parcel in tracked]
    if len(numbers) > 1 and all(map(_titles_in, tracked)):
        clause = _("%(number)s for %(items)s")
        numbers = [
            clause % {"number": each.tracking_number, "items": some_of(_titles_in(each), 2)}
            for each in tracked
        ]
    if len(numbers) > 1:
        return _("The tracking numbers are %(numbers)s.") % {"numbers": listed(numbers)}
    if numbers:
        return _("The tracking number is %(number)s.") % {"number": numbers[0]}
    return _("I have no tracking number for it.")


def _link_on_offer(order: Order) -> str:
    is_tracked = any(parcel.tracking_number for parcel in parcels_of(order))
    if not (settings.EMAIL_SERVER and is_tracked and order.email):
        return ""
    return _("You can ask me to email the tracking link to the address on the order.")


def _money(amount: Decimal, currency: str) -> str:
    if currency:
        return format_currency(amount, currency, locale=locale())
    return format_decimal(amount, "#,##0.00#", locale=locale())
