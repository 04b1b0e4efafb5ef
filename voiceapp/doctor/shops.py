"""Whether orders come in from the shops, and which rules callers are told."""

from collections.abc import Iterator

from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from orders.models import Connection, Shop, Source, Upload
from orders.rules import delivery_options, return_windows
from tools.models import ToolConfig
from voiceapp.calls.agents.usage import why_unused
from voiceapp.calls.models import Agent
from voiceapp.doctor.findings import Finding, fault, ok, page_of, todo, warning


def orders() -> Iterator[Finding]:
    shops = Shop.objects.filter(is_demo=False).annotate(fresh_at=Max("sources__fresh_at"))
    counts = {shop: count for shop in shops if (count := shop.orders.count())}
    yield from _waiting_uploads()
    if counts:
        yield from _told_by("check_order", _("their orders"))
    else:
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
        yield from _told_by("delivery_schedule", _("your delivery options"))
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


def _waiting_uploads() -> Iterator[Finding]:
    """A file that was given up for a later one is not waiting."""
    latest = {upload.shop_id: upload for upload in Upload.objects.reverse()}
    for upload in latest.values():
        if upload.state == Upload.State.CHECKED:
            text = _("“%s” is checked, but not imported yet. Open it, and press Import.")
            yield todo(text % upload, page_of(upload))


def _told_by(tool: str, subject: str) -> Iterator[Finding]:
    config, default = ToolConfig.objects.filter(name=tool).first(), Agent.objects.named(None)
    page = page_of(config) if config else reverse("admin:tools_toolconfig_add")
    if why := why_unused(tool):
        text = _("Callers cannot ask about %(subject)s, as %(tool)s is not in use: %(why)s.")
        yield warning(text % {"subject": subject, "tool": tool, "why": why.lower()}, page)
    elif default.enabled and not default.tools.filter(name=tool).exists():
        text = _("Callers cannot ask %(agent)s about %(subject)s, as it lacks %(tool)s.")
        yield warning(text % {"agent": default, "subject": subject, "tool": tool}, page)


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
