"""An order, told for the ear. It says only what the record holds, and never invents a date."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders.importing.statuses import tells_only_of_payment
from orders.models import Line, Order, Shipment, Status
from orders.models.order import ON_THE_WAY, UNSENT
from orders.speech.dates import clock, day, listed, local_day, on_day
from orders.store.exporting import amount
from tools.registry import Json

MOST_TOLD = 3  # items, parcels or orders in one answer
LONGEST_TITLE = 80
LONGEST_PREPARATION = timedelta(days=30)
Parcel = Shipment.State


def describe(order: Order, *, to_owner: bool, news: str = "", opening: str = "") -> Json:
    """A proof unlocks status, dates, carrier and items. The rest is for a signed-in owner.

    An `opening` takes the place of the status and the items. `news` is of an earlier case, and
    comes last: after staff's words on a replacement, "it arrived" would seem to be about that.
    """
    lines, parcels = list(order.lines.all()), parcels_of(order)
    story = [] if opening else [*_progress(order, parcels), contents(lines)]
    sentences = [opening or headline(order), *story, staleness([order])]
    tracked = [p.tracking_number for p in parcels if p.tracking_number]
    if to_owner and len(tracked) == 1 and order.status in ON_THE_WAY:
        sentences.append(_("The tracking number is %(number)s.") % {"number": tracked[0]})
    if order.status == Status.UNKNOWN:
        sentences.append(_("You can ask for a person, who can find out more."))
    answer = brief(order) | {
        "summary": " ".join(filter(None, [*sentences, news])),
        "expected_on": _iso(order.expected_on) if order.status in UNSENT + ON_THE_WAY else None,
        "as_of": _iso(order.stale_since),
        "items": [
            {"title": short_title(str(line)), "quantity": line.quantity}
            for line in lines
            if line.quantity
        ],
        "shipments": [_parcel(order, parcel, to_owner) for parcel in parcels],
    }
    if to_owner:
        answer |= {"total": amount(order.total), "currency": order.currency}
    return _stated(answer)


def brief(order: Order) -> Json:
    placed_on = _iso(order.placed_at)
    return _stated({"order_number": order.number, "status": order.status, "placed_on": placed_on})


def headline(order: Order) -> str:
    if _is_only_known_as_paid(order):
        sentence = _("Order %(number)s has been paid for, but I can't tell if it was shipped.")
        return sentence % {"number": order.number}
    if has_only_labels(order):
        sentence = _("Order %(number)s has a shipping label, but no scan from the carrier yet.")
        return sentence % {"number": order.number}
    sentences: dict[str, str] = {
        Status.PENDING: _("Order %(number)s is pending payment or confirmation."),
        Status.PROCESSING: _("Order %(number)s is being prepared."),
        Status.ON_HOLD: _("Order %(number)s is on hold."),
        Status.READY_TO_COLLECT: _("Order %(number)s is ready to collect."),
        Status.PARTLY_SHIPPED: _("Order %(number)s has been partly shipped."),
        Status.SHIPPED: _("Order %(number)s has been shipped."),
        Status.OUT_FOR_DELIVERY: _("Order %(number)s is out for delivery."),
        Status.DELIVERED: _("Order %(number)s has been delivered."),
        Status.CANCELLED: _("Order %(number)s has been cancelled."),
        Status.RETURNED: _("Order %(number)s has been returned."),
        Status.REFUNDED: _("Order %(number)s has been refunded."),
        Status.UNKNOWN: _("I found order %(number)s, but I can't tell its status."),
    }
    status = Status.READY_TO_COLLECT if is_ready_to_collect(order) else order.status
    return sentences[status] % {"number": order.number}


def _is_only_known_as_paid(order: Order) -> bool:
    """For a while that means that it is being prepared. Later, the source just does not say."""
    is_old = order.placed_at is not None and timezone.now() - order.placed_at > LONGEST_PREPARATION
    return order.status == Status.PROCESSING and is_old and tells_only_of_payment(order.status_word)


def staleness(orders: Sequence[Order]) -> str:
    dates = [since for order in orders if (since := order.stale_since)]
    if not dates:
        return ""
    oldest = timezone.localtime(min(dates))
    if oldest.date() == timezone.localdate():
        return _("That is as of %(time)s today.") % {"time": clock(oldest.time())}
    return _("That is as of %(day)s.") % {"day": day(oldest)}


def parcels_of(order: Order) -> list[Shipment]:
    """Those that the shop counts as sent."""
    if order.status not in (*ON_THE_WAY, Status.DELIVERED):
        return []
    return [p for p in order.shipments.all() if p.status not in (Parcel.PENDING, Parcel.CANCELLED)]


def has_only_labels(order: Order) -> bool:
    """Shops call an order shipped once its label is made, which may be days before it leaves."""
    if order.status not in (Status.SHIPPED, Status.PARTLY_SHIPPED):
        return False
    return {state_of(order, parcel) for parcel in parcels_of(order)} == {Parcel.LABEL_MADE}


def is_ready_to_collect(order: Order) -> bool:
    """All of it, at the shop or a pick-up point. Some shops' systems call the first shipped too."""
    if order.status != Status.SHIPPED:
        return order.status == Status.READY_TO_COLLECT
    return {parcel.status for parcel in parcels_of(order)} == {Parcel.READY_FOR_PICKUP}


