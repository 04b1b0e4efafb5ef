"""The calls that concern a customer, and whether each is surely theirs.

One is theirs if it was signed in as them, proved their order, or came from a phone that nobody
else is known to use. Anyone can say a name or leave a number, so it takes two such clues. A sign
of another customer outweighs all of these.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from orders.emails import mailbox
from orders.models import Case
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.desk import phones
from voiceapp.desk.history.timeline import topics_of
from voiceapp.desk.inbox import uuids
from voiceapp.desk.live.callers import Caller, callers_of, proved_calls
from voiceapp.desk.privacy.mentions import Clue, Mention
from voiceapp.desk.privacy.selection import MOST_OF_A_KIND
from voiceapp.desk.privacy.subject import Match, Subject, mentioned


@dataclass
class Evidence:
    is_proved: bool = False
    came_from: str = ""  # their phone, if it did
    left: str = ""  # their phone, if it was given for a case
    gave_contact: bool = False  # that, or their email address
    mentions: set[Mention] = field(default_factory=set)
    clues: set[Clue] = field(default_factory=set)  # those that the caller gave
    quote: str = ""


class CallSearch:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.evidence: dict[UUID, Evidence] = defaultdict(Evidence)
        self._to_read = subject.may_be_in(Call)
        self._note_proofs()
        self._note_phones()
        self._note_contacts()
        self._note_transcripts()
        self._note_tool_runs()
        self.is_cut_short = len(self.evidence) > MOST_OF_A_KIND

    def calls(self) -> list[Match]:
        """The latest first, with those that start ticked before the others."""
        found = self.evidence
        ids = sorted(found, key=lambda id: (not found[id].is_proved, -len(found[id].clues)))
        calls = list(Call.objects.filter(pk__in=ids[:MOST_OF_A_KIND]).order_by("-started_at"))
        callers, topics = callers_of(calls), topics_of(calls)
        shared = self.subject.phones_of_others()
        for other in filter(self._other_customer, callers):
            shared |= {other.phone, found[other.call.pk].left}
        matches = [
            Match(
                caller.call,
                list(self._reasons(caller)),
                self._other_customer(caller) or self.subject.doubt or self._doubt(caller, shared),
                quote=found[caller.call.pk].quote or topics.get(caller.call.pk, ""),
            )
            for caller in callers
        ]
        return sorted(matches, key=lambda match: bool(match.doubt))

    def runs_outside_calls(self) -> Iterator[Match]:
        """Trials in the admin. One that was given their details is about them."""
        mentions = self.subject.mentions
        in_a_call = Exists(Call.objects.filter(pk=OuterRef("call_id")))
        for run in ToolRun.objects.filter(~in_a_call, config=None).order_by("-started_at"):
            given = mentions.in_json(run.arguments)
            if found := given | mentions.in_json(run.output):
                is_theirs = any(clue is not Clue.NAME for clue, _value in given)
                doubt = "" if is_theirs else _("Only a mention, which anyone could make")
                yield Match(run, mentioned(found), self.subject.doubt or doubt)

    def _note_proofs(self) -> None:
        orders = self.subject.orders | self.subject.in_other_names
        for id in proved_calls(self.subject.emails, orders):
            self.evidence[id].is_proved = True

    def _note_phones(self) -> None:
        calls = Call.objects.filter(pk__in=self._to_read, channel=Call.Channel.PHONE)
        for id, number in calls.values_list("pk", "address").iterator():
            if self.subject.has_phone(number):
                self.evidence[id].came_from = number
                self.evidence[id].clues.add(Clue.PHONE)

    def _note_contacts(self) -> None:
        """Those given for a case, which are masked in the call itself."""
        cases = Case.objects.filter(pk__in=self.subject.may_be_in(Case)).exclude(contact="")
        for call_id, name, contact in cases.values_list("call_id", "name", "contact").iterator():
            if not (mentions := self.subject.mentions_in_contact(contact)):
                continue
            for id in Call.objects.filter(pk__in=uuids([call_id])).values_list("pk", flat=True):
                evidence = self.evidence[id]
                evidence.gave_contact = True
                named = self.subject.mentions.in_text(name)
                evidence.clues |= self.subject.clues_in(mentions | named)
                if self.subject.has_phone(contact):
                    evidence.left = contact
                else:
                    evidence.mentions |= mentions

    def _note_transcripts(self) -> None:
        entries = Entry.objects.filter(call__in=self._to_read).exclude(text="")
        for id, kind, text in entries.values_list(_as_text("call"), "kind", "text").iterator():
            if mentions := self.subject.mentions.in_text(text):
                evidence = self.evidence[UUID(id)]
                if kind == Entry.Kind.CALLER:
                    evidence.clues |= self.subject.clues_in(mentions)
                    evidence.quote = evidence.quote or text
                evidence.mentions |= mentions

    def _note_tool_runs(self) -> None:
        runs = ToolRun.objects.filter(call_id__in=self._to_read)
        for id, *data in runs.values_list(_as_text("call_id"), "arguments", "output").iterator():
            if mentions := self.subject.mentions.in_json(data):
                self.evidence[UUID(id)].mentions |= mentions

    def _reasons(self, caller: Caller) -> Iterator[str]:
        evidence = self.evidence[caller.call.pk]
        if caller.call.email in self.subject.emails:
            yield _("Signed in as %(email)s") % {"email": caller.call.email}
        elif proved := [order.number for order in caller.orders if order in self.subject.orders]:
            yield _("Proved order %(number)s") % {"number": ", ".join(proved)}
        if evidence.came_from:
            yield _("Called from %(phone)s") % {"phone": evidence.came_from}
        if evidence.left:
            yield _("Left the number %(phone)s") % {"phone": evidence.left}
        if not evidence.is_proved:
            yield from mentioned(evidence.mentions)

    def _other_customer(self, caller: Caller) -> str:
        if mailbox(caller.call.email) and caller.call.email not in self.subject.emails:
            return _("Signed in as someone else: %(email)s") % {"email": caller.call.email}
        if others := [order.number for order in caller.orders if order not in self.subject.orders]:
            return _("Proved someone else’s order: %(number)s") % {"number": ", ".join(others)}
        return ""

    def _doubt(self, caller: Caller, shared_phones: set[str]) -> str:
        evidence = self.evidence[caller.call.pk]
        if evidence.is_proved:
            if self.subject.in_other_names and not caller.orders:
                return _("Someone else may use this email address too")
            return ""
        if phones.ending(caller.phone) and self.subject.phones and not evidence.came_from:
            return _("Called from another number: %(phone)s") % {"phone": caller.phone}
        is_shared = phones.among(evidence.came_from or evidence.left, shared_phones)
        if is_shared and not evidence.clues & {Clue.NAME, Clue.EMAIL}:
            return _("Someone else uses this number too")
        if len(evidence.clues) > 1:
            return ""
        if evidence.left and not evidence.came_from and self.subject.people.fitting:
            return _("Anyone could have left this number")
        # Of a caller with no orders, the way to reach them is all that is known.
        if evidence.came_from or (evidence.gave_contact and not self.subject.people.fitting):
            return ""
        return _("Only a mention, which anyone could make")


def _as_text(column: str) -> Cast:
    """Making a UUID of every row's id would take longer than searching its text."""
    return Cast(column, TextField())
