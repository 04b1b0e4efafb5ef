import json
import secrets
import threading
import time
from datetime import timedelta
from urllib.parse import parse_qsl

from tests.fakes.shop import ADA, ITEMS, FakeShop, Response
from tests.fakes.shopify import schema, shapes

CLIENT_ID, CLIENT_SECRET = "fake-client-id", "fake-client-secret"
LASTING_TOKEN = "shpat_fake_lasting_token"
TOKEN_LIFE_S = 86399
SCOPES = ["write_orders", "read_all_orders", "read_fulfillments", "write_returns"]


class FakeShopify(FakeShop):
    """A Shopify shop on loopback, to try voiceapp against."""

    kind = "shopify"
    stories = (*FakeShop.stories, "scan", "refund", "expire_tokens", "run_jobs")
    credentials = {
        "Client ID": CLIENT_ID,
        "Client secret": CLIENT_SECRET,
        "Or the lasting token": LASTING_TOKEN,
    }

    def __init__(self, port=0):
        super().__init__(port)
        self.scopes = list(SCOPES)
        self.withheld = []  # of "name", "email", "phone" and "address"; or "orders" for all
        self.restore_rate, self.most_points, self.most_a_query = 100, 2000, 1000
        self.most_paged = schema.MOST_PAGED
        self.throttled = 0  # how many queries were
        self.points, self._points_at = self.most_points, time.monotonic()
        self._tokens = {}  # when each expires
        self.job_delay_s = 1  # or None, for jobs to wait for `run_jobs`
        self.jobs_fail = False
        self.jobs, self._unrun = {}, []

    def has_scope(self, scope):
        return scope in self.scopes or scope.replace("read_", "write_") in self.scopes

    def visible(self, order):
        """Whether the app may see an order."""
        if "orders" in self.withheld:
            message = "This app is not approved to access the Order object."
            raise schema.refusal(message, "ACCESS_DENIED")
        is_recent = order["createdAt"] >= shapes.stamp(self.now() - timedelta(days=60))
        return is_recent or self.has_scope("read_all_orders")

    # What happens in the shop. An order is a dict of its GraphQL fields.

    def order(self, number):
        return self.orders[shapes.gid("Order", shapes.FIRST_ID + int(number))]

    def add_order(self, days_ago=0, items=ITEMS, **customer):
        """Returns its number, without the "#"."""
        with self.lock:
            number = self.new_number()
            order = shapes.order(number, self._ago(days_ago), items, ADA | customer)
            self.orders[order["id"]] = order
            self.notify("ORDERS_CREATE", shapes.order_webhook, order)
        self.deliver()
        return number

    def ship(self, number, carrier="DPD", status="FULFILLED", days_ago=0, lines=None):
        """`lines` are the places of the items in the parcel, if it does not hold them all."""
        with self.lock:
            order = self.order(number)
            parcel = shapes.fulfilment(order, self._ago(days_ago), carrier, status, lines)
            order["fulfillments"].append(parcel)
            sent = sum(each["totalQuantity"] for each in order["fulfillments"])
            is_whole = sent >= sum(line["currentQuantity"] for line in order["lineItems"])
            self.notify("FULFILLMENTS_CREATE", shapes.fulfilment_webhook, parcel)
            state = "FULFILLED" if is_whole else "PARTIALLY_FULFILLED"
            self.change(order, days_ago, displayFulfillmentStatus=state)
        self.deliver()

    def scan(self, number, status, estimate=None):
        """The carrier's news of the last parcel, which need not move the order's `updatedAt`."""
        with self.lock:
            parcel, now = self.order(number)["fulfillments"][-1], self._ago(0)
            parcel.update(displayStatus=status, updatedAt=now)
            parcel["estimatedDeliveryAt"] = estimate or parcel["estimatedDeliveryAt"]
            parcel["deliveredAt"] = now if status == "DELIVERED" else None
            self.notify("FULFILLMENT_EVENTS_CREATE", shapes.event_webhook, parcel)
        self.deliver()

    def cancel(self, number):
        self.change(self.order(number), cancelledAt=self._ago(0))
        self.deliver()

    def refund(self, number, amount):
        order = self.order(number)
        refunds = [*order["refunds"], shapes.refund(amount, self._ago(0))]
        self.change(order, refunds=refunds, displayFinancialStatus="PARTIALLY_REFUNDED")
        self.deliver()

    def delete(self, number):
        with self.lock:
            order = self.orders.pop(self.order(number)["id"])
            self.notify("ORDERS_DELETE", lambda gone: {"id": int(gone["legacyResourceId"])}, order)
        self.deliver()

    def expire_tokens(self):
        self._tokens.clear()

    def start_job(self, job, work):
        self.jobs[job["id"]] = job
        self._unrun.append(work)
        if self.job_delay_s is not None:
            threading.Timer(self.job_delay_s, self.run_jobs).start()

    def run_jobs(self):
        with self.lock:
            while self._unrun:
                self._unrun.pop(0)()
        self.deliver()

    def change(self, order, days_ago=0, **fields):
        with self.lock:
            order.update(fields, updatedAt=self._ago(days_ago))
            order["_key"] = [order["updatedAt"], order["id"]]
            self.notify("ORDERS_UPDATED", shapes.order_webhook, order)

    def notify(self, topic, shape, subject):
        name = "/".join(topic.lower().rsplit("_", 1))

        def headers(signature):
            return {"X-Shopify-Topic": name, "X-Shopify-Hmac-Sha256": signature}

        for webhook in self.webhooks:
            if webhook["topic"] == topic:
                payload = shapes.redacted(shape(subject), self.withheld)
                self.post_later(name, webhook["uri"], payload, CLIENT_SECRET, headers)

    def _ago(self, days):
        return shapes.stamp(self.now() - timedelta(days=days))

    # The API.

    def answer(self, request):
        if request[:2] == ("POST", "/admin/oauth/access_token"):
            return self._grant(dict(parse_qsl(request.body.decode())))
        if request[:2] != ("POST", f"/admin/api/{schema.VERSION}/graphql.json"):
            return Response(404, {"errors": "Not Found"})
        token = request.headers.get("X-Shopify-Access-Token")
        if token != LASTING_TOKEN and self._tokens.get(token, self.now()) <= self.now():
            return Response(401, {"errors": "[API] Invalid API key or access token"})
        if request.headers.get("Content-Type") != "application/json":
            return Response(406, "Not Acceptable")
        body = json.loads(request.body)
        return Response(200, self._execute(body["query"], body.get("variables") or {}))

    def _grant(self, form):
        expected = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}
        if form != expected | {"grant_type": "client_credentials"}:
            return Response(400, {"error": "invalid_request"})
        token = f"shpat_{secrets.token_hex(16)}"
        self._tokens[token] = self.now() + timedelta(seconds=TOKEN_LIFE_S)
        scope = ",".join(self.scopes)
        return Response(200, {"access_token": token, "scope": scope, "expires_in": TOKEN_LIFE_S})

    def _execute(self, text, variables):
        document, errors = schema.checked(text)
        if errors:
            return {"errors": [error.formatted for error in errors]}
        cost = schema.cost(document, variables)
        if cost > self.most_a_query:
            message = f"Query cost is {cost}, which exceeds the single query max cost limit."
            return {"errors": [schema.refusal(message, "MAX_COST_EXCEEDED").formatted]}
        now = time.monotonic()
        restored = (now - self._points_at) * self.restore_rate
        self.points, self._points_at = min(self.most_points, self.points + restored), now
        if cost > self.points:
            self.throttled += 1
            result, spent = {"errors": [schema.refusal("Throttled", "THROTTLED").formatted]}, None
        else:
            result = schema.run(self, document, variables).formatted
            spent = min(cost, _objects_in(result["data"]))  # the rest is given back
            self.points -= spent
        bucket = {
            "maximumAvailable": self.most_points,
            "currentlyAvailable": int(self.points),
            "restoreRate": self.restore_rate,
        }
        costs = {"requestedQueryCost": cost, "actualQueryCost": spent, "throttleStatus": bucket}
        return result | {"extensions": {"cost": costs}}


def _objects_in(value):
    if isinstance(value, dict):
        return 1 + sum(map(_objects_in, value.values()))
    return sum(map(_objects_in, value)) if isinstance(value, list) else 0
