"""Whether a call has been through the whole installation."""

from collections.abc import Iterator

from django.db.models import Exists, Q
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from voiceapp.calls.models import Call, Entry
from voiceapp.doctor.findings import Finding, ok, todo, warning


def latest_call() -> Iterator[Finding]:
    """A caller who left before the agent had anything to answer shows nothing."""
    answered = Exists(Entry.of_outer_call(Entry.Kind.AGENT))
    if not (call := Call.objects.filter(answered | ~Q(failure="")).order_by("started_at").last()):
        yield todo(_("No call has been answered yet. Ask about one of your orders, and a policy."))
        return
    about = {
        "when": date_format(localtime(call.started_at), "j F Y, H:i"),
        "cause": call.failure,
    }
    if call.failure:
        yield warning(_("The latest call failed (%(when)s): %(cause)s") % about)
    else:
        yield ok(_("The latest call was answered (%(when)s).") % about)
