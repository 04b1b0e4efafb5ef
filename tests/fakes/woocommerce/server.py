import html
import json
import re
from base64 import b64decode
from datetime import timedelta
from functools import partial

from tests.fakes.shop import ADA, ITEMS, FakeShop, Response
from tests.fakes.woocommerce import shapes
from tests.fakes.woocommerce.routes import ROUTES, RestError

KEY, SECRET = "ck_fake_consumer_key", "cs_fake_consumer_secret"
MOST_FAILURES = 6  # in a row. The next disables a webhook
_REFUSED = "woocommerce_rest_authentication_error"


class FakeWooCommerce(FakeShop):
    """A WooCommerce shop on loopback, to try voiceapp against."""

    kind = "woocommerce"
    stories = (*FakeShop.stories, "fulfil", "disable_webhooks")
    credentials = {"Consumer key": KEY, "Consumer secret": SECRET}

    def __init__(self, port=0):
        super().__init__(port)
        self.can_write = True  # the key
        self.strips_header = False  # Authorization, as some hosts do
        self.plain_links = False  # then there is no /wp-json/
        self.unreadable = []  # the ids of orders that the key may not read
        self.fulfilments, self.notes = {}, {}  # by order id

    # What happens in the shop. An order is a dict of its REST fields.

    def order(self, number):
        return self.orders[int(number) - shapes.NUMBER_AHEAD_OF_ID]

    def add_order(self, days_ago=0, items=ITEMS, **customer):
        """Returns its number, which is not its id."""
        with self.lock:
            number = self.new_number()
            order = shapes.order(number, self._ago(days_ago), items, ADA | customer)
            self.orders[order["id"]] = order
            self.notify("order.created", order)
        self.deliver()
        return number

    def ship(self, number, carrier="royal-mail", days_ago=0):
        """Complete an order, with a parcel as the Shipment Tracking plugin keeps it."""
        order, at = self.order(number), self._ago(days_ago)
        meta = [*order["meta_data"], shapes.tracking(order, carrier, at)]
        completed = shapes.dated("date_completed", at)
        self.change(order, days_ago, status="completed", meta_data=meta, **completed)
        self.deliver()

    def fulfil(self, number, carrier="royal-mail", lines=None):
        """Send a parcel with WooCommerce's own fulfilments, which leave the status alone."""
        order = self.order(number)
        parcels = self.fulfilments.setdefault(order["id"], [])
        parcels.append(shapes.fulfilment(order, len(parcels) + 1, carrier, self._ago(0), lines))
        state = "fulfilled" if lines is None else "partially_fulfilled"
        meta = [each for each in order["meta_data"] if each["key"] != "_fulfillment_status"]
        self.change(
            order, meta_data=[*meta, {"id": 1, "key": "_fulfillment_status", "value": state}]
        )
        self.deliver()

    def cancel(self, number):
        self.change(self.order(number), status="cancelled")
        self.deliver()

    def delete(self, number):
        """Move it to the bin."""
        with self.lock:
            order = self.order(number)
            order["status"] = "trash"
            self.notify("order.deleted", {"id": order["id"]})
        self.deliver()

    def disable_webhooks(self):
        for webhook in self.webhooks:
            webhook["status"] = "disabled"

    def change(self, order, days_ago=0, **fields):
        with self.lock:
            order.update(fields | shapes.dated("date_modified", self._ago(days_ago)))
            self.notify("order.updated", order)

    def notify(self, topic, payload):
        def headers(signature):
            return {"X-WC-Webhook-Topic": topic, "X-WC-Webhook-Signature": signature}

        for webhook in self.webhooks:
            if (webhook["topic"], webhook["status"]) == (topic, "active"):
                address, secret = webhook["delivery_url"], html.unescape(webhook["secret"])
                self.post_later(topic, address, payload, secret, headers, partial(_count, webhook))

    def _ago(self, days):
        return self.now() - timedelta(days=days)

    # The API.

    def answer(self, request):
        if request.path == "/" and "rest_route" in request.query:
            path = request.query["rest_route"]
        elif request.path.startswith("/wp-json/") and not self.plain_links:
            path = request.path.removeprefix("/wp-json")
        else:
            return Response(404, "<h1>Page not found</h1>")
        try:
            return self._dispatch(request, path)
        except RestError as error:
            return error.response

    def _dispatch(self, request, path):
        for method, pattern, function in ROUTES:
            if method == request.method and (found := re.fullmatch(f"/wc/v3/{pattern}", path)):
                self._authenticate(request)
                arguments = request.query | json.loads(request.body or "{}")
                result = function(self, arguments, *found.groups())
                return result if isinstance(result, Response) else Response(200, result)
        raise RestError(404, "rest_no_route", "No route was found matching the URL and method.")

    def _authenticate(self, request):
        key, secret = request.query.get("consumer_key"), request.query.get("consumer_secret")
        header = "" if self.strips_header else request.headers.get("Authorization", "")
        if not key and header.startswith("Basic "):
            key, _, secret = b64decode(header.removeprefix("Basic ")).decode().partition(":")
        if key != KEY:
            raise RestError(
                401, "woocommerce_rest_cannot_view", "Sorry, you cannot list resources."
            )
        if secret != SECRET:
            raise RestError(401, _REFUSED, "Consumer secret is invalid.")
        if request.method != "GET" and not self.can_write:
            raise RestError(401, _REFUSED, "The API key provided does not have write permissions.")


def _count(webhook, status):
    """WooCommerce never retries."""
    webhook["failures"] = 0 if 200 <= status < 303 else webhook["failures"] + 1
    if webhook["failures"] > MOST_FAILURES:
        webhook["status"] = "disabled"
