"""From a shop's words to one of our statuses. A word that we do not know is never guessed at."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext as _

from orders.importing.drafts import BadValue, Texts
from orders.importing.synonyms import parcel_state, status_key, status_words
from orders.models import Shipment, Status
from orders.models.order import ON_THE_WAY, UNSENT
from tools.language import packs

Parcel = Shipment.State
PAID = "paid"  # not a status of ours: it says nothing of shipping
STATUS_FIELDS = ("status", "fulfilment", "payment")
_VOCABULARIES = {"status": ["order"], "fulfilment": ["fulfilment", "order"], "payment": ["payment"]}
_SENT = (*ON_THE_WAY, Status.DELIVERED, Status.RETURNED)
_AFTER_SHIPPING = (Status.DELIVERED, Status.RETURNED)
_PAY_LATER = re.compile(rf"(?i)\b{packs.pattern('orders.paid_on_delivery')}\b")
# With no sign of a parcel, a carrier's words may be the shop's own.
_IF_NOT_CARRIED: dict[str, Status] = {
    Parcel.DELAYED: Status.UNKNOWN,
    Parcel.FAILED: Status.UNKNOWN,
    Parcel.READY_FOR_PICKUP: Status.READY_TO_COLLECT,
}
_BY_PARCEL: dict[str, Status] = {
    Parcel.LABEL_MADE: Status.PROCESSING,
    Parcel.READY_FOR_PICKUP: Status.SHIPPED,
}
_PROGRESS = [PAID, *Status.values]


class Verdict(NamedTuple):
    status: str = ""
    word: str = ""


class Vocabulary:
    def __init__(self, own: Mapping[str, str]) -> None:
        self.own = {status_key(word): status for word, status in own.items()}
        self.met: dict[tuple[str, str], Verdict] = {}

    def meaning(self, field: str, word: str) -> Verdict:
        if word and (field, word) not in self.met:
            key = status_key(word)
            known = [self.own, *map(status_words, _VOCABULARIES[field])]
            if field != "payment":
                known.append({key: _BY_PARCEL.get(parcel_state(word), Status.UNKNOWN).value})
            status = next((each[key] for each in known if key in each), Status.UNKNOWN.value)
            self.met[field, word] = Verdict(status, word)
        return self.met[field, word] if word else Verdict()

    def verdict(self, values: Texts) -> Verdict:
        """Cancellation first, then a full refund, then shipping, then payment."""
        if "status_word" in values and values.get("status") in Status.values:  # our own export
            if values["status"] == Status.UNKNOWN:
                return self.meaning("status", values["status_word"])
            return Verdict(values["status"], values["status_word"])
        whole, shipping, payment = (self.meaning(f, values.get(f, "")) for f in STATUS_FIELDS)
        if payment.status == Status.PENDING and _PAY_LATER.search(values.get("payment_method", "")):
            payment = Verdict(PAID)  # the shop does not wait for the money
        if not {"tracking_number", "shipped_at"}.isdisjoint(values):
            whole, shipping = map(_once_carried, (whole, shipping))
        for verdict, decisive in (
            (whole, (Status.CANCELLED,)),
            (shipping, (Status.CANCELLED,)),
            (whole, (Status.REFUNDED,)),
            (payment, (Status.REFUNDED,)),
            (whole, _AFTER_SHIPPING),
            (shipping, (*_AFTER_SHIPPING, Status.READY_TO_COLLECT)),
            (whole, (Status.READY_TO_COLLECT,)),
            (shipping, _SENT),
            (whole, _SENT),
            (payment, (Status.CANCELLED,)),
            (whole, (Status.UNKNOWN, Status.ON_HOLD, Status.PENDING, Status.PROCESSING)),
            (shipping, (Status.UNKNOWN, Status.ON_HOLD, Status.REFUNDED)),
            (payment, (Status.UNKNOWN, Status.PENDING)),
        ):
            if verdict.status in decisive:
                return verdict
        return next((each for each in (shipping, whole, payment) if each.status), Verdict())

    def verdict_of_items(self, rows: list[Texts]) -> Verdict:
        """For a file that gives each item its own status."""
        verdicts = sorted(filter(any, map(self.verdict, rows)), key=_progress)
        # An item that was taken back or struck off does not speak for the others.
        live = [v for v in verdicts if _progress(v) <= _PROGRESS.index(Status.DELIVERED)]
        if not live and len({verdict.status for verdict in verdicts}) > 1:
            raise BadValue(_("its rows give different statuses"))
        least, most = (live or verdicts)[0], (live or verdicts)[-1]
        if least.status in (PAID, *UNSENT) and most.status in _SENT:
            return Verdict(Status.PARTLY_SHIPPED.value)
        return least


def _once_carried(verdict: Verdict) -> Verdict:
    is_on_its_way = _IF_NOT_CARRIED.get(parcel_state(verdict.word)) == verdict.status
    return verdict._replace(status=Status.SHIPPED.value) if is_on_its_way else verdict


def state_told_by(verdict: Verdict) -> str:
    """The parcel's state, if an order's status is in a carrier's words, such as "Label made"."""
    state = parcel_state(verdict.word)
    status = Status.SHIPPED if state in _IF_NOT_CARRIED else _BY_PARCEL.get(state)
    return state if verdict.status == status else ""


def parcel_status(values: Texts) -> str:
    """Shopify has one word for the shop's part of a shipment, and another for the carrier's."""
    shops, carriers = (parcel_state(values.get(field, "")) for field in ("status", "progress"))
    if carriers == "cancelled":  # its "failure", which here is a failure to deliver
        carriers = "failed"
    elif values.get("progress", "").lower() == "confirmed":  # the carrier knows of it, and no more
        carriers = "label_made"
    return shops if shops == "cancelled" else carriers or shops


def has_gone_out(refund: Texts) -> bool:
    """A refund that has a status must have one that says so."""
    word = refund.get("refund_status")
    return not word or status_key(word) in status_words("refund")


def is_granted(cancellation: str) -> bool:
    """A cancellation that has only been asked for changes nothing."""
    return bool(cancellation) and status_key(cancellation) in status_words("cancellation")


def tells_only_of_payment(word: str) -> bool:
    return PAID in (status_words(kind).get(status_key(word)) for kind in ("order", "payment"))


def _progress(verdict: Verdict) -> int:
    return _PROGRESS.index(verdict.status)
