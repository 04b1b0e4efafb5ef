"""Days, times and lists as they are said, in the active language and the shop's time zone."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Literal

from babel.dates import format_date, format_time
from babel.lists import format_list
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tools.language import packs

_OBVIOUS_YEAR_DAYS = 180


def language() -> str:
    return packs.supported(get_language() or "")


def locale() -> str:
    return packs.read(language(), "speech.locale")


def local_day(when: date) -> date:
    return timezone.localdate(when) if isinstance(when, datetime) else when


def day(when: date) -> str:
    """Such as "Tuesday 5 April", with the year if that is not obvious."""
    when = local_day(when)
    year = " y" if abs((when - timezone.localdate()).days) > _OBVIOUS_YEAR_DAYS else ""
    return format_date(when, _pattern("day", when.day) + year, locale=locale())


def on_day(when: date) -> str:
    is_today = local_day(when) == timezone.localdate()
    return (_("today, %(day)s") if is_today else _("on %(day)s")) % {"day": day(when)}


def clock(at: time) -> str:
    pattern = _pattern("time" if at.minute else "on_the_hour", at.hour)
    return format_time(at, pattern, locale=language())  # a region may write "am", which is a word


def listed(items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
    return format_list(items, style, locale=locale())


def _pattern(name: str, number: int) -> str:
    patterns = packs.read(language(), f"speech.dates.{name}")
    return patterns.get(str(number), patterns["usual"])
