"""The hourly check of a connection: what its credentials allow, and that its webhooks are on."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.models import Connection
from orders.sources.base import Connector, ShopError

CHECK_EVERY = timedelta(hours=1)


def is_due(connection: Connection) -> bool:
    """Also after a failure, which the check may explain better."""
    checked_at = connection.checked_at
    return not checked_at or checked_at < timezone.now() - CHECK_EVERY or connection.failures > 0


def check(connector: Connector) -> bool:
    """Returns whether the shop shows orders or customer data that it did not at the last check."""
    row, access = connector.connection, connector.check()
    sees_further = row.visible_days is not None and access.visible_days is None
    shows_more = sees_further or bool(set(row.withheld) - set(access.withheld))
    row.note(
        order_count=access.order_count,
        visible_days=access.visible_days,
        withheld=access.withheld,
        warnings=access.warnings,
    )
    subscribe(connector)
    row.note(checked_at=timezone.now())
    return shows_more


def subscribe(connector: Connector) -> None:
    """Polling goes on without webhooks, so a failure is only noted."""
    row, fault = connector.connection, ""
    if not settings.PUBLIC_URL:
        fault = _("The shop needs an address to send them to: set VOICEAPP_PUBLIC_URL.")
    else:
        try:
            connector.subscribe(row.webhook_address)
        except ShopError as error:
            fault = str(error)
    row.note(has_webhooks=not fault, subscription_fault=fault)