def is_split(order: Order) -> bool:
    return order.status == Status.PARTLY_SHIPPED or len(parcels_of(order)) > 1


def _progress(order: Order, parcels: list[Shipment]) -> list[str]:
    if is_ready_to_collect(order) and len(parcels) < 2:
        return [_where_to_collect(parcel) for parcel in parcels]
    if order.status in UNSENT:
        waiting = order.shipments.filter(status__in=(Parcel.PENDING, Parcel.LABEL_MADE))
        booked = waiting.exclude(carrier="").first()
        return [
            _("It will go with %(carrier)s.") % {"carrier": booked.carrier} if booked else "",
            _expectation(order.expected_on)
            if order.expected_on
            else _("I have no shipping date for it yet."),
        ]
    if len(parcels) > 1:
        sentences = [_("There are %(count)d parcels.") % {"count": len(parcels)}]
        for place, parcel in enumerate(parcels[:MOST_TOLD], 1):
            story = " ".join(_journey(order, parcel)) or _("It is on its way.")
            sentences.append(_("Parcel %(place)d: %(story)s") % {"place": place, "story": story})
    elif order.status in (*ON_THE_WAY, Status.DELIVERED):
        sentences = _journey(order, parcels[0] if parcels else Shipment())
    else:
        sentences = []
    if order.status == Status.PARTLY_SHIPPED:
        sentences.append(still_to_come(order))
    return sentences


def _journey(order: Order, parcel: Shipment) -> list[str]:
    state = state_of(order, parcel)
    if state == Parcel.DELIVERED:
        if parcel.delivered_at:
            return [_("It arrived %(on_day)s.") % {"on_day": on_day(parcel.delivered_at)}]
        if order.status == Status.PARTLY_SHIPPED and len(parcels_of(order)) == 1:
            return [_("That part has been delivered.")]
        return [] if order.status == Status.DELIVERED else [_("It has arrived.")]
    if state == Parcel.READY_FOR_PICKUP:
        return [_pickup(parcel.pickup_point)]
    facts = {"carrier": parcel.carrier, "on_day": parcel.shipped_at and on_day(parcel.shipped_at)}
    expected_on = parcel.expected_on or order.expected_on
    sentences = []
    if state == Parcel.LABEL_MADE:
        if not has_only_labels(order):
            sentences.append(_("It has a label, but the carrier has not scanned it yet."))
        if parcel.carrier:
            sentences.append(_("The carrier is %(carrier)s.") % facts)
    elif parcel.carrier and parcel.shipped_at:
        sentences.append(_("It left with %(carrier)s %(on_day)s.") % facts)
    elif parcel.carrier:
        sentences.append(_("It is with %(carrier)s.") % facts)
    elif parcel.shipped_at:
        sentences.append(_("It left %(on_day)s.") % facts)
    if state == Parcel.FAILED:
        sentences.append(_("The carrier was unable to deliver it."))
    elif state == Parcel.DELAYED:
        sentences.append(delay(parcel.expected_on))
    elif state == Parcel.OUT_FOR_DELIVERY:
        if order.status != Status.OUT_FOR_DELIVERY:
            sentences.append(_("It is out for delivery."))
    elif expected_on:
        sentences.append(_expectation(expected_on))
    else:
        sentences.append(_("I have no delivery date for it."))
    return sentences


def state_of(order: Order, parcel: Shipment) -> str:
    if parcel.delivered_at or order.status == Status.DELIVERED:
        return Parcel.DELIVERED
    if order.status == Status.READY_TO_COLLECT:
        return Parcel.READY_FOR_PICKUP
    is_out = order.status == Status.OUT_FOR_DELIVERY
    if is_out and parcel.status in ("", Parcel.LABEL_MADE):
        return Parcel.OUT_FOR_DELIVERY
    return parcel.status or Parcel.SHIPPED


def _where_to_collect(parcel: Shipment) -> str:
    """With no sign of a carrier it is at the shop, which the caller chose."""
    if parcel.pickup_point:
        return _("It is waiting at %(point)s.") % {"point": parcel.pickup_point}
    is_carried = parcel.carrier or parcel.tracking_number
    return _("I don't have the address of the pick-up point.") if is_carried else ""


