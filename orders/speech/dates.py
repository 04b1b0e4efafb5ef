"""Days, times and lists as they are said, in the active language and the shop's time zone."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Literal

from babel.dates import format_date
from babel.lists import format_list
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

_OBVIOUS_YEAR_DAYS = 180


def in_french() -> bool:
    return (get_language() or "").startswith("fr")


def locale() -> str:
    return "fr" if in_french() else "en_GB"


def local_day(when: date) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def day(when: date) -> str:
    """Such as "Tuesday 5 April", with the year if that is not obvious."""
    when = local_day(when)
    number = "'1er'" if when.day == 1 and in_french() else "d"
    year = " y" if abs((when - timezone.localdate()).days) > _OBVIOUS_YEAR_DAYS else ""
    return format_date(when, f"EEEE {number} MMMM{year}", locale=locale())


def on_day(when: date) -> str:
    is_today = local_day(when) == timezone.localdate()
    return (_("today, %(day)s") if is_today else _("on %(day)s")) % {"day": day(when)}


def clock(at: time) -> str:
    if in_french():
        return f"{at.hour} heure{'s' * (at.hour > 1)} {at.minute or ''}".strip()
    minutes = f":{at.minute:02}" if at.minute else ""
    return f"{at.hour % 12 or 12}{minutes} {'AM' if at.hour < 12 else 'PM'}"


def listed(items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
    return format_list(items, style, locale=locale())
