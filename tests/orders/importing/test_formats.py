"""Each shop system's export, untouched."""

import csv
import json

import pytest

from orders.models import Order
from tests.orders.shops import SHOPIFY_CSV, shopify_fulfilment, shopify_order, woocommerce_order


def items(order):
    return [(line["title"], line["quantity"]) for line in order["lines"]]


def test_shopify_rows_are_gathered_into_orders(load):
    order = load(SHOPIFY_CSV)["#2001"]

    assert (order["total"], order["currency"]) == ("45.50", "GBP")
    assert (order["email"], order["postcode"]) == ("ada@example.com", "01234")
    assert order["placed_at"] == "2026-03-05T09:00:00+00:00"
    assert items(order) == [("Teapot", 1), ("Cup, blue", 2)]


def test_shopify_status_goes_by_cancellation_then_shipping_then_payment(load):
    statuses = [order["status"] for order in load(SHOPIFY_CSV).values()]

    assert statuses == [
        "processing",
        "shipped",
        "cancelled",
        "refunded",
        "pending",
        "partly_shipped",
    ]


def test_the_billing_postcode_stands_in_for_a_missing_one(load):
    assert load(SHOPIFY_CSV)["#2002"]["postcode"] == "N1 9GU"


def test_a_file_that_only_knows_of_payment_does_not_unship_an_order(load):
    load(SHOPIFY_CSV)

    order = load("Name,Financial Status\n#2002,paid\n")["#2002"]

    assert (order["status"], order["email"]) == ("shipped", "bo@example.com")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(shopify_order()),
        json.dumps({"order": shopify_order()}),
        json.dumps({"orders": [shopify_order()]}, indent=2),
        json.dumps({"count": 1, "items": [shopify_order()]}),
        f"{json.dumps(shopify_order())}\n{json.dumps(shopify_order())}\n",
    ],
    ids=["bare", "order", "orders", "envelope", "lines"],
)
def test_shopify_json_is_known_by_its_name_however_it_is_wrapped(load, text):
    (order,) = load(text).values()

    assert (order["number"], order["email"]) == ("#2001", "ada@example.com")
    assert items(order) == [("Teapot", 1), ("Cup", 2)]


def test_a_table_saved_as_json_gives_the_same_orders(load):
    as_table = load(SHOPIFY_CSV)
    Order.objects.all().delete()

    assert load(list(csv.DictReader(SHOPIFY_CSV.splitlines()))) == as_table


def test_a_fulfilment_is_no_order_and_waits_for_its_own(load):
    assert load(shopify_fulfilment()) == {}

    (order,) = load(shopify_order()).values()

    assert (order["status"], order["shipments"][0]["carrier"]) == ("shipped", "DPD")


def test_a_failed_fulfilment_ships_nothing(load):
    order = shopify_order(fulfillments=[shopify_fulfilment(status="failure")])

    assert load(order)["#2001"]["status"] == "processing"


def test_woocommerce_completed_is_shipped_and_its_times_are_utc(load, settings):
    settings.TIME_ZONE = "America/New_York"
    tracking = [{"tracking_provider": "GLS", "tracking_number": "Z1", "date_shipped": "1772791200"}]
    meta = [{"key": "_wc_shipment_tracking_items", "value": tracking}]

    order = load([woocommerce_order(status="completed", meta_data=meta)])["W-88"]

    assert (order["status"], order["placed_at"]) == ("shipped", "2026-03-05T05:00:00-05:00")
    assert items(order) == [("Tea – green", 3)]
    assert order["shipments"][0]["carrier"] == "GLS"


def test_woocommerce_cells_are_unpacked_into_items(load):
    order = load(
        "order_id,order_number,status,order_total,billing_email,line_item_2,line_item_1\n"
        '9,W9,wc-on-hold,5,a@example.com,"name:Cup, tall|quantity:2",'
        "name:Hat: red|product_id:3|sku:007|quantity:1|meta:size=M|tax:0\n"
    )["W9"]

    assert items(order) == [("Hat: red", 1), ("Cup, tall", 2)]
    assert (order["status"], order["lines"][0]["sku"]) == ("on_hold", "007")


