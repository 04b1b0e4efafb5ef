"""The tool that tells a shop's delivery options."""

from itertools import groupby

from babel.dates import get_day_names
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from orders import rules
from orders.agent_tools.parameters import Words
from orders.models import DeliveryOption
from orders.speech.dates import clock, language, listed, locale
from orders.speech.refusals import for_a_person
from orders.wording.matters import is_about
from tools.registry import Json, ToolContext, tool

MOST_IN_FULL = 3  # with more options, only how long each takes is told


@tool
def delivery_schedule(context: ToolContext, words: Words = "") -> Json:
    """Tell the shop's delivery options: how long each takes, and on which days and at what times
    it delivers. It also tells how many days a customer has to return an order. It knows no prices
    or countries. For the date of one order, use check_order.
    """
    window = _return_window()
    if window and is_about("return_period", words):
        return {"summary": window}
    if is_about("return_period", words) or is_about("beyond_schedule", words):
        raise for_a_person(_("I don't have that information."), "no_answer")
    options = rules.delivery_options(context.call_id)
    if not options:
        raise for_a_person(_("I don't have our delivery times."), "no_answer")
    told = _told if len(options) <= MOST_IN_FULL else lambda option: f"{_duration(option)}."
    by_shop = [(shop, " ".join(map(told, its))) for shop, its in groupby(options, lambda o: o.shop)]
    named = " ".join(_("At %(shop)s: %(options)s") % {"shop": s, "options": o} for s, o in by_shop)
    return {
        "summary": named if len(by_shop) > 1 else by_shop[0][1],
        "options": [
            {"name": _name(option), "min_days": option.min_days, "max_days": option.max_days}
            for option in options
        ],
    }


def _return_window() -> str:
    """Nothing, unless every shop has the same one."""
    days, *others = rules.return_windows() or {0}
    sentence = _("You can ask for a return within %(days)d days of delivery.")
    return sentence % {"days": days} if days and not others else ""


def _duration(option: DeliveryOption) -> str:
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
    return opening % facts


def _told(option: DeliveryOption) -> str:
    clauses = [_duration(option)]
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
