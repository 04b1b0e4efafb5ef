"""The mutations that change an order, and the queries that show what came of them."""

import re
from uuid import uuid4

from tests.fakes.shopify import reading, shapes
from tests.fakes.shopify.schema import root_field

COUNTRIES = {"GB": "United Kingdom", "FR": "France", "US": "United States"}
POSTCODES = {"GB": r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}", "FR": r"\d{5}", "US": r"\d{5}(-\d{4})?"}
_ADDRESS_KEYS = [
    "firstName",
    "lastName",
    "company",
    "address1",
    "address2",
    "city",
    "zip",
    "provinceCode",
    "phone",
]


def _errors(message, code="INVALID"):
    return [{"code": code, "message": message}] if message else []


@root_field("orderCancel", "write_orders")
def cancel(shop, orderId, **choices):
    """It only starts a job, which runs `shop.job_delay_s` later, or at `shop.run_jobs()`."""
    order = reading.order(shop, orderId)
    if fault := shop.refusal or _why_not_cancelled(order, choices):
        return {"job": None, "orderCancelUserErrors": _errors(fault)}
    job = {"id": shapes.gid("Job", uuid4()), "done": False}

    def work():
        if not shop.jobs_fail:
            refunded = choices.get("refundMethod", {}).get("originalPaymentMethodsRefund")
            _cancel(shop, order, refunded)
        job["done"] = True

    shop.changes.append(("cancel", choices))
    shop.start_job(job, work)
    return {"job": job, "orderCancelUserErrors": []}


def _why_not_cancelled(order, choices):
    if not order:
        return "Order does not exist"
    if order["cancelledAt"]:
        return "Cannot cancel an order that has already been canceled"
    if order["fulfillments"]:
        return "Cannot cancel an order that has outstanding fulfillments"
    return "Staff note is too long" if len(choices.get("staffNote") or "") > 255 else ""


def _cancel(shop, order, is_refunded):
    now = shapes.stamp(shop.now())
    refund = shapes.refund(order["totalPriceSet"]["shopMoney"]["amount"], now)
    money = {"refunds": [*order["refunds"], refund], "displayFinancialStatus": "REFUNDED"}
    shop.change(order, cancelledAt=now, **money if is_refunded else {})


@root_field("job")
def job(shop, id):
    return shop.jobs.get(id)


@root_field("orderUpdate", "write_orders")
def update(shop, input):
    """Each field that is given is overwritten whole."""
    order, fields = reading.order(shop, input.pop("id")), dict(input)
    fault = shop.refusal or ("" if order else "Order does not exist")
    if given := fields.get("shippingAddress"):
        fault = fault or _fault_in(given)
        fields["shippingAddress"] = _address(given)
    if len(fields.get("note") or "") > 5000:
        fault = "Note is too long (maximum is 5000 characters)"
    if not fault:
        shop.changes.append(("update", input))
        shop.change(order, **fields)
    return {"order": order, "userErrors": _errors(fault)}


def _fault_in(address):
    country = address.get("countryCode")
    if not all(map(address.get, ("lastName", "address1", "city", "countryCode"))):
        return "Enter a last name, an address, a city and a country"
    if not re.fullmatch(POSTCODES.get(country, ".*"), (address.get("zip") or "").upper()):
        return f"Enter a valid postal code for {COUNTRIES[country]}"
    return "Select a state" if country == "US" and not address.get("provinceCode") else ""


def _address(given):
    country = given.get("countryCode")
    return {key: given.get(key) for key in _ADDRESS_KEYS} | {
        "name": " ".join(filter(None, map(given.get, ("firstName", "lastName")))),
        "zip": (given.get("zip") or "").upper(),
        "provinceCode": given.get("provinceCode") or ("ENG" if country == "GB" else None),
        "country": COUNTRIES.get(country, country),
        "countryCodeV2": country,
    }


@root_field("returnableFulfillments", "read_orders")
def returnable(shop, orderId, **_):
    order = reading.order(shop, orderId)
    return [
        {"returnableFulfillmentLineItems": _returnable_in(order, parcel)}
        for parcel in (order["fulfillments"] if order else [])
    ]


def _returnable_in(order, parcel):
    returned = [line for each in order["returns"] for line in each["returnLineItems"]]

    def left(line):
        gone = (
            each["quantity"] for each in returned if each["fulfillmentLineItemId"] == line["id"]
        )
        return line["quantity"] - sum(gone)

    lines = parcel["fulfillmentLineItems"]
    return [{"fulfillmentLineItem": line, "quantity": left(line)} for line in lines if left(line)]


@root_field("returnCreate", "write_returns")
def open_return(shop, returnInput):
    order, lines = reading.order(shop, returnInput["orderId"]), returnInput["returnLineItems"]
    left = {
        line["fulfillmentLineItem"]["id"]: line["quantity"]
        for parcel in returnable(shop, returnInput["orderId"])
        for line in parcel["returnableFulfillmentLineItems"]
    }
    fault = shop.refusal or ("" if lines else "Return line items can't be blank")
    for line in lines:
        if not 0 < line["quantity"] <= left.get(line["fulfillmentLineItemId"], 0):
            fault = "Return line item has an invalid quantity."
        if len(line.setdefault("returnReasonNote", "")) > 255:
            fault = "Return reason note is too long"
    if fault:
        return {"return": None, "userErrors": _errors(fault)}
    made = {"id": shapes.gid("Return", len(shop.changes)), "status": "OPEN", "returnLineItems": []}
    made["returnLineItems"] = [line | {"__typename": "ReturnLineItem"} for line in lines]
    shop.changes.append(("return", lines))
    shop.change(order, returns=[*order["returns"], made], returnStatus="IN_PROGRESS")
    return {"return": made, "userErrors": []}
