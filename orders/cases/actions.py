"""What a case can become in a connected shop: how each is sent, and how we see that it was made."""

from abc import ABC, abstractmethod
from dataclasses import asdict

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from orders import addresses
from orders.addresses import Address
from orders.models import Approval, Case, Shipment, Status
from orders.models.order import UNSENT
from orders.sources.base import ShopError
from orders.sources.shop_order import ShopOrder
from orders.store.merging import status_of
from orders.store.records import OrderRecord
from tools.registry import Json


class Action(ABC):
    needs_unshipped = False

    def __init__(self, approval: Approval) -> None:
        self.case, self.details = approval.case, approval.details
        self.reference = approval.reference

    @classmethod
    def obstacle(cls, record: OrderRecord) -> str:
        """Why it is too late. WooCommerce itself would cancel an order that has been delivered."""
        if not cls.needs_unshipped:
            return ""
        if (status := status_of(record)) not in UNSENT:
            reason = _("The order’s status in the shop is “%(status)s”, so we leave it alone.")
            return reason % {"status": Status(status).label}
        harmless = (Shipment.State.PENDING, Shipment.State.CANCELLED)
        if any(parcel.status not in harmless for parcel in record.shipments):
            return _("A parcel has already been made up for this order, so we leave it alone.")
        return ""

    def callers_details(self, order: ShopOrder) -> Json:
        """What to send where the caller approved it, and no member of staff."""
        raise NotImplementedError

    @abstractmethod
    def is_made(self, order: ShopOrder) -> bool: ...

    @abstractmethod
    def send(self, order: ShopOrder) -> str | None:
        """Returns the id of a job, if the shop does it later."""

    def settles_case(self, system: type[ShopOrder]) -> bool:
        """Whether it leaves staff nothing to do."""
        return True


class Cancel(Action):
    needs_unshipped = True

    def callers_details(self, order: ShopOrder) -> Json:
        return {"refund": True, "restock": True, "notify": True}

    def is_made(self, order: ShopOrder) -> bool:
        return order.is_cancelled()

    def send(self, order: ShopOrder) -> str:
        choices = {name: bool(self.details.get(name)) for name in ("refund", "restock", "notify")}
        return order.cancel(note=self.reference, **choices)

    def settles_case(self, system: type[ShopOrder]) -> bool:
        return system.refunds


class Readdress(Action):
    needs_unshipped = True

    def callers_details(self, order: ShopOrder) -> Json:
        new = addresses.parse(self.case.detail, old := order.address())
        if not addresses.is_plain(new, old):
            raise ShopError(_("The address needs a person to look it over."))
        return asdict(new)

    def is_made(self, order: ShopOrder) -> bool:
        return Address(**self.details).is_shown_by(order.address())

    def send(self, order: ShopOrder) -> None:
        order.set_address(Address(**self.details))


class Return(Action):
    def is_made(self, order: ShopOrder) -> bool:
        return self.reference in order.return_notes()

    def send(self, order: ShopOrder) -> None:
        note = f"{self.reference} {Truncator(self.case.words).chars(200)}".strip()
        order.open_return(self.details, note)


class Note(Action):
    def is_made(self, order: ShopOrder) -> bool:
        return self.reference in order.notes()

    def send(self, order: ShopOrder) -> None:
        order.add_note(f"{self.details['text']} {self.reference}")

    def settles_case(self, system: type[ShopOrder]) -> bool:
        return False


ACTIONS: dict[str, type[Action]] = {
    Approval.Action.CANCEL: Cancel,
    Approval.Action.READDRESS: Readdress,
    Approval.Action.RETURN: Return,
    Approval.Action.NOTE: Note,
}


def action_for(kind: str, system: type[ShopOrder]) -> Approval.Action:
    if kind == Case.Kind.CANCELLATION:
        return Approval.Action.CANCEL
    if kind == Case.Kind.ADDRESS_CHANGE:
        return Approval.Action.READDRESS
    is_return = kind == Case.Kind.RETURN and system.takes_returns
    return Approval.Action.RETURN if is_return else Approval.Action.NOTE
