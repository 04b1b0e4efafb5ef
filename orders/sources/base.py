"""What every shop system can do for us, and how it fails."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx2
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders import numbers
from orders.models import Connection, Order
from orders.sources.payloads import BadPayload, records_in
from orders.sources.shop_order import ShopOrder
from orders.store.records import OrderRecord
from tools import outbound
from tools.fields import lost_key_problem
from tools.registry import Json

REQUEST_TIMEOUT_S = 30


class ShopError(Exception):
    """Its text is for staff, and holds no credential.

    `permanent`: a retry is pointless until someone mends the cause.
    `unsure`: the shop may have acted on the request.
    `too_large`: asking for less at a time may work.
    """

    def __init__(
        self,
        message: str,
        *,
        permanent: bool = False,
        unsure: bool = False,
        too_large: bool = False,
    ) -> None:
        super().__init__(message)
        self.permanent, self.unsure, self.too_large = permanent, unsure, too_large


@dataclass
class Access:
    """What the credentials let us do."""

    order_count: int
    visible_days: int | None = None
    withheld: list[str] = field(default_factory=list)  # fields of customer data
    warnings: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return ngettext(
            "The connection works. The shop shows %(count)d order.",
            "The connection works. The shop shows %(count)d orders.",
            self.order_count,
        ) % {"count": self.order_count}


class Position(NamedTuple):
    """A place in the shop's orders, sorted by when they last changed."""

    since: datetime
    mark: str = ""  # the system's own, among orders that changed in the same second


class Page(NamedTuple):
    orders: list[Json]  # each as the shop's webhook would send it
    following: Position | None  # None after the last page


class Client:
    """Requests to one shop. With `within_s`, all of them together end by then."""

    def __init__(self, connection: Connection, within_s: float | None = None) -> None:
        self.connection = connection
        self.deadline = None if within_s is None else time.monotonic() + within_s
        self.shop_time = timezone.now()  # by the shop's clock, at its latest reply

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        """The reply, unless it says that the shop is busy or down."""
        row = self.connection
        if problem := lost_key_problem(row.client_id, row.client_secret):
            raise ShopError(problem, permanent=True)
        timeout_s = min(REQUEST_TIMEOUT_S, self._left_s())
        if timeout_s <= 0:
            raise ShopError(_("The shop did not answer in time."))
        try:
            reply = outbound.send(method, row.url + path, timeout_s=timeout_s, **options)
        except outbound.OutboundError as error:
            raise ShopError(str(error), unsure=error.unsure, too_large=error.too_large) from None
        with suppress(ValueError):
            self.shop_time = parsedate_to_datetime(reply.headers.get("Date", ""))
        if reply.is_server_error or reply.status_code == 429:
            raise ShopError(
                _("The shop is busy or down (status %(status)d).") % {"status": reply.status_code},
                unsure=reply.is_server_error,
            )
        return reply

    def wait(self, seconds: float) -> None:
        if seconds >= min(REQUEST_TIMEOUT_S, self._left_s()):
            raise ShopError(_("The shop is limiting our requests."))
        time.sleep(seconds)

    def _left_s(self) -> float:
        return float("inf") if self.deadline is None else self.deadline - time.monotonic()


class Connector(ABC):
    """One connected shop. Every method may raise `ShopError`."""

    client: Client
    page_size: int
    order_class: type[ShopOrder]

    def __init__(self, connection: Connection, within_s: float | None = None) -> None:
        self.connection = connection

    @abstractmethod
    def check(self) -> Access:
        """Try the credentials, changing nothing in the shop."""

    @abstractmethod
    def changes(self, position: Position, size: int) -> Page:
        """The next orders, by when they last changed. Some may repeat, and none is skipped."""

    @abstractmethod
    def by_ids(self, external_ids: Sequence[str]) -> list[Json]:
        """Up to a page of orders. One that is left out was deleted, or is too old to be shown."""

    @abstractmethod
    def search(self, number: str) -> list[Json]:
        """Orders that may have this number."""

    @abstractmethod
    def subscribe(self, address: str) -> None:
        """Make sure that the shop's webhooks to this address exist and are on."""

    @abstractmethod
    def unsubscribe(self, address: str) -> None: ...

    @abstractmethod
    def order(self, external_id: str) -> ShopOrder:
        """One order, to change it."""

    def read_order(self, order: Order) -> OrderRecord | None:
        """The order as the shop has it now, or None if it shows none. Nothing is stored."""
        with expecting_its_api():
            same_id = self.by_ids([order.external_id]) if order.external_id.isdecimal() else []
            # An order from a file may have no id, or another system's.
            return self._among(same_id, order) or self._among(self.search(order.number), order)

    def _among(self, payloads: list[Json], order: Order) -> OrderRecord | None:
        try:
            records = records_in(payloads, order.shop) if payloads else []
        except BadPayload as fault:
            raise ShopError(str(fault), permanent=True) from None
        return next((each for each in records if numbers.key(each.number) == order.key), None)


@contextmanager
def expecting_its_api() -> Iterator[None]:
    """Any address may be typed, and a plugin may rewrite any reply, so its shape may be wrong."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise ShopError(_("The reply is not what this kind of shop sends.")) from error
