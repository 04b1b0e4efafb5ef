"""Whether orders still come in from the shops."""

from collections.abc import Iterator

from django.utils import timezone
from django.utils.timesince import timesince

from orders.models import Connection, Source
from voiceapp.doctor.findings import Finding, fault, ok, warning


def sources() -> Iterator[Finding]:
    for connection in Connection.objects.all():
        yield from _connection(connection)
    for source in Source.objects.exclude(fault=""):
        yield warning(f"The webhook of “{source}”: {source.fault}")
    for source in Source.objects.filter(connection=None):
        yield from (warning(f"The webhook of “{source}”: {t}") for t in source.left_out_warnings())


def _connection(connection: Connection) -> Iterator[Finding]:
    name = f"The connected shop “{connection}”"
    read = f"last read {timesince(at)} ago" if (at := connection.synced_at) else "never read"
    match connection.state:
        case Connection.State.OFF:
            yield warning(f"{name} is switched off, and was {read}.")
            return
        case Connection.State.FAILING:
            retry = f"{timezone.localtime(connection.due_at):%H:%M}"
            yield fault(
                f"{name} is failing, and was {read}. {connection.sync_fault} Next try: {retry}."
            )
        case Connection.State.STALE:
            yield fault(
                f"{name} is stale: it was {read}. Run the server or, with REDIS_URL, Celery's "
                "beat and a worker on the background queue. `voiceapp sync_orders` reads it now."
            )
        case Connection.State.LOADING:
            yield ok(f"{name} is loading: {connection.orders_read()} orders so far.")
        case _:
            yield ok(f"{name} is up to date.")
    yield from (warning(f"{name}: {text}") for text in connection.all_warnings())
