"""Who is calling, worked out from the calls' records."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from orders.emails import mailbox
from orders.models import Case, Customer, Enquiry, Order
from tools.addresses import WITHHELD
from voiceapp.calls.models import Call


@dataclass(frozen=True)
class Caller:
    call: Call
    known_as: str
    orders: list[Order]  # those that the caller proved, or asked about while signed in
    left: str = ""  # the name, or else the number or address, that they gave for a case

    @property
    def phone(self) -> str:
        is_shown = self.call.channel == Call.Channel.PHONE and self.call.address != WITHHELD
        return self.call.address if is_shown else ""

    @property
    def identified_as(self) -> str:
        return self.known_as or self.call.email or self.phone or self.left

    @property
    def name(self) -> str:
        return self.identified_as or _("Unknown caller")


def callers_of(calls: Sequence[Call]) -> list[Caller]:
    """In three queries, however many calls there are."""
    emails = {mailbox(call.email) for call in calls}
    names = dict(Customer.objects.filter(email__in=emails).values_list("email", "name"))
    orders = defaultdict(list)
    enquiries = Enquiry.objects.filter(call_id__in=[str(call.pk) for call in calls])
    for enquiry in enquiries.select_related("order").order_by("at"):
        orders[enquiry.call_id].append(enquiry.order)
    cases = Case.objects.filter(call_id__in=[str(call.pk) for call in calls]).order_by("created_at")
    given = cases.values_list("call_id", "name", "contact")
    left = {call_id: name or contact for call_id, name, contact in given if name or contact}

    def caller(call: Call) -> Caller:
        theirs = orders[str(call.pk)]
        on_order = theirs[0].name if theirs and not mailbox(call.email) else ""
        return Caller(call, names.get(call.email) or on_order, theirs, left.get(str(call.pk), ""))

    return [caller(call) for call in calls]


def proved_calls(emails: Iterable[str], orders: Iterable[Order]) -> list[UUID]:
    """The calls that were signed in as one of these customers, or proved one of these orders."""
    signed_in = Call.objects.filter(email__in=emails).values_list("pk", flat=True)
    enquiries = Enquiry.objects.filter(order__in=orders).values_list("call_id", flat=True)
    return list({*signed_in, *map(UUID, enquiries)})
