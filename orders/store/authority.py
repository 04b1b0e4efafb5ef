"""A connected shop is the truth for the orders that it shows us, whatever a file says of them."""

from dataclasses import replace

from orders.models import Connection, Shop, Source
from orders.models.order import SENT
from orders.store.reading import Stored
from orders.store.records import OrderRecord

_DETAILS = ("email", "postcode", "name", "phone", "address")


class Authority:
    def __init__(self, shop: Shop) -> None:
        self.connection = Connection.objects.filter(shop=shop, is_on=True).first()
        files = shop.sources.filter(kind=Source.Kind.FILE).values_list("pk", flat=True)
        self._files = set(files) if self.connection else set()

    def is_shops(self, source_id: int | None) -> bool:
        return self.connection is not None and source_id == self.connection.pk

    def keeps_files_out(self, known: Stored) -> bool:
        is_shown = self.connection and self.connection.can_see(known.record.placed_at)
        return bool(is_shown) and self.is_shops(known.source_id)

    def takes_over(self, known: Stored, source_id: int | None) -> bool:
        """Whether news from this source is the shop's own, of an order that a file last told."""
        return self.is_shops(source_id) and known.source_id in self._files


def with_details(ours: OrderRecord, news: OrderRecord) -> OrderRecord:
    """A file may still give the customer's details that the shop withholds."""
    return replace(ours, **{name: getattr(ours, name) or getattr(news, name) for name in _DETAILS})


def given_up(ours: OrderRecord, news: OrderRecord) -> OrderRecord:
    """What is left of a file's account, to fill the blanks in the shop's."""
    lacks_parcels = news.status in SENT and not news.shipments
    return replace(
        ours,
        status="",
        status_word="",
        shipments=ours.shipments if lacks_parcels else (),
        refunds=ours.refunds if news.refunds else (),
    )