def _pickup(point: str) -> str:
    if point:
        return _("It is ready to collect at %(point)s.") % {"point": point}
    return _("It is ready to collect, but I don't have the address of the pick-up point.")


def delay(expected_on: date | None) -> str:
    """The estimate may be older than the delay, so it is not told as a promise."""
    if not expected_on or expected_on < timezone.localdate():
        return _("The carrier reports a delay, and I have no new date.")
    sentence = _("The carrier reports a delay. The last estimate that I have is %(day)s.")
    return sentence % {"day": day(expected_on)}


def _expectation(expected_on: date) -> str:
    if expected_on < timezone.localdate():
        sentence = _("It was expected %(on_day)s, so it seems to be late. I have no new date.")
    else:
        sentence = _("It is expected %(on_day)s.")
    return sentence % {"on_day": on_day(expected_on)}


def contents(lines: list[Line]) -> str:
    if not (ordered := _ordered(lines)):
        return ""
    sentences = [_("The order is for %(items)s.") % {"items": counted(ordered)}]
    if gone := [line.title for line in lines if line.title and line.title not in ordered]:
        sentences.append(_("It no longer includes %(items)s.") % {"items": some_of(gone)})
    return " ".join(sentences)


def _ordered(lines: Iterable[Line]) -> Counter[str]:
    return _summed((line.title, line.quantity) for line in lines)


def refunded(lines: Iterable[Line]) -> Counter[str]:
    return _summed((line.title, line.taken_off or line.quantity or 1) for line in lines)


def packed(order: Order) -> Counter[str]:
    items = (item for parcel in parcels_of(order) for item in parcel.contents)
    return _summed((item["title"], item["quantity"]) for item in items)


def unshipped(order: Order) -> Counter[str]:
    """Of a partly shipped order. Empty unless we know what each of its parcels holds."""
    parcels = parcels_of(order) if order.status == Status.PARTLY_SHIPPED else []
    if not (parcels and all(parcel.contents for parcel in parcels)):
        return Counter()
    ordered, sent = _ordered(order.lines.all()), packed(order)
    return ordered - sent if sent.keys() <= ordered.keys() else Counter()


def still_to_come(order: Order) -> str:
    if rest := unshipped(order):
        sentence = _("We have not shipped %(items)s yet.") % {"items": counted(rest)}
    else:
        sentence = _("The rest has not been shipped yet.")
    return f"{sentence} {_date_of_the_rest(order)}".strip()


def _date_of_the_rest(order: Order) -> str:
    """The order's own date, if it is later than any that a parcel has."""
    dates = [parcel.delivered_at or parcel.expected_on for parcel in parcels_of(order)]
    if not (due := order.expected_on) or due < timezone.localdate():
        return ""
    if not all(each and local_day(each) < due for each in dates):
        return ""
    return _("That part is expected %(on_day)s.") % {"on_day": on_day(due)}


def _summed(items: Iterable[tuple[str, int]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for title, quantity in items:
        if title and quantity:
            counts[title] += quantity
    return counts


def counted(items: Counter[str]) -> str:
    """A title cannot be put in the plural, and "2 of May candle" would be spoken as a date."""
    several = _("%(count)d units of %(item)s")
    names = [several % {"count": n, "item": item} if n > 1 else item for item, n in items.items()]
    return some_of(names)


def some_of(names: Sequence[str], most: int = MOST_TOLD) -> str:
    """Such as "Teapot, Mug and 3 other items"."""
    told = [short_title(name) for name in (names if len(names) <= most else names[: most - 1])]
    if more := len(names) - len(told):
        told.append(
            ngettext("%(count)d other item", "%(count)d other items", more) % {"count": more}
        )
    return listed(told)


def short_title(title: str) -> str:
    """A marketplace's title can run to a paragraph."""
    return title if len(title) <= LONGEST_TITLE else title[:LONGEST_TITLE].rsplit(" ", 1)[0]


def _parcel(order: Order, parcel: Shipment, to_owner: bool) -> Json:
    return _stated(
        {
            "status": state_of(order, parcel),
            "carrier": parcel.carrier,
            "shipped_on": _iso(parcel.shipped_at),
            "expected_on": _iso(parcel.expected_on),
            "delivered_on": _iso(parcel.delivered_at),
            "pickup_point": parcel.pickup_point,
            # A carrier's site gives the address to whoever has this.
            "tracking_number": parcel.tracking_number if to_owner else "",
        }
    )


def _iso(when: date | None) -> str | None:
    return local_day(when).isoformat() if when else None


def _stated(facts: Json) -> Json:
    return {name: value for name, value in facts.items() if value}
