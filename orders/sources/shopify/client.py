"""Requests to Shopify: its access token, its rate limit and its errors."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

import httpx2
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.models import Connection
from orders.sources.base import Client, ShopError
from tools.fields import lost_key_problem
from tools.registry import Json

API_VERSION = "2026-10"
_RENEW_EARLY = timedelta(minutes=5)
_MOST_THROTTLES = 5
_SPARED_SHARE = 0.5  # of the rate limit's points, which a long read leaves for calls


class ShopifyClient(Client):
    def __init__(self, connection: Connection, within_s: float | None = None) -> None:
        super().__init__(connection, within_s)
        self.withheld: set[str] = set()  # the customer's fields that Shopify has left blank
        self._rested_at = 0.0

    def query(self, document: str, **variables: Any) -> Json:
        """The `data` of a query or a mutation. One that is throttled did not run, so is resent."""
        for _attempt in range(_MOST_THROTTLES):
            body = self._post({"query": document, "variables": variables})
            cost = body.get("extensions", {}).get("cost")
            errors = body.get("errors", [])
            if not any(_code(error) == "THROTTLED" for error in errors):
                break
            self.wait(_refill_s(cost, cost["requestedQueryCost"]) if cost else 1)
        if cost:
            spared = cost["throttleStatus"]["maximumAvailable"] * _SPARED_SHARE
            self._rested_at = time.monotonic() + _refill_s(
                cost, spared + cost["requestedQueryCost"]
            )
        for error in errors:
            if _code(error) == "ACCESS_DENIED" and "not approved to use" in error["message"]:
                self.withheld.add(error["path"][-1])
            else:
                raise _explained(error)
        return body["data"]

    def rest(self) -> None:
        """Wait until the last query could run again and still leave points for a call's."""
        self.wait(max(0, self._rested_at - time.monotonic()))

    def renew_token(self) -> None:
        """A new token also has the scopes that were granted since the last."""
        row = self.connection
        if not row.client_id:
            return
        form = {"client_id": row.client_id, "client_secret": row.client_secret}
        try:
            reply = self.send(
                "POST",
                "/admin/oauth/access_token",
                data=form | {"grant_type": "client_credentials"},
            )
        except ShopError as error:
            raise ShopError(str(error), permanent=error.permanent) from None  # nothing was changed
        if reply.status_code in (400, 401, 403):
            message = _(
                "Shopify refused the client ID and secret. Check them, and that the app is "
                "installed on this shop and belongs to the same organisation."
            )
            raise ShopError(message, permanent=True)
        grant = _json(reply, "access_token")
        expires_at = timezone.now() + timedelta(seconds=grant["expires_in"])
        row.note(access_token=grant["access_token"], token_expires_at=expires_at)

    def _post(self, request: Json) -> Json:
        row = self.connection
        expires_at = row.token_expires_at
        if not (row.access_token and expires_at and timezone.now() < expires_at - _RENEW_EARLY):
            self.renew_token()
        if problem := lost_key_problem(row.access_token):
            raise ShopError(problem, permanent=True)
        reply = self._post_once(request)
        if reply.status_code == 401 and row.client_id:
            self.renew_token()
            reply = self._post_once(request)
        if reply.status_code in (401, 403):
            raise ShopError(_("Shopify refused the access token."), permanent=True)
        return _json(reply, "data", "errors")

    def _post_once(self, request: Json) -> httpx2.Response:
        headers = {"X-Shopify-Access-Token": self.connection.access_token}
        path = f"/admin/api/{API_VERSION}/graphql.json"
        return self.send("POST", path, headers=headers, json=request)


def order_id(external_id: str) -> str:
    return f"gid://shopify/Order/{external_id}"


def _json(reply: httpx2.Response, *keys: str) -> Json:
    """Its body, which has one of these keys."""
    if reply.status_code in (402, 423):
        raise ShopError(_("Shopify has frozen or locked this shop."), permanent=True)
    with suppress(ValueError):
        body = reply.json()
        if reply.is_success and isinstance(body, dict) and body.keys() & keys:
            return body
    message = _("No Shopify shop answers at this address. Use the one that ends in myshopify.com.")
    raise ShopError(message, permanent=True)


def _code(error: Json) -> str:
    return error.get("extensions", {}).get("code", "")


def _refill_s(cost: Json, points: float) -> float:
    bucket = cost["throttleStatus"]
    lacking = min(points, bucket["maximumAvailable"]) - bucket["currentlyAvailable"]
    return max(0, lacking / bucket["restoreRate"])


def _explained(error: Json) -> ShopError:
    code, text = _code(error), error["message"][:300]
    if code == "THROTTLED":
        return ShopError(_("The shop is limiting our requests."))
    if code == "ACCESS_DENIED" and "not approved" in text:
        message = _(
            "Shopify withholds orders from this app. In the app's settings, under Access requests, "
            "switch on protected customer data, with name, email, phone and address."
        )
        return ShopError(message, permanent=True)
    is_its_fault = code in ("INTERNAL_SERVER_ERROR", "TIMEOUT")
    return ShopError(
        _("Shopify says: %(text)s") % {"text": text},
        permanent=not is_its_fault,
        unsure=is_its_fault,
        too_large=code in ("MAX_COST_EXCEEDED", "TIMEOUT"),
    )