def test_prestashop_orders_go_by_their_reference(load):
    (order,) = load(
        '"id";"Référence";"Nouveau client";"Total";"État";"Date";\n'
        '"7";"QWERTYUIO";"0";"1 055,00 €";"Paiement accepté";"2024-03-05 10:15:00";\n'
    ).values()

    assert (order["number"], order["status"]) == ("QWERTYUIO", "processing")
    assert (order["total"], order["currency"]) == ("1055.00", "EUR")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "amazon-order-id\tpurchase-date\torder-status\tproduct-name\tship-postal-code\n"
            '113-4521987-1234502\t2026-03-05T10:00:00+00:00\tShipped\t12" record\t98101-1234\n',
            {"number": "113-4521987-1234502", "status": "shipped", "postcode": "98101-1234"},
        ),
        (
            "Sale Date,Order ID,Number of Items,Date Shipped,Ship Zipcode,Order Value,Order Total,"
            "Status\n03/14/24,3300001,2,03/16/24,02134,9.00,11.90,\n",
            {"number": "3300001", "status": "shipped", "total": "11.90", "postcode": "02134"},
        ),
        (
            "ID,Purchase Date,Bill-to Name,Grand Total (Base),Grand Total (Purchased),Status\n"
            '000000042,"Mar 5, 2026 3:04:05 PM",Bo Li,$10.00,€9.00,Complete\n',
            {"number": "000000042", "total": "9.00", "placed_at": "2026-03-05T15:04:05+00:00"},
        ),
        (
            "Order Number,Order Status,Email (Billing),Postcode (Shipping),Order Total Amount\n"
            "55,Processing,bo@example.com,N1 9GU,12\n",
            {"number": "55", "email": "bo@example.com", "postcode": "N1 9GU", "total": "12.00"},
        ),
        (
            "OrderNo,Name,State,E-mail,Total (EUR)\nA1,Bo Li,delivered,bo@example.com,3\n",
            {"number": "A1", "name": "Bo Li", "status": "delivered", "currency": "EUR"},
        ),
        (
            '[{"orderId": 7, "status": "sent", "customer": {"email": "bo@example.com"},'
            ' "shippingAddress": {"postalCode": "75011"}, "total": 12.345}]',
            {"number": "7", "email": "bo@example.com", "postcode": "75011", "total": "12.345"},
        ),
    ],
    ids=["amazon", "etsy", "magento", "woocommerce-plugin", "home-made", "home-made-json"],
)
def test_other_systems_columns_are_guessed(load, text, expected):
    (order,) = load(text).values()

    assert {name: order[name] for name in expected} == expected


def test_a_row_for_each_item_may_carry_its_own_status_amount_and_parcel(load):
    orders = load(
        "Order,Product,Status,Amount,Tracking\n"
        "1,Hat,Shipped,10.00,T1\n2,Hat,Shipped,5.00,T2\n1,Cup,Processing,2.50,\n"
        "2,Cup,Delivered,5.00,T3\n"
    )

    assert (orders["1"]["status"], orders["1"]["total"]) == ("partly_shipped", "12.50")
    assert (orders["2"]["status"], orders["2"]["total"]) == ("shipped", "10.00")
    assert [parcel["tracking_number"] for parcel in orders["2"]["shipments"]] == ["T2", "T3"]


def test_a_total_repeated_on_each_items_row_is_not_summed(load):
    assert load("Order,Product,Total\n1,Hat,10\n1,Cup,10\n")["1"]["total"] == "10.00"


def test_items_under_merged_cells_belong_to_the_order_above(load):
    order = load("Order,Status,Product,Qty\n1,Shipped,Hat,1\n,,Cheese,1.5\n")["1"]

    assert items(order) == [("Hat", 1), ("1.5 × Cheese", 1)]


