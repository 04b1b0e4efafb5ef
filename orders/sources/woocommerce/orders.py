"""Reading WooCommerce's orders. Its pages are offsets, which shift whenever an order changes."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.importing.woocommerce import fulfilment_of, own_parcel
from orders.models import Connection, Shipment
from orders.sources.base import Page, Position, ShopError
from orders.sources.woocommerce.client import NoRoute, Reply, WooCommerceClient
from tools.registry import Json

_SECOND = timedelta(seconds=1)
_PARCELS_FOR = timedelta(days=60)
_DRAFTS = ("checkout-draft", "auto-draft")  # baskets, which nobody has ordered


def changes(client: WooCommerceClient, position: Position, size: int) -> Page:
    """The first page of a new search, from the second at which the last page ended."""
    since = position.since.astimezone(UTC).replace(microsecond=0)
    if position.mark:
        return _within_a_second(client, since, int(position.mark), size)
    search = {"orderby": "modified", "modified_after": _gmt(since - _SECOND)}
    # Orders that the key may not read are counted but left out, so an empty page is not the end.
    for end in count(size, size):
        found, total = _list(client, size, offset=end - size, **search)
        if found or total <= end:
            break
    last = _modified_at(found[-1]) if found else since
    if last < since - _SECOND:
        message = _("The shop does not filter orders by date. It needs WooCommerce 5.8 or later.")
        raise ShopError(message, permanent=True)
    following = None
    if total > end:
        following = Position(last) if last > since else _last_page_of(client, since)
    return Page(_placed(client, found), following)


def by_ids(client: WooCommerceClient, external_ids: Sequence[str]) -> list[Json]:
    found = []
    if len(external_ids) > 1:
        found = _list(client, len(external_ids), include=",".join(external_ids)).body
    # A list leaves out the bin, and any status that a plugin hides.
    for external_id in set(external_ids) - {str(order["id"]) for order in found}:
        if order := client.request("GET", f"orders/{external_id}").body:
            found.append(order)
    return _placed(client, [order for order in found if order["status"] != "trash"])


def search(client: WooCommerceClient, number: str) -> list[Json]:
    number = number.removeprefix("#")
    found = _list(client, 20, search=number).body
    return _placed(client, [order for order in found if str(order["number"]) == number])


def _last_page_of(client: WooCommerceClient, second: datetime) -> Position:
    total = _list(client, 1, **_during(second)).total
    return Position(second, str(total)) if total else Position(second + _SECOND)


def _within_a_second(client: WooCommerceClient, second: datetime, end: int, size: int) -> Page:
    """More than a page of orders changed at once. They are read from the last to the first.

    One that changes again leaves the list, which moves the others towards the pages still to come.
    """
    start = max(0, end - size)
    found = _list(client, end - start, orderby="id", offset=start, **_during(second)).body
    following = Position(second, str(start)) if start else Position(second + _SECOND)
    return Page(_placed(client, found), following)


def _list(client: WooCommerceClient, size: int, **query: Any) -> Reply:
    return client.request("GET", "orders", per_page=size, order="asc", dates_are_gmt=True, **query)


def _placed(client: WooCommerceClient, orders: list[Json]) -> list[Json]:
    """Without drafts, and with their fulfilments."""
    placed = [order for order in orders if order["status"] not in _DRAFTS]
    with suppress(NoRoute):  # its own fulfilments were switched off
        for order in _lacking_parcels(client.connection, placed):
            parcels = client.request("GET", f"orders/{order['id']}/fulfillments").body or []
            # Dated by the order, which shows later whether they were read since it last changed.
            read_at = {"updated_at": _modified_at(order).isoformat()}
            order["fulfillments"] = [own_parcel(each, order) | read_at for each in parcels]
    return placed


def _lacking_parcels(connection: Connection, orders: list[Json]) -> list[Json]:
    """Its own fulfilments cost a request an order, so not for an old one or one that we have."""
    oldest = _gmt(timezone.now() - _PARCELS_FOR)
    fulfilled = [o for o in orders if fulfilment_of(o) and o["date_modified_gmt"] > oldest]
    parcels = Shipment.objects.filter(
        order__source=connection, order__external_id__in=[str(order["id"]) for order in fulfilled]
    )
    known = set(parcels.values_list("order__external_id", "updated_at"))
    return [o for o in fulfilled if (str(o["id"]), _modified_at(o)) not in known]


def _during(second: datetime) -> Json:
    return {"modified_after": _gmt(second - _SECOND), "modified_before": _gmt(second + _SECOND)}


def _gmt(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%S}"


def _modified_at(order: Json) -> datetime:
    return datetime.fromisoformat(order["date_modified_gmt"]).replace(tzinfo=UTC)
