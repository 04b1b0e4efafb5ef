"""One open page of the desk: the call that its operator hears or holds, and what they do to it.

This is the socket's work that touches the database, so all of it is synchronous.
"""

import time
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _
from pydantic import BaseModel, StringConstraints

from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.desk import audit, inbox, sessions
from voiceapp.desk.audit import Action
from voiceapp.desk.live import availability
from voiceapp.desk.live.callers import callers_of
from voiceapp.desk.roles import Role

MOST_CHARACTERS = 1000
RECORD_HEARTBEAT_EVERY_S = 3


class Command(BaseModel):
    type: Literal[
        "here",
        "watch",
        "available",
        "listen",
        "stop_listening",
        "take",
        "hand_back",
        "write",
        "hang_up",
    ]
    call: UUID | None = None
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MOST_CHARACTERS)] = ""
    on: bool = False


class Forbidden(Exception):
    """The operator has signed out, or lost their role."""


class Declined(Exception):
    """Its text is for the operator."""


class OperatorSession:
    def __init__(self, user: User, session_key: str, language: str) -> None:
        self.user, self.language = user, language
        self.call_id: UUID | None = None  # the call that is heard
        self.holding = False  # and taken over
        self._session_key = session_key
        self._id = uuid4().hex
        self._heartbeat_at = -float("inf")

    def check(self) -> Role:
        """Check the login and role again: either may have changed since the socket opened.

        An operator who changes their own password keeps this socket until their call is over.
        """
        if not (role := sessions.role_in(self._session_key, or_its_successor=self.holding)):
            raise Forbidden
        return role

    def status(self) -> dict[str, Any]:
        """Record a heartbeat, let go of a call that has moved on, and return the page's status."""
        self.check()
        if time.monotonic() - self._heartbeat_at >= RECORD_HEARTBEAT_EVERY_S:
            self._heartbeat_at = time.monotonic()
            availability.record_heartbeat(self.user, on_call=self.holding)
            availability.requeue_stranded_callers()
        held = self._held()
        if self.call_id:
            if (held if self.holding else live_calls()).filter(pk=self.call_id).exists():
                control.listen(self.call_id, self._id)
            else:
                self._switch_to(None)
        queue, available = list(control.queue()), availability.is_available(self.user)
        rung = callers_of(queue[:1]) if queue and available and not held.exists() else []
        with translation.override(self.language):
            return {
                "type": "status",
                "available": available,
                "waiting": len(queue),
                "tasks": inbox.open_cases().count(),
                "ringing": {"call": rung[0].call.pk, "caller": rung[0].name} if rung else None,
                "hearing": self.call_id,
                "holding": self.holding,
            }

    def execute(self, command: Command) -> None:
        role = self.check()
        with translation.override(self.language):
            match command.type:
                case "available":
                    availability.set_available(self.user, command.on)
                case "listen":
                    self._listen(_live_call(command))
                case "stop_listening" if not self.holding:
                    self._switch_to(None)
                case "take" if not (self.holding and command.call == self.call_id):
                    self._take(_live_call(command))
                case "hand_back" if self.call_id and self.holding:
                    if control.hand_back(self.call_id, self.user):
                        audit.log(self.user, Action.HAND_BACK, self.call_id)
                    self._switch_to(None)
                case "write" if command.text:
                    self._write(_live_call(command), command.text)
                case "hang_up":
                    self._hang_up(_live_call(command), role)

    def speak(self, audio: bytes) -> None:
        if self.call_id and self.holding:
            control.speak(self.call_id, self.user, audio)

    def leave(self) -> None:
        """On disconnection, a caller whom the operator held goes back to the head of the queue."""
        if self.call_id and self.holding:
            control.requeue(self.call_id, self.user)
        self._switch_to(None)

    def _listen(self, call: Call) -> None:
        self._require_no_held_call()
        audit.log(self.user, Action.LISTEN, call.pk)
        self._switch_to(call.pk)

    def _take(self, call: Call) -> None:
        self._require_no_held_call()
        availability.record_heartbeat(self.user, on_call=True)
        if not control.take_over(call.pk, self.user):
            raise Declined(_("A colleague has taken this call."))
        self._switch_to(call.pk, holding=True)
        audit.log(self.user, Action.TAKE_OVER, call.pk)

    def _write(self, call: Call, text: str) -> None:
        """To the caller if we hold the call, and otherwise to the agent."""
        if self.holding and call.pk == self.call_id:
            control.say(call.pk, self.user, text)
        elif call.state == Call.State.AGENT:
            audit.log(self.user, Action.HINT, call.pk)
            control.hint(call.pk, text)
        else:
            raise Declined(_("The agent does not have this call, so it cannot take a hint."))

    def _hang_up(self, call: Call, role: Role) -> None:
        is_a_colleagues = call.state == Call.State.OPERATOR and call.operator_id != self.user.pk
        if is_a_colleagues and role < Role.SUPERVISOR:
            raise Declined(_("Only a supervisor can end a colleague’s call."))
        audit.log(self.user, Action.HANG_UP, call.pk)
        control.hang_up(call.pk)

    def _held(self) -> QuerySet[Call]:
        """On any of the operator's pages."""
        return Call.objects.filter(state=Call.State.OPERATOR, operator=self.user)

    def _require_no_held_call(self) -> None:
        if self._held().exists():
            raise Declined(_("Hand back or end the call that you are on first."))

    def _switch_to(self, call_id: UUID | None, *, holding: bool = False) -> None:
        if self.call_id and self.call_id != call_id:
            control.listen(self.call_id, self._id, on=False)
        self.call_id, self.holding = call_id, holding


def live_calls() -> QuerySet[Call]:
    return Call.objects.filter(state__in=Call.LIVE, is_rehearsal=False)


def _live_call(command: Command) -> Call:
    if command.call and (call := live_calls().filter(pk=command.call).first()):
        return call
    raise Declined(_("This call has ended."))
