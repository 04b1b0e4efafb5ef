"""AfterShip's Tracking API. It asks a carrier only about numbers that have been registered."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from orders.models import Shipment, TrackingService
from orders.tracking.reports import Report, Scan
from tools import outbound
from tools.fields import lost_key_problem
from tools.registry import Json

VERSION = "2026-07"
DEADLINE_S = 10.0
FIRST_NEWS_WAIT_S = 5.0  # for a number that has just been registered
POLL_S = 1.0

_ALREADY_REGISTERED = 4003
_BAD_NUMBER_OR_CARRIER = (4005, 4008, 4010, 4011, 4012, 4017)
_GOING_BACK = ("Exception_010", "Exception_011")
_ONLY_HELD_UP = re.compile(r"delay|customs|documents", re.IGNORECASE)
State = Shipment.State
# "Pending" and "Expired" mean that the carrier has said nothing, yet or for a month.
_STATES = {
    "InfoReceived": State.LABEL_MADE,
    "InTransit": State.SHIPPED,
    "OutForDelivery": State.OUT_FOR_DELIVERY,
    "AttemptFail": State.FAILED,
    "AvailableForPickup": State.READY_FOR_PICKUP,
    "Delivered": State.DELIVERED,
    "Exception": State.FAILED,
}


class TrackingError(Exception):
    """Its text is for staff."""

    def __init__(self, cause: str, code: int = 0) -> None:
        super().__init__(cause)
        self.code = code


class AfterShip:
    """One short exchange with the service: all its requests share a deadline."""

    def __init__(self, service: TrackingService) -> None:
        self._service = service
        self._deadline = time.monotonic() + DEADLINE_S

    def check_key(self) -> None:
        self._send("GET", params={"limit": 1})

    def track(self, parcels: Sequence[Shipment], postcode: str) -> dict[str, Report]:
        """By tracking number. A parcel of which there is no news is left out."""
        found = self._find(parcels)
        unknown = [parcel for parcel in parcels if parcel.tracking_number not in found]
        new = [parcel for parcel in unknown if self._register(parcel, postcode)]
        until = min(time.monotonic() + FIRST_NEWS_WAIT_S, self._deadline - POLL_S)
        while new and time.monotonic() + POLL_S < until:
            time.sleep(POLL_S)
            found |= self._find(new)
            new = [parcel for parcel in new if not found.get(parcel.tracking_number)]
        return {number: report for number, report in found.items() if report}

    def _find(self, parcels: Sequence[Shipment]) -> dict[str, Report | None]:
        ours = {_bare(parcel.tracking_number): parcel.tracking_number for parcel in parcels}
        data = self._send("GET", params={"tracking_numbers": ",".join(ours)})
        found: dict[str, Report | None] = {}
        try:
            for tracking in data["trackings"]:
                # A number may be registered with several carriers, of which one knows it.
                if number := ours.get(_bare(tracking["tracking_number"])):
                    found[number] = found.get(number) or _report(tracking)
        except (AttributeError, KeyError, TypeError):
            raise TrackingError(_("The answer is not one of AfterShip's.")) from None
        return found

    def _register(self, parcel: Shipment, postcode: str) -> bool:
        """AfterShip tells most carriers by the number. Some need naming, or a postcode."""
        hints = {"slug": slugify(parcel.carrier), "destination_postal_code": postcode}
        for more in ({}, {name: hint for name, hint in hints.items() if hint}):
            try:
                self._send("POST", json={"tracking_number": _bare(parcel.tracking_number), **more})
            except TrackingError as error:
                if error.code in _BAD_NUMBER_OR_CARRIER:
                    continue
                if error.code != _ALREADY_REGISTERED:
                    raise
            return True
        return False

    def _send(self, method: str, **body: Any) -> Json:
        if problem := lost_key_problem(self._service.key):
            raise TrackingError(problem)
        url = f"{self._service.url.rstrip('/')}/tracking/{VERSION}/trackings"
        headers = {"as-api-key": self._service.key}
        left_s = max(self._deadline - time.monotonic(), 0.1)
        try:
            reply = outbound.send(method, url, timeout_s=left_s, headers=headers, **body)
        except outbound.OutboundError as error:
            raise TrackingError(str(error)) from None
        if reply.status_code == 401:
            raise TrackingError(_("AfterShip does not accept this key."))
        try:
            answer = reply.json()
            if reply.is_success:
                return dict(answer["data"])
            code, message = int(answer["meta"]["code"]), str(answer["meta"]["message"])
        except (KeyError, TypeError, ValueError):
            raise TrackingError(_("The answer is not one of AfterShip's.")) from None
        raise TrackingError(f"{code}: {message.replace(self._service.key, '…')[:300]}", code)


def _report(tracking: Json) -> Report | None:
    if not (state := _STATES.get(tracking["tag"])):
        return None
    is_going_back = bool(tracking.get("return_to_sender")) or tracking.get("subtag") in _GOING_BACK
    if is_going_back:  # its arrival at the shop may be tagged as a delivery
        state = State.FAILED
    elif tracking["tag"] == "Exception" and _ONLY_HELD_UP.search(_text(tracking, "subtag_message")):
        state = State.DELAYED
    last = (tracking.get("checkpoints") or [{}])[-1]
    estimate = tracking.get("latest_estimated_delivery") or {}
    expected = _moment(_text(estimate, "datetime") or _text(estimate, "datetime_max"))
    delivered_at = _moment(_text(tracking, "shipment_delivery_date"))
    if delivered_at and timezone.is_naive(delivered_at):
        delivered_at = timezone.make_aware(delivered_at)
    point = _text(tracking, "pickup_location") or _text(last, "location")
    return Report(
        state,
        scan=None if state == State.LABEL_MADE else _scan(last),
        expected_on=expected.date() if expected else None,
        delivered_at=delivered_at if state == State.DELIVERED else None,
        pickup_point=point if state == State.READY_FOR_PICKUP else "",
        is_going_back=is_going_back,
    )


def _scan(checkpoint: Json) -> Scan | None:
    """Not its message, which is in the carrier's language and may name whoever signed."""
    when = _text(checkpoint, "checkpoint_time")
    if not (moment := _moment(when)):
        return None
    town = _text(checkpoint, "city")
    at = moment.time() if "T" in when else None
    return Scan(moment.date(), at, town.title() if town.isupper() else town)


def _moment(text: str) -> datetime | None:
    """Carriers give a day, a local time, or a time with its offset."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None


def _text(fields: Json, name: str) -> str:
    return " ".join(str(fields.get(name) or "").replace("\0", "").split())[:200]


def _bare(number: str) -> str:
    return re.sub(r"[\s,]", "", number).upper()
