"""The one path that validates orders: each draft becomes a record, or a refusal with its reason."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from orders import numbers
from orders.importing import dates, values
from orders.importing.columns import FIELDS
from orders.importing.drafts import BadValue, Draft, ParcelDraft, Refusal, Texts, parcel_in
from orders.importing.packed_list import PackedList
from orders.importing.statuses import (
    PAID,
    Verdict,
    Vocabulary,
    has_gone_out,
    is_granted,
    parcel_status,
    state_told_by,
)
from orders.importing.synonyms import status_key
from orders.models import Line, Order, Shipment, Status
from orders.models.order import ON_THE_WAY, PARCEL_STATES, SENT, TAKEN_OFF, UNSENT
from orders.store.lines import taken_off
from orders.store.records import (
    ContentRecord,
    LineRecord,
    OrderRecord,
    RefundRecord,
    ShipmentRecord,
    holding,
)
from tools.language import packs

MAX_QUANTITY = 10**9
_YES, _NO = packs.words("orders.yes"), packs.words("orders.no")
_OF_SHIPPING = ("status", "fulfilment")


def _widths(model: type[models.Model]) -> dict[str, int]:
    return {field.name: field.max_length for field in model._meta.fields if field.max_length}


_WIDTHS = _widths(Line) | _widths(Shipment) | _widths(Order) | {"email": 254}


class Checker:
    def __init__(
        self,
        status_words: Mapping[str, str],
        *,
        date_order: str = "",
        decimal_mark: str = "",
        usual_mark: str = "",
        remembered: Mapping[str, str] | None = None,
    ) -> None:
        self.vocabulary = Vocabulary(status_words)
        remembered = remembered or {}
        self.date_order = values.Choice(date_order, remembered.get("date_order", ""))
        self.decimal_mark = values.Choice(decimal_mark, remembered.get("decimal_mark", ""))
        self.usual_mark = usual_mark
        self.zone, self.now = timezone.get_default_timezone(), timezone.now()
        self.refusals: list[Refusal] = []
        self.rounded = 0  # phone and tracking numbers that a spreadsheet has spoilt
        self._lines: dict[tuple[Any, ...], LineRecord] = {}

    def check(self, drafts: Iterable[Draft | Refusal]) -> PackedList[OrderRecord]:
        """The good orders. The others go to `refusals`."""
        results: PackedList[Any] = PackedList(self._read(drafts))
        if self._doubts():
            self.date_order.is_final = self.decimal_mark.is_final = True
            results = PackedList(self._read(results))
        # A row that may be of several orders is refused with each. Its fullest reason is kept.
        reasons = dict(sorted(self.refusals, key=lambda refusal: len(refusal.reason)))
        self.refusals = sorted(Refusal(*each) for each in reasons.items())
        return results

    def _read(
        self, values: Iterable[Draft | Refusal | OrderRecord]
    ) -> Iterator[Draft | OrderRecord]:
        """A draft with a value in doubt stays one, until the whole file has been seen."""
        for value in values:
            doubts = self._doubts()
            result = self._checked(value) if isinstance(value, Draft) else value
            if (
                isinstance(value, Draft)
                and self._doubts() > doubts
                and not self.date_order.is_final
            ):
                yield value
            elif isinstance(result, Refusal):
                self.refusals.append(result)
            elif isinstance(result, list):
                self.refusals += result
            else:
                yield result

    def _doubts(self) -> int:
        return self.date_order.doubts + self.decimal_mark.doubts

    def _checked(self, draft: Draft) -> OrderRecord | list[Refusal]:
        """An order goes in whole or not at all, and each of its bad rows is named."""
        try:
            if not draft.faults:
                return self._record(draft)
            faults = [*self._row_faults(draft), *draft.faults]
        except BadValue as fault:
            faults = list(self._row_faults(draft)) or [Refusal(draft.place, str(fault))]
        if len(draft.rows) < 2 and not draft.is_unread:
            return faults
        whole = _("%(reason)s, so all of order %(number)s is refused")
        number = draft.values["number"][:70]
        return [Refusal(at, whole % {"reason": why, "number": number}) for at, why in faults]

    def _row_faults(self, draft: Draft) -> Iterator[Refusal]:
        for row in draft.rows:
            try:
                if not row.faults:
                    self._record(row)
            except BadValue as fault:
                yield Refusal(row.place, str(fault))

    def _record(self, draft: Draft) -> OrderRecord:
        given = draft.values
        number = _number(given.get("number", ""))
        parcels = tuple(map(self._parcel, draft.parcels))
        if draft.parcels_only:
            added = tuple(filter(any, (self._refund(refund, "") for refund in draft.refunds)))
            return OrderRecord(number, shipments=parcels, refunds=added, parcels_only=True)
        total, unit = self._total(draft)
        parcel = self._parcel(ParcelDraft(parcel_in(given)))
        status, word = verdict = self._verdict(draft, parcel)
        if state := state_told_by(verdict):
            parcel = parcel._replace(status=state)
        expected_on = self._day(given, "expected_on")
        if status in UNSENT:  # so its dates were only planned
            parcel = parcel._replace(shipped_at=None, delivered_at=None)
        if status == Status.DELIVERED and not parcel.delivered_at:
            parcel = parcel._replace(delivered_at=self._past(given, "delivery_date"))
        elif status in (PAID, *UNSENT, *ON_THE_WAY):
            expected_on = expected_on or self._day(given, "delivery_date")
        lines, sent = self._lines_and_sent(draft, status)
        if sent:
            parcel = holding(parcel, sent)
        shipments = parcels or ((parcel,) if any(parcel) else ())
        if draft.item_statuses and status in ON_THE_WAY:
            shipments = tuple(self._as_its_rows_say(each, draft) for each in shipments)
        person = " ".join(given[f] for f in ("first_name", "last_name") if f in given)
        place = ", ".join(
            given[f] for f in ("address", "address_2", "city", "country") if f in given
        )
        postcode = values.postcode(given.get("postcode", "")) or values.postcode_in(place)
        currency = values.currency(given.get("currency", "")) or unit
        refunds = (self._refund(refund, currency) for refund in draft.refunds)
        stored = Status.PROCESSING.value if status == PAID else status
        return OrderRecord(
            number=number,
            status=stored,
            status_word="" if status_key(word) == status_key(stored) else _cut("status_word", word),
            payment_only=not parcels and (status == PAID or given.keys().isdisjoint(_OF_SHIPPING)),
            total=total,
            currency=currency,
            placed_at=self._moment(given, "placed_at"),
            updated_at=self._moment(given, "updated_at"),
            expected_on=expected_on,
            email=_cut("email", values.email(given.get("email", ""))),
            postcode=_cut("postcode", postcode),
            phone=self._code(given, "phone"),
            name=_cut("name", values.prose(given.get("name", person))),
            address=_cut("address", values.prose(place)),
            external_id=_cut("external_id", values.code(given.get("external_id", "")) or ""),
            lines=lines,
            has_item_rows=draft.has_item_rows,
            shipments=shipments,
            refunds=tuple(filter(any, refunds)),
        )

    def _lines_and_sent(
        self, draft: Draft, status: str
    ) -> tuple[tuple[LineRecord, ...], list[LineRecord]]:
        """If each row has its own status: which items are off the order, and which have left."""
        lines = tuple(map(self._line, draft.items))
        if not draft.item_statuses or status not in (PAID, *UNSENT, *SENT):
            return lines, []
        rows = (draft.item_statuses[int(item["row"])] for item in draft.items)
        states = [self.vocabulary.verdict(row).status for row in rows]
        pairs = list(zip(lines, states, strict=True))
        is_told = status == Status.PARTLY_SHIPPED and all(states) and status not in states
        return (
            tuple(taken_off(line, own) if own in TAKEN_OFF else line for line, own in pairs),
            [line for line, own in pairs if is_told and own in SENT],
        )

    def _as_its_rows_say(self, parcel: ShipmentRecord, draft: Draft) -> ShipmentRecord:
        """One parcel may have arrived before the rest of its order."""
        statuses = {
            self.vocabulary.verdict(own).status
            for row, own in zip(draft.rows, draft.item_statuses, strict=False)
            if values.code(row.values.get("tracking_number", "")) in ("", parcel.tracking_number)
        }.intersection(SENT)
        state = PARCEL_STATES.get(statuses.pop(), "") if len(statuses) == 1 else ""
        return parcel._replace(status=parcel.status or state)

    def _verdict(self, draft: Draft, parcel: ShipmentRecord) -> Verdict:
        flag = draft.values.get("cancelled_at", "no").lower()  # a date, or a yes or no
        if flag in _YES or (flag not in _NO and self._moment(draft.values, "cancelled_at")):
            return Verdict(Status.CANCELLED.value)
        if is_granted(draft.values.get("cancellation", "")):
            return Verdict(Status.CANCELLED.value)
        if draft.item_statuses:
            verdict = self.vocabulary.verdict_of_items(draft.item_statuses)
        else:
            verdict = self.vocabulary.verdict(draft.values)
        is_of_payment = verdict.status in (Status.UNKNOWN, *UNSENT) and all(
            self.vocabulary.meaning(field, draft.values.get(field, "")).status in ("", PAID)
            for field in _OF_SHIPPING
        )
        if verdict.status in ("", PAID) or is_of_payment:  # no word on shipping: the dates decide
            if parcel.delivered_at:
                return Verdict(Status.DELIVERED.value)
            if parcel.shipped_at:
                return Verdict(Status.SHIPPED.value)
            if not verdict.status and self._past(draft.values, "paid_at"):
                return Verdict(PAID)
        return verdict

    def _total(self, draft: Draft) -> tuple[Decimal | None, str]:
        if not draft.item_totals:
            return self._amount(draft.values, "total")
        parts = [self._amount({"total": text}, "total") for text in draft.item_totals]
        return sum((part for part, _unit in parts if part), Decimal(0)), parts[0][1]

    def _line(self, item: Texts) -> LineRecord:
        spelling = tuple(item.items())
        if known := self._lines.get(spelling):  # most orders are for the same few things
            return known
        doubts = self._doubts()
        title = values.title(item.get("title", ""))
        count, _unit = self._amount(item, "quantity")
        if count is not None and not 0 <= count < MAX_QUANTITY:
            raise BadValue(_("“%(text)s” is not a quantity") % {"text": item["quantity"]})
        if count and count % 1:  # sold by weight or length
            title, count = f"{count.normalize()} × {title}", None
        line = LineRecord(
            _cut("title", title),
            1 if count is None else int(count),
            _cut("sku", item.get("sku", "")),
            self._amount(item, "price")[0],
            _count(item.get("taken_off", "")) or 0,
            item.get("is_refunded", "").lower() in _YES,
        )
        if doubts == self._doubts() and len(self._lines) < 20_000:
            self._lines[spelling] = line
        return line

    def _refund(self, given: Texts, order_currency: str) -> RefundRecord:
        """A blank one, if no money has gone back."""
        amount, unit = self._amount(given, "refunded_amount")
        if amount and (count := self._amount(given, "quantity")[0]):  # it is one item's price
            amount = values.bounded(amount * count, given["quantity"])
        at = self._moment(given, "refunded_at")
        if amount == 0 or not has_gone_out(given) or (at and self._is_planned(at)):
            return RefundRecord()
        # Shopify refunds in the currency that the customer paid in, which may not be the order's.
        currencies = {order_currency, values.currency(given.get("currency", "")) or unit} - {""}
        return RefundRecord(abs(amount) if amount and len(currencies) < 2 else None, at)

    def _parcel(self, draft: ParcelDraft) -> ShipmentRecord:
        if not (given := draft.values):
            return ShipmentRecord()
        lines = [self._line(item) for item in draft.items if "title" in item]
        return ShipmentRecord(
            carrier=_cut("carrier", values.carrier(given.get("carrier", ""))),
            tracking_number=self._code(given, "tracking_number"),
            status=parcel_status(given),
            shipped_at=self._past(given, "shipped_at"),
            expected_on=self._day(given, "expected_on"),
            delivered_at=self._past(given, "delivered_at"),
            quantity=_count(given.get("quantity", "")),
            external_id=_cut("external_id", values.code(given.get("external_id", "")) or ""),
            updated_at=self._past(given, "updated_at"),
            pickup_point=values.prose(given.get("pickup_point", ""))[:200],
            tracking_url=values.link(given.get("tracking_url", "")),
            contents=tuple(ContentRecord(each.title, each.quantity) for each in lines),
        )

    def _code(self, given: Texts, field: str) -> str:
        text = values.code(given[field]) if field in given else ""
        self.rounded += text is None
        return _cut(field, text or "")

    def _amount(self, given: Texts, field: str) -> tuple[Decimal | None, str]:
        if field not in given:
            return None, ""
        try:
            return values.amount(given[field], field, self.decimal_mark, self.usual_mark)
        except BadValue as fault:
            raise _about(field, fault) from None

    def _moment(self, given: Texts, field: str) -> datetime | None:
        if field not in given:
            return None
        try:
            return dates.moment(given[field], field, self.date_order, self.zone)
        except BadValue as fault:
            raise _about(field, fault) from None

    def _past(self, given: Texts, field: str) -> datetime | None:
        found = self._moment(given, field)
        return found if found and not self._is_planned(found) else None

    def _is_planned(self, moment: datetime) -> bool:
        """A date still to come must not be told as something that happened."""
        return (moment - self.now).days >= 1

    def _day(self, given: Texts, field: str) -> date | None:
        found = self._moment(given, field)
        return found.astimezone(self.zone).date() if found else None


def _number(text: str) -> str:
    number = values.code(text)
    if number is None:
        reason = _("a spreadsheet has rounded its number to “%(text)s”: use the original export")
    elif not numbers.spelled(number):
        reason = _("it has no order number")
    elif len(number) > _WIDTHS["number"] or (number[0] == "#" and number[-1] in "!?"):
        reason = _("“%(text)s” is not an order number")
    else:
        return number
    raise BadValue(reason % {"text": text[:70]})


def _count(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _cut(field: str, text: str) -> str:
    return text[: _WIDTHS[field]].rstrip()


def _about(field: str, fault: BadValue) -> BadValue:
    label = FIELDS.get(field) or FIELDS[f"item_{field}"]
    return BadValue(_("%(fault)s (%(field)s)") % {"fault": fault, "field": label})
