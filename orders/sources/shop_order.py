"""One order in a shop's system, and the changes that we can ask for."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from orders.addresses import Address


class Returnable(NamedTuple):
    id: str
    title: str
    quantity: int


class ShopOrder(ABC):
    """Each part is read when it is first needed, and then kept: to look again, make another.

    Every method may raise `ShopError`. A change is sent once, and its reply proves nothing.
    """

    system: ClassVar[str]
    refunds: ClassVar[bool] = False  # whether a cancellation can also give the money back
    takes_returns: ClassVar[bool] = False

    @abstractmethod
    def is_cancelled(self) -> bool: ...

    @abstractmethod
    def cancel(self, *, refund: bool, restock: bool, notify: bool, note: str) -> str:
        """Returns the id of a job, if the shop does it later."""

    def is_finished(self, job: str) -> bool:
        return False

    @abstractmethod
    def address(self) -> Address: ...

    @abstractmethod
    def set_address(self, address: Address) -> None:
        """The phone number is kept."""

    @abstractmethod
    def notes(self) -> str: ...

    @abstractmethod
    def add_note(self, text: str) -> None: ...

    def returnable(self) -> list[Returnable]:
        return []

    def return_notes(self) -> str:
        return ""

    def open_return(self, quantities: dict[str, int], note: str) -> None:
        """`quantities` are by the id of a `Returnable`."""
        raise NotImplementedError
