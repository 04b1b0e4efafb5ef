"""The tool that tells a shop's delivery options."""

from babel.dates import get_day_names
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders.models import DeliveryOption
from orders.speech.dates import clock, language, listed, locale
from orders.speech.refusals import for_a_person
from tools.registry import Json, ToolContext, tool

MOST_OPTIONS = 5


@tool
def delivery_schedule(context: ToolContext) -> Json:
    """Tell the shop's delivery options: how long each takes, and on which days and at what times
    it delivers. For the date of one order, use check_order.
    """
    options = list(DeliveryOption.objects.all()[:MOST_OPTIONS])
    if not options:
        raise for_a_person(_("I don't have our delivery times."), "no_schedule")
    return {
        "summary": " ".join(map(_told, options)),
        "options": [
            {"name": _name(option), "min_days": option.min_days, "max_days": option.max_days}
            for option in options
        ],
    }


def _told(option: DeliveryOption) -> str:
    facts = {"name": _name(option), "fewest": option.min_days, "most": option.max_days}
    if not option.max_days:
        opening = _("%(name)s arrives the same day")
    elif option.min_days < option.max_days:
        opening = _("%(name)s takes %(fewest)d to %(most)d working days")
    else:
        opening = ngettext(
            "%(name)s takes %(most)d working day",
            "%(name)s takes %(most)d working days",
            option.max_days,
        )
    clauses = [opening % facts]
    if option.order_by:
        clauses.append(_("if you order by %(time)s") % {"time": clock(option.order_by)})
    if option.weekdays:
        clauses.append(_("with deliveries %(days)s") % {"days": _days(option.weekdays)})
    if option.from_time and option.until_time:
        hours = {"start": clock(option.from_time), "end": clock(option.until_time)}
        clauses.append(_("between %(start)s and %(end)s") % hours)
    elif option.until_time:
        clauses.append(_("before %(time)s") % {"time": clock(option.until_time)})
    elif option.from_time:
        clauses.append(_("after %(time)s") % {"time": clock(option.from_time)})
    return ", ".join(clauses) + "."


def _name(option: DeliveryOption) -> str:
    return option.name_by_language.get(language()) or option.name


def _days(weekdays: str) -> str:
    names = [get_day_names(locale=locale())[int(number)] for number in weekdays]
    if len(names) == 7:
        return _("every day")
    if len(names) > 2 and weekdays in "0123456":
        return _("from %(first)s to %(last)s") % {"first": names[0], "last": names[-1]}
    return _("on %(day)s") % {"day": listed(names)}
