"""Putting two accounts of one order together, so that the order of their arrival does not matter.

The newer account wins wherever it says something, and the older one fills its blanks.
"""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from orders.importing.synonyms import parcel_state
from orders.models import Shipment, Status
from orders.models.order import ON_THE_WAY, SENT, UNSENT
from orders.store.records import ORDER_FIELDS, OrderRecord, RefundRecord, ShipmentRecord

Parcel = Shipment.State
_PARCEL_PROGRESS = ["", *Parcel.values]
_FROM_A_SCAN = (
    Parcel.DELAYED,
    Parcel.OUT_FOR_DELIVERY,
    Parcel.FAILED,
    Parcel.READY_FOR_PICKUP,
    Parcel.DELIVERED,
)
_PAST_PREPARING = (Status.READY_TO_COLLECT, *SENT, Status.RETURNED, Status.CANCELLED)
_STAGES = [
    {Status.PENDING},
    {Status.PROCESSING, Status.ON_HOLD},
    {Status.PARTLY_SHIPPED},
    {Status.SHIPPED, Status.READY_TO_COLLECT},
    {Status.OUT_FOR_DELIVERY},
    {Status.DELIVERED},
    {Status.RETURNED},
    {Status.REFUNDED, Status.CANCELLED},
]
_STAGE = {status.value: stage for stage, statuses in enumerate(_STAGES) for status in statuses}


def goes_back(before: str, after: str) -> bool:
    """A word that we do not know may be any stage of an order that is still in progress."""
    return _STAGE.get(after, _STAGE[Status.OUT_FOR_DELIVERY]) < _STAGE.get(before, 0)


def merge(older: OrderRecord, newer: OrderRecord) -> OrderRecord:
    if older.email and newer.email and older.email != newer.email:
        # One person's postcode must never come to prove another's order.
        older = replace(older, postcode="", phone="", name="", address="")
    merged = OrderRecord(
        *(_stated(getattr(newer, name), getattr(older, name)) for name in ORDER_FIELDS)
    )
    merged.updated_at = newer.updated_at
    if older.number.lstrip("#").startswith("0") and len(older.number) > len(newer.number):
        merged.number = older.number  # a spreadsheet drops leading zeros
    merged.lines = newer.lines or older.lines
    merged.refunds = _merge_refunds(older.refunds, newer.refunds)
    says_less = newer.payment_only and newer.status in UNSENT and older.status in _PAST_PREPARING
    believed = older if says_less or not newer.status else newer
    merged.status, merged.status_word = believed.status, believed.status_word
    if older.status_word != merged.status_word and (state := parcel_state(older.status_word)):
        older = replace(older, shipments=_without_state(older.shipments, state))
    if goes_back(older.status, merged.status):
        parcels = tuple(_withdrawn(parcel, merged.status) for parcel in older.shipments)
        older = replace(older, shipments=tuple(filter(any, parcels)))
    # A new tracking number corrects the old one, unless the shop's own ids say that both exist.
    tracked = {parcel.tracking_number for parcel in newer.shipments} - {""}
    kept = [p for p in older.shipments if p.external_id or p.tracking_number in {"", *tracked}]
    merged.shipments = _merge_parcels(tuple(kept) if tracked else older.shipments, newer.shipments)
    return merged


def add_parcels(order: OrderRecord, parcels: tuple[ShipmentRecord, ...]) -> OrderRecord:
    merged = replace(order, shipments=_merge_parcels(order.shipments, parcels))
    if order.status in ON_THE_WAY and {p.status for p in merged.shipments} == {Parcel.CANCELLED}:
        merged.status = Status.PROCESSING
    return merged


def add_refunds(order: OrderRecord, refunds: tuple[RefundRecord, ...]) -> OrderRecord:
    """One that we have already, with or without its date, is not counted again."""
    repeated = {*refunds, *(refund._replace(at=None) for refund in refunds)}
    if set(refunds) <= set(order.refunds):
        return order
    return replace(order, refunds=(*(r for r in order.refunds if r not in repeated), *refunds))


