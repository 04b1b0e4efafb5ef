"""Joining the rows that share an order number, unless they cannot be one order."""

from contextlib import suppress
from decimal import Decimal
from enum import Enum, auto

from django.utils.translation import gettext as _

from orders.importing import refund_rows, values
from orders.importing.columns import Layout
from orders.importing.drafts import BadValue, Draft, ParcelDraft, Refusal, Texts, parcel_in
from orders.importing.statuses import STATUS_FIELDS
from orders.store.identity import Person, is_same

_OF_A_PERSON = ("name", "last_name", "first_name", "email", "phone")
_OF_ARRIVING = ("expected_on", "delivery_date")


class Amounts(Enum):
    """What the amounts on an order's rows are, as far as those rows show."""

    OF_ITEMS = auto()
    LIKELY_OF_ITEMS = auto()
    LIKELY_OF_ORDER = auto()
    OF_ORDER = auto()


class OrderRows:
    def __init__(self, sales: list[Draft], negative: list[Draft], layout: Layout) -> None:
        self.layout = layout
        self.all = sales + negative
        self.faults = [fault for row in self.all for fault in row.faults]
        kept = _without_repeats(self.all)
        repeated = set(self.all).difference(kept)
        self.repeats = sorted(row.place for row in repeated)
        self.refunds = [
            r for r in negative if r not in repeated and refund_rows.is_refund(r, sales)
        ]
        self.rows = [row for row in kept if row not in self.refunds]
        self.discounts = [row for row in negative if row in self.rows]

    def amounts(self) -> Amounts | None:
        """None for rows that are unreadable or not one order, which say nothing of the file."""
        rows = [row for row in self.rows if row.items and "total" in row.values]
        if len(rows) < 2 or self.faults or not all(map(_has_numbers, rows)):
            return None
        if self._conflicts(["email", "postcode"]):
            return None
        totals = [_number(row.values["total"]) for row in rows]
        worths = [_worth([row]) for row in rows]
        are_prices = all(worths) and all(
            total in (worth, _number(row.items[0].get("price", "")))
            for row, total, worth in zip(rows, totals, worths, strict=True)
        )
        if len({_plain(row.values["total"]) for row in rows}) > 1:
            return Amounts.OF_ITEMS if are_prices else Amounts.LIKELY_OF_ITEMS
        if are_prices:  # or one of two was free
            return Amounts.LIKELY_OF_ITEMS
        is_the_orders = all(worths) and (len(set(worths)) > 1 or totals[0] >= sum(worths))
        return Amounts.OF_ORDER if is_the_orders else Amounts.LIKELY_OF_ORDER

    def joined(self, must_sum: bool) -> Draft:
        if not self.rows:
            order = refund_rows.addition(*self.refunds)
        elif len(self.all) == 1:
            return self.all[0]
        else:
            order = self._joined(must_sum and len(self.rows) > 1)
            for row in self.refunds:
                order.refunds += refund_rows.refunds_of(row, order)
        order.rows = [*self.rows, *map(refund_rows.addition, self.refunds)]
        order.faults = self.faults
        return order

    def _joined(self, must_sum: bool) -> Draft:
        rows, first = self.rows, self.rows[0]
        order = Draft(first.line, {}, sheet=first.sheet, has_item_rows=first.has_item_rows)
        for row in reversed(rows):
            order.values |= row.values
        if must_sum:
            order.item_totals = [row.values["total"] for row in rows if "total" in row.values]
        statuses = [{f: row.values[f] for f in STATUS_FIELDS if f in row.values} for row in rows]
        parcels = _distinct([parcel_in(row.values) for row in rows])
        tracked = [_packed(each, rows) for each in parcels if "tracking_number" in each]
        rest_due = _due([row for row in rows if "tracking_number" not in row.values])
        dates = {each.values.get("expected_on") for each in tracked} | {*rest_due.values()}
        is_split = len({each.values["tracking_number"] for each in tracked}) > 1
        agreed = ["email", "postcode"] if must_sum else ["email", "postcode", "total"]
        if first.items or is_split:
            order.item_statuses = statuses if len(_distinct(statuses)) > 1 else []
        else:
            agreed += STATUS_FIELDS
        spoilt = {fault.line for fault in self.faults}
        self.faults += [fault for fault in self._conflicts(agreed) if fault.line not in spoilt]
        order.items = [
            item | {"row": str(place)} if order.item_statuses else item
            for place, row in enumerate(rows)
            if row not in self.discounts
            for item in row.items
        ]
        order.parcels = [parcel for row in rows for parcel in row.parcels]
        if is_split or len(dates) > 1:
            order.parcels += tracked
        if len(dates) > 1:  # so one parcel's must not pass for the order's
            kept = {name: text for name, text in order.values.items() if name not in _OF_ARRIVING}
            order.values = kept | rest_due
        # What every row repeats is the order's, unless each row's amounts are its item's.
        is_own = must_sum or any(row.refunds != first.refunds for row in rows)
        order.refunds = [refund for row in (rows if is_own else [first]) for refund in row.refunds]
        return order

    def _conflicts(self, agreed: list[str]) -> list[Refusal]:
        first, found = self.rows[0], []
        known = Draft(first.line, dict(first.values))
        for row in self.rows[1:] + self.refunds:
            differing = [
                field
                for field, text in row.values.items()
                if (ours := known.values.get(field, text)) != text and _plain(ours) != _plain(text)
            ]
            is_refund = row in self.refunds
            if differing and (field := _telling(differing, agreed, known, row, is_refund)):
                reason = _("order %(number)s is also on line %(line)s, with another “%(title)s”")
                facts = {"number": first.values["number"], "title": self.layout.title_of(field)}
                found.append(Refusal(row.place, reason % (facts | {"line": first.place})))
            known.values = row.values | known.values
        return found


