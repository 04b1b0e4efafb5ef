"""From a shop's words to one of our statuses. A word that we do not know is never guessed at."""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext as _

from orders.importing.drafts import BadValue, Texts
from orders.importing.synonyms import status_key, status_words
from orders.models import Status
from orders.models.order import ON_THE_WAY, UNSENT

PAID = "paid"  # not a status of ours: it says nothing of shipping
STATUS_FIELDS = ("status", "fulfilment", "payment")
_VOCABULARIES = {"status": ["order"], "fulfilment": ["fulfilment", "order"], "payment": ["payment"]}
_SENT = (*ON_THE_WAY, Status.DELIVERED, Status.RETURNED)
_AFTER_SHIPPING = (Status.DELIVERED, Status.RETURNED)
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
        for verdict, decisive in (
            (whole, (Status.CANCELLED,)),
            (shipping, (Status.CANCELLED,)),
            (whole, (Status.REFUNDED,)),
            (payment, (Status.REFUNDED,)),
            (whole, _AFTER_SHIPPING),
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


def parcel_status(values: Texts) -> str:
    """Shopify has one word for the shop's part of a shipment, and another for the carrier's."""
    known = status_words("parcel")
    shops, carriers = (known.get(status_key(values.get(f, "")), "") for f in ("status", "progress"))
    if carriers == "cancelled":  # its "failure", which here is a failure to deliver
        carriers = "failed"
    return shops if shops == "cancelled" else carriers or shops


def has_gone_out(refund: Texts) -> bool:
    """A refund that has a status must have one that says so."""
    word = refund.get("refund_status")
    return not word or status_key(word) in status_words("refund")


def _progress(verdict: Verdict) -> int:
    return _PROGRESS.index(verdict.status)