def status_of(order: OrderRecord) -> str:
    """The order's status, moved on by what its parcels are known to have done."""
    status = order.status or Status.UNKNOWN.value
    if not order.shipments:
        return status
    parcels = [_by_its_dates(p) for p in order.shipments if p.status != Parcel.CANCELLED]
    sent = [p for p in parcels if p.status not in ("", Parcel.PENDING, Parcel.LABEL_MADE)]
    if not sent:
        return status
    if status == Status.READY_TO_COLLECT and all(p.status == Parcel.DELIVERED for p in parcels):
        return Status.DELIVERED.value
    is_unsaid = status == Status.UNKNOWN and not order.status_word
    if is_unsaid or status in (Status.PENDING, Status.PROCESSING, Status.PARTLY_SHIPPED):
        ordered = sum(line.quantity for line in order.lines)
        if all(p.quantity for p in sent) and ordered:
            is_whole = sum(p.quantity or 0 for p in sent) >= ordered
        else:
            is_whole = status != Status.PARTLY_SHIPPED and len(sent) == len(parcels)
        status = Status.SHIPPED if is_whole else Status.PARTLY_SHIPPED
    if status in (Status.SHIPPED, Status.OUT_FOR_DELIVERY):
        awaited = {p.status for p in parcels} - {Parcel.DELIVERED}
        if not awaited:
            status = Status.DELIVERED
        elif awaited == {Parcel.OUT_FOR_DELIVERY}:
            status = Status.OUT_FOR_DELIVERY
        elif awaited & {Parcel.DELAYED, Parcel.FAILED, Parcel.READY_FOR_PICKUP}:
            status = Status.SHIPPED
    return str(status)


def _by_its_dates(parcel: ShipmentRecord) -> ShipmentRecord:
    if parcel.status or not (parcel.delivered_at or parcel.shipped_at):
        return parcel
    return parcel._replace(status=Parcel.DELIVERED if parcel.delivered_at else Parcel.SHIPPED)


def _without_state(parcels: tuple[ShipmentRecord, ...], state: str) -> tuple[ShipmentRecord, ...]:
    """A state that came from the order's status word, such as "Label made", goes with that word."""
    cleared = (
        p._replace(status="") if p.status == state and not p.updated_at else p for p in parcels
    )
    return tuple(filter(any, cleared))


def _withdrawn(parcel: ShipmentRecord, status: str) -> ShipmentRecord:
    """Dates that came with an order's status go when it does. A parcel's own status stands."""
    if parcel.status or status not in (*UNSENT, *ON_THE_WAY):
        return parcel
    shipped_at = None if status in UNSENT else parcel.shipped_at
    return parcel._replace(shipped_at=shipped_at, delivered_at=None)


def _merge_refunds(
    older: tuple[RefundRecord, ...], newer: tuple[RefundRecord, ...]
) -> tuple[RefundRecord, ...]:
    """Each account lists every refund so far, but one may give only their sum, or only a date."""
    if not (older and newer):
        return newer or older
    if not any(refund.amount for refund in newer):
        amounts = {refund.at: refund.amount for refund in older}
        return tuple(refund._replace(amount=amounts.get(refund.at)) for refund in newer)
    dated = tuple(refund for refund in older if refund.at and refund.amount)
    if not dated or any(refund.at for refund in newer):
        return newer
    rest = _sum(newer) - _sum(dated)
    if rest < 0:  # the shop has corrected it
        return newer
    return (*dated, RefundRecord(rest)) if rest else dated


def _sum(refunds: tuple[RefundRecord, ...]) -> Decimal:
    return sum((refund.amount for refund in refunds if refund.amount), Decimal())


def _merge_parcels(
    older: tuple[ShipmentRecord, ...], newer: tuple[ShipmentRecord, ...]
) -> tuple[ShipmentRecord, ...]:
    parcels = list(older)
    unmatched = list(range(len(older)))
    for parcel in newer:
        place = next((i for i in unmatched if _same(parcels[i], parcel)), None)
        if place is None:
            # A parcel that nothing tells apart is taken for one that we know.
            live = (i for i in unmatched if parcels[i].status != Parcel.CANCELLED)
            place = next((i for i in live if not _named(parcels[i], parcel)), None)
        if place is None:
            parcels.append(parcel)
            continue
        unmatched.remove(place)
        first, last = parcels[place], parcel
        if first.updated_at and last.updated_at:
            first, last = sorted((first, last), key=_age)
        elif first.updated_at and last.status == Parcel.SHIPPED and first.status in _FROM_A_SCAN:
            first, last = last, first  # a shop that dates no parcel says "shipped" for ever
        if last.status not in ("", Parcel.DELIVERED) and first.status == Parcel.DELIVERED:
            first = first._replace(delivered_at=None)
        if last.tracking_number not in ("", first.tracking_number):
            first = first._replace(tracking_url="")  # it is the old number's
        parcels[place] = ShipmentRecord(*map(_stated, last, first))
    return tuple(parcels)


def _same(one: ShipmentRecord, other: ShipmentRecord) -> bool:
    if one.external_id and other.external_id:
        return one.external_id == other.external_id
    return bool(one.tracking_number) and one.tracking_number == other.tracking_number


def _named(*parcels: ShipmentRecord) -> bool:
    return all(parcel.external_id or parcel.tracking_number for parcel in parcels)


def _age(parcel: ShipmentRecord) -> tuple[Any, int]:
    return parcel.updated_at, _PARCEL_PROGRESS.index(parcel.status)


def _stated(value: Any, otherwise: Any) -> Any:
    return otherwise if value in (None, "", ()) else value
