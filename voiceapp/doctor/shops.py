"""Whether orders come in from the shops, and which rules callers are told."""

from collections.abc import Iterator

from django.db.models import Max
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from orders.models import Connection, Shop, Source
from orders.rules import delivery_options, return_windows
from voiceapp.doctor.findings import Finding, fault, ok, todo, warning


def orders() -> Iterator[Finding]:
    shops = Shop.objects.filter(is_demo=False).annotate(fresh_at=Max("sources__fresh_at"))
    counts = {shop: count for shop in shops if (count := shop.orders.count())}
    if not counts:
        yield todo(_("None of your orders is here yet. Connect your shop, or import an export."))
    for shop, count in counts.items():
        yield ok(_("Orders of “%(shop)s”: %(count)d.") % {"shop": shop, "count": count})
        is_connected = Connection.objects.filter(shop=shop).exists()
        if shop.fresh_at and shop.is_stale(shop.fresh_at) and not is_connected:
            stale = _(
                "The latest news of “%(shop)s” is %(age)s old, and callers are told so. "
                "Import a newer export, or connect the shop."
            )
            yield warning(stale % {"shop": shop, "age": timesince(shop.fresh_at, depth=1)})


def rules() -> Iterator[Finding]:
    options = delivery_options(call_id="")
    names = ", ".join(dict.fromkeys(map(str, options)))
    if not options:
        yield todo(_("You have no delivery option, so delivery times come only from documents."))
    elif options[0].shop.is_demo:
        yield todo(_("Callers hear the demo's delivery options until you add your own."))
    else:
        yield ok(_("Delivery options: %s.") % names)
    if windows := return_windows():
        yield ok(_("Return window, in days: %s.") % ", ".join(map(str, sorted(windows))))


def sources() -> Iterator[Finding]:
    for connection in Connection.objects.all():
        yield from _connection(connection)
    webhook = _("The webhook of “%(name)s”: %(problem)s")
    for source in Source.objects.exclude(fault=""):
        yield warning(webhook % {"name": source, "problem": source.fault})
    for source in Source.objects.filter(connection=None):
        for problem in source.left_out_warnings():
            yield warning(webhook % {"name": source, "problem": problem})


def _connection(connection: Connection) -> Iterator[Finding]:
    at = connection.synced_at
    about = {
        "name": _("The connected shop “%s”") % connection,
        "read": _("last read %s ago") % timesince(at) if at else _("never read"),
    }
    match connection.state:
        case Connection.State.OFF:
            yield warning(_("%(name)s is switched off, and was %(read)s.") % about)
            return
        case Connection.State.FAILING:
            retry = f"{timezone.localtime(connection.due_at):%H:%M}"
            text = _("%(name)s is failing, and was %(read)s. %(cause)s Next try: %(retry)s.")
            yield fault(text % (about | {"cause": connection.sync_fault, "retry": retry}))
        case Connection.State.STALE:
            text = _(
                "%(name)s is stale: it was %(read)s. Run the server or, with REDIS_URL, Celery's "
                "beat and a worker on the background queue. `voiceapp sync_orders` reads it now."
            )
            yield fault(text % about)
        case Connection.State.LOADING:
            text = _("%(name)s is loading: %(count)s orders so far.")
            yield ok(text % (about | {"count": connection.orders_read()}))
        case _:
            yield ok(_("%(name)s is up to date.") % about)
    yield from (warning(f"{about['name']}: {text}") for text in connection.all_warnings())
