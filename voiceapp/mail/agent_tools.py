"""The tool that emails a customer their tracking link."""

from typing import Unpack

from django.conf import settings
from django.utils.translation import gettext as _

from orders.agent_tools.parameters import WhichOrder, Words
from orders.agent_tools.query import Query
from orders.models.order import ON_THE_WAY
from orders.speech import descriptions, refusals
from orders.tracking.links import link_to
from tools.registry import Json, ToolContext, ToolError, tool
from voiceapp.mail import customers, outbox
from voiceapp.mail.models import Email


def _mail_server() -> str:
    return "" if settings.EMAIL_SERVER else _("Needs a mail server: set EMAIL_URL")


@tool(lacks=_mail_server)
def email_tracking_link(
    context: ToolContext, words: Words = "", **which: Unpack[WhichOrder]
) -> Json:
    """Email the tracking link of an order's parcels, when the caller asks for it. It goes only to
    the address on the order, so never ask for one. Call it with whatever the caller has given: it
    says if it needs the number or a proof.
    """
    query = Query(context, which, words)
    order = query.order(ON_THE_WAY)
    parcels = [each for each in descriptions.parcels_of(order) if each.tracking_number]
    if not parcels:
        nothing = _("It has no tracking number yet, so I have nothing to send.")
        return descriptions.brief(order) | {"summary": f"{descriptions.headline(order)} {nothing}"}
    if not (address := customers.address_of(order)):
        reason = _("I can only email the address on the order, and it has none.")
        raise refusals.for_staff(reason, query.words)
    if not (settings.EMAIL_SERVER and customers.call_of(context.call_id)):
        return {"summary": _("This is a rehearsal, so nothing was changed.")}
    links = [(parcel, link_to(parcel)) for parcel in parcels]
    occasion, about = f"{context.call_id} {order.pk}", {"parcels": links}
    email = outbox.add(Email.Kind.TRACKING, occasion, address, context.language, about, order=order)
    if email.state == Email.State.WITHHELD:
        reason = _("We have sent several emails to that address today, so I can't send another.")
        raise ToolError(reason, code="too_many_emails")
    if email.is_given_up:
        raise refusals.for_staff(_("My email does not seem to have gone through."), query.words)
    if any(link for _parcel, link in links):
        summary = _("I am emailing the tracking link to the address on order %(number)s.")
    else:
        summary = _("I am emailing the tracking number to the address on order %(number)s.")
    only_there = _("I can't send it anywhere else.")
    summary = " ".join([summary % {"number": order.number}, only_there])
    return {"summary": summary, "order_number": order.number}