def test_columns_of_yes_and_no_tell_of_shipping_and_cancellation(load):
    orders = load("Order,Status,Shipped,Cancelled\n1,Paid,Yes,No\n2,Paid,No,No\n3,Paid,No,Yes\n")

    assert [order["status"] for order in orders.values()] == ["shipped", "processing", "cancelled"]


def test_a_delivery_date_is_only_expected_until_the_order_is_delivered(load):
    orders = load("Order,Status,Delivery date\n1,Shipped,2026-03-05\n2,Delivered,2026-03-05\n")

    assert (orders["1"]["expected_on"], orders["1"]["shipments"]) == ("2026-03-05", [])
    assert orders["2"]["shipments"][0]["delivered_at"].startswith("2026-03-05")


def test_a_new_tracking_number_replaces_the_old(load):
    load("Order,Status,Tracking\n1,Shipped,T1\n")

    parcels = load("Order,Status,Tracking\n1,Shipped,T2\n")["1"]["shipments"]

    assert [parcel["tracking_number"] for parcel in parcels] == ["T2"]


def test_a_shipping_date_still_to_come_ships_nothing(load):
    assert load("Order,Status,Ship date\n1,Paid,2150-01-01\n")["1"]["status"] == "processing"


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ("Refunded,Fulfilled,", "refunded"),
        ("Refunded,,Delivered", "refunded"),
        ("Refunded,Fulfilled,Cancelled", "cancelled"),
        ("Partially refunded,Fulfilled,", "shipped"),
        (",Fully Delivered,Sales Order", "delivered"),
        (",Partially Delivered,Sales Order", "partly_shipped"),
    ],
)
def test_the_weightiest_of_several_statuses_wins(load, cells, status):
    orders = load(f"Order,Payment status,Delivery status,Status\n1,{cells}\n")

    assert orders["1"]["status"] == status


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        (",05-Mar-24,", "processing"),
        (",05-Mar-24,06-Mar-24", "shipped"),
        ("Unpaid,,06-Mar-24", "shipped"),
        ("Unpaid,,", "pending"),
        (",,", "unknown"),
    ],
)
def test_dates_decide_when_no_word_speaks_of_shipping(load, cells, status):
    orders = load(f"Order,Payment status,Paid On Date,Date Posted\n1,{cells}\n")

    assert orders["1"]["status"] == status


@pytest.mark.parametrize(
    ("address", "postcode"),
    [
        ("3 rue Haute, 69001 Lyon", "69001"),
        ("12345 Elm Road,Calder,Michigan,49628-7978", "49628-7978"),
        ("3 Mill Lane, Leeds LS1 4AB, United Kingdom", "LS1 4AB"),
        ("12345 Elm Road, Calder", ""),
        ("Flat 2, 12345 Elm Road, Calder", ""),
        ("PO Box 12345, Calder", ""),
    ],
)
def test_a_postcode_is_taken_from_the_end_of_a_whole_address(load, address, postcode):
    assert load(f"Order;Shipping Address\n1;{address}\n")["1"]["postcode"] == postcode


def test_orders_are_found_inside_a_payload(load):
    order = {"AmazonOrderId": "902-1", "OrderTotal": {"CurrencyCode": "USD", "Amount": "11.01"}}

    found = load({"payload": {"Orders": [order]}})["902-1"]

    assert (found["total"], found["currency"]) == ("11.01", "USD")


@pytest.mark.parametrize(("amount", "total"), [("10", "20.00"), ("20", "20.00"), ("24", "24.00")])
def test_an_amount_that_is_each_items_price_is_summed(load, amount, total):
    text = f"Order,Product,Price,Total\n1,Hat,10,{amount}\n1,Cap,10,{amount}\n"

    assert load(text)["1"]["total"] == total


def test_a_hand_kept_sheet_may_have_a_gift_and_a_question_mark(load):
    order = load("N° cde;Montant;Statut;Envoyé le\n41;Offert;à envoyer;?\n")["41"]

    assert (order["total"], order["status"], order["shipments"]) == ("0.00", "processing", [])
