"""The tool that asks the carrier."""

from typing import Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from orders import progress
from orders.access import lookup
from orders.agent_tools.parameters import WhichOrder, Words
from orders.agent_tools.query import Query
from orders.models import Case, Order, Shipment, TrackingService
from orders.models.order import ON_THE_WAY
from orders.speech import case_news, descriptions, facts
from orders.speech.dates import clock, on_day
from orders.tracking import demo, reports
from orders.tracking.aftership import AfterShip, TrackingError
from orders.tracking.reports import Report
from tools.registry import Json, ToolContext, ToolError, tool

# A scan in these states is at the customer's door, and a proof does not unlock their address.
_AT_THE_DOOR = (Shipment.State.FAILED, Shipment.State.DELIVERED)
_KIND = Case.Kind.DELIVERY_PROBLEM.value


@tool
def track_parcel(context: ToolContext, words: Words = "", **which: Unpack[WhichOrder]) -> Json:
    """Ask the carrier for a parcel's last scan, its delivery estimate and any pick-up point. Call
    it with whatever the caller has given: it says if it needs the number or a proof. For an
    order's status, use check_order.
    """
    order = Query(context, which, words).order(ON_THE_WAY)
    parcels = descriptions.parcels_of(order)[: descriptions.MOST_TOLD]
    if tracked := [parcel for parcel in parcels if parcel.tracking_number]:
        opening, news = _ask_carrier(order, tracked)
        order.refresh_from_db()
    elif order.status in ON_THE_WAY:
        opening, news = _("I have no tracking number for it, so I can't ask the carrier."), {}
    else:
        opening, news = descriptions.headline(order), {}
    sentences = [opening]
    for place, parcel in enumerate(parcels, 1):
        story = _last_scan(news[parcel.tracking_number]) if parcel.tracking_number in news else ""
        if story and len(parcels) > 1:
            story = _("Parcel %(place)d: %(story)s") % {"place": place, "story": story}
        sentences.append(story)
    sentences += [facts.when(order), "" if news else descriptions.staleness([order])]
    answer = descriptions.brief(order)
    if answered := lookup.outcomes_told(context, order).filter(Case.about(_KIND)).first():
        sentences.append(case_news.outcome(answered))
    else:
        answer |= _offer_to_chase(context, order)
    # For an order that has ended, the answer to "when" is the headline.
    answer["summary"] = " ".join(filter(None, dict.fromkeys(sentences)))
    return answer | {"simulated": True} if order.shop.is_demo else answer


def _ask_carrier(order: Order, parcels: list[Shipment]) -> tuple[str, dict[str, Report]]:
    """How the answer opens, and the carrier's reports by tracking number."""
    number = {"number": order.number}
    if order.shop.is_demo:
        opening = _("Here is what the demo’s simulated carrier says of order %(number)s.")
        return opening % number, demo.track(order, parcels)
    if not (service := TrackingService.objects.first()):
        raise ToolError(_("Parcel tracking is not set up."), code="not_set_up")
    ours = _("Here is what our records show for order %(number)s.") % number
    try:
        news = AfterShip(service).track(parcels, order.postcode)
    except TrackingError as error:
        TrackingService.objects.update(fault=f"{timezone.localtime():%Y-%m-%d %H:%M}: {error}")
        return " ".join([_("I can't reach the carrier just now."), ours]), {}
    if service.fault:
        TrackingService.objects.update(fault="")
    if not news:
        return " ".join([_("I have no news of it from the carrier."), ours]), {}
    reports.record(order, news)
    return _("Here is what the carrier says of order %(number)s.") % number, news


def _last_scan(report: Report) -> str:
    if report.is_going_back:
        return _("It is being returned to us.")
    if not (scan := report.scan) or report.state == Shipment.State.DELIVERED:
        return ""
    when = on_day(scan.day)
    if scan.at:
        when = _("%(on_day)s, at %(time)s") % {"on_day": when, "time": clock(scan.at)}
    if scan.town and report.state not in _AT_THE_DOOR:
        return _("It was last scanned in %(town)s %(when)s.") % {"town": scan.town, "when": when}
    return _("It was last scanned %(when)s.") % {"when": when}


def _offer_to_chase(context: ToolContext, order: Order) -> Json:
    chased = lookup.cases_told(context, order).filter(Case.about(_KIND), state=Case.State.OPEN)
    if not progress.needs_chasing(order) or chased.exists():
        return {}
    return {
        "offer": "report_problem",
        "offer_question": _("Shall I ask our team to chase it?"),
        "offer_arguments": {"kind": _KIND, "order_number": order.number},
    }
