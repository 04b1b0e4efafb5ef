"""Requests to WooCommerce, in whichever way its host lets through."""

import json
from base64 import b64encode
from decimal import Decimal
from typing import Any, NamedTuple

import httpx2
from django.utils.html import strip_tags
from django.utils.translation import gettext as _

from orders.sources.base import Client, ShopError
from tools.registry import Json

_KEY_REFUSED = "woocommerce_rest_authentication_error"


class NoRoute(ShopError):
    """Nothing of WooCommerce's answers there."""


class Reply(NamedTuple):
    body: Any  # None for something that the shop does not have
    total: int = 0  # of a list, over all its pages


class WooCommerceClient(Client):
    def request(self, method: str, route: str, body: Json | None = None, **query: Any) -> Reply:
        """`route` follows `wc/v3/`. A refusal raises `ShopError`, in the shop's own words."""
        quirks = self.connection.quirks
        reply = self._send(method, route, body, query, quirks)
        # Neither of these failures ran anything, so even a change is safe to send again.
        if _is_not_the_api(reply) and (method == "GET" or reply.status_code == 404):
            quirks = quirks | {"plain_links": not quirks.get("plain_links")}
            reply = self._send(method, route, body, query, quirks)
        if _is_anonymous(reply):
            quirks = quirks | {"strips_header": not quirks.get("strips_header")}
            reply = self._send(method, route, body, query, quirks)
        answer = _read(reply)
        if quirks != self.connection.quirks:
            self.connection.note(quirks=quirks)
        return answer

    def _send(
        self, method: str, route: str, body: Json | None, query: Json, quirks: Json
    ) -> httpx2.Response:
        key, secret = self.connection.client_id, self.connection.client_secret
        path, headers = f"/wp-json/wc/v3/{route}", {"Cache-Control": "no-cache"}
        if quirks.get("plain_links"):
            path, query = "/", query | {"rest_route": f"/wc/v3/{route}"}
        if quirks.get("strips_header"):
            query = query | {"consumer_key": key, "consumer_secret": secret}
        else:
            headers["Authorization"] = "Basic " + b64encode(f"{key}:{secret}".encode()).decode()
        reply = self.send(method, path, headers=headers, params=query, json=body)
        if (moved := reply.request.url).host != httpx2.URL(self.connection.url).host:
            message = _("The shop redirects to %(address)s: use that address.")
            raise ShopError(message % {"address": f"{moved.scheme}://{moved.host}"}, permanent=True)
        return reply


def _body(reply: httpx2.Response) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(reply.content, parse_float=Decimal)
    except (ValueError, RecursionError):
        return None


def _error(reply: httpx2.Response) -> Json:
    body = _body(reply)
    return body if isinstance(body, dict) else {}


def _is_not_the_api(reply: httpx2.Response) -> bool:
    """With plain permalinks, /wp-json/ is a missing page or the home page."""
    return "json" not in reply.headers.get("Content-Type", "")


def _is_anonymous(reply: httpx2.Response) -> bool:
    """WooCommerce saw no key, or one that it does not know."""
    return reply.status_code == 401 and _error(reply).get("code") != _KEY_REFUSED


def _read(reply: httpx2.Response) -> Reply:
    if reply.is_success and (body := _body(reply)) is not None:
        return Reply(body, int(reply.headers.get("X-WP-Total", 0)))
    error = _error(reply)
    code, text = str(error.get("code", "")), strip_tags(str(error.get("message", "")))[:300]
    if reply.status_code == 404 and code.endswith("invalid_id"):
        return Reply(None)
    if not code or code == "rest_no_route":
        message = _(
            "WooCommerce's API does not answer at this address (status %(status)d). "
            "Give the shop's home page, and let us through any firewall in front of it."
        ) % {"status": reply.status_code}
        raise NoRoute(message, permanent=not reply.is_success, unsure=reply.is_success)
    if _is_anonymous(reply):
        message = _("WooCommerce does not know this consumer key. It takes keys only over HTTPS.")
        raise ShopError(message, permanent=True)
    raise ShopError(_("WooCommerce says: %(text)s") % {"text": text}, permanent=True)