def person_of(row: Draft) -> Person:
    """With no postcode, which the rows of one order must agree on in any case."""
    given = row.values
    name = given.get("name") or f"{given.get('first_name', '')} {given.get('last_name', '')}"
    return Person(given.get("email", ""), given.get("phone", ""), name.strip())


def _telling(
    differing: list[str], agreed: list[str], one: Draft, other: Draft, is_refund: bool
) -> str:
    """The field, if any, whose difference shows that two rows are not of one order."""
    verdict = is_same(person_of(one), person_of(other))
    telling = [*(_OF_A_PERSON if verdict is False else ()), *(() if is_refund else agreed)]
    if verdict is None and not is_refund:
        telling.append("address")
        if _day(one) != _day(other):
            telling.append("placed_at")
    return next((field for field in telling if field in differing), "")


def _day(row: Draft) -> str:
    return row.values.get("placed_at", "")[:10]


def _without_repeats(rows: list[Draft]) -> list[Draft]:
    """A row that is the same in every cell was pasted twice, unless the total pays for both."""
    if len(rows) == 1:
        return rows
    firsts = {row.fingerprint: row for row in reversed(rows) if row.fingerprint}
    once = [row for row in rows if firsts.get(row.fingerprint, row) is row]
    if len(once) == len(rows):
        return rows
    total, least, most = _number(rows[0].values.get("total", "")), _worth(once), _worth(rows)
    # An order's own row is seldom meant twice. For a further item's, a discount is allowed for.
    is_first_repeated = any(row.fingerprint == rows[0].fingerprint for row in rows[1:])
    needed = most if is_first_repeated else (least + most) / 2
    return rows if 0 < needed <= total else once


def _worth(rows: list[Draft]) -> Decimal:
    items = (item for row in rows for item in row.items)
    prices = (_number(each.get("price", "")) * _number(each.get("quantity", "1")) for each in items)
    return sum(prices, Decimal())


def _has_numbers(row: Draft) -> bool:
    """Where they belong, as against a row that an unquoted separator has shifted."""
    texts = [item[name] for item in row.items for name in ("quantity", "price") if name in item]
    try:
        for text in (row.values["total"], *texts):
            values.amount(text, "", values.Choice())
    except BadValue:
        return False
    return True


def _number(text: str) -> Decimal:
    with suppress(BadValue):
        return values.amount(text, "", values.Choice())[0] or Decimal()
    return Decimal()


def _packed(parcel: Texts, rows: list[Draft]) -> ParcelDraft:
    """A parcel has the items and the date of the rows that name it."""
    own = [row for row in rows if parcel_in(row.values) == parcel]
    return ParcelDraft(parcel | _due(own), [item for row in own for item in row.items])


def _due(rows: list[Draft]) -> Texts:
    dates = [row.values[name] for row in rows for name in _OF_ARRIVING if name in row.values]
    return {"expected_on": dates[0]} if dates else {}


def _distinct(texts: list[Texts]) -> list[Texts]:
    return list({tuple(each.items()): each for each in texts if each}.values())


def _plain(text: str) -> str:
    return text.casefold().replace(" ", "")
