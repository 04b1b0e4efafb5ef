import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from babel.dates import format_date, format_datetime, format_timedelta
from babel.numbers import format_currency, format_percent
from django import template
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.formats import number_format
from django.utils.translation import get_language

from voiceapp.desk import inbox, phones
from voiceapp.desk.live import availability
from voiceapp.desk.views.navigation import SECTIONS

register = template.Library()

TONES = {
    **dict.fromkeys(["resolved", "done", "operator", "delivered"], "good"),
    **dict.fromkeys(["agent", "transferred", "running", "waiting", "sent", "shipped"], "accent"),
    **dict.fromkeys(["queued", "callback", "with_staff", "refused", "open", "on_hold"], "warn"),
    **dict.fromkeys(["abandoned", "unresolved", "failed", "unknown"], "bad"),
}


@register.inclusion_tag("desk/parts/sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    request = context["request"]
    pages = [page for page in SECTIONS if request.role >= page.role]
    *_, nearest = (page for page in pages if request.path.startswith(str(page.url)))
    is_elsewhere = nearest is pages[0] and request.path != nearest.url  # all are under the board
    return {
        "request": request,
        "pages": pages,
        "current": None if is_elsewhere else nearest,
        "open_tasks": inbox.open_cases().count(),
        "available": availability.is_available(request.user),
    }


@register.filter
def tone(state: str) -> str:
    """The colour of a state's badge."""
    return TONES.get(state, "")


@register.filter
def duration(ms: int | None) -> str:
    if ms is None:
        return "–"
    return f"{ms}\xa0ms" if ms < 1000 else f"{number_format(round(ms / 1000, 1), 1)}\xa0s"


@register.filter
def since(moment: datetime | None, start: datetime) -> str:
    """Minutes and seconds, as on a stopwatch."""
    if moment is None:
        return "–"
    minutes, seconds = divmod(max(0, int((moment - start).total_seconds())), 60)
    return f"{minutes}:{seconds:02}"


@register.filter(expects_localtime=True)
def dated(when: date | None, pattern: str = "d MMM y, HH:mm") -> str:
    """By a CLDR pattern. Django's own short months have capitals in every language."""
    if not when:
        return ""
    format = format_datetime if isinstance(when, datetime) else format_date
    return format(when, pattern, locale=get_language())


@register.filter
def roughly(time: timedelta | None) -> str:
    if time is None:
        return "–"
    return format_timedelta(time, threshold=2, format="short", locale=get_language())


@register.filter
def money(amount: float | Decimal, currency: str) -> str:
    return format_currency(amount, currency, locale=get_language())


@register.filter
def share(part: int, whole: int) -> str:
    return format_percent(part / whole, locale=get_language())


@register.filter
def pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


@register.filter
def name(user: Any) -> str:
    return user.get_full_name() or user.get_username()


@register.filter
def contact_link(contact: str) -> str:
    """Nothing, unless it is just a phone number or just an email address."""
    if number := phones.plain(contact):
        return f"tel:{number}"
    try:
        validate_email(contact)
    except ValidationError:
        return ""
    return f"mailto:{quote(contact, safe='@')}"
