"""Files in which each item has a row, and so a status of its own."""

import pytest

from orders.models import Order

BOTH = ("Bowl,1,Processing", "Lamp,2,Processing")


@pytest.fixture
def rows(load):
    def run(*rows, total="30.00", options=()):
        lines = [f"1,ada@example.com,{total},{row}" for row in rows]
        titles = "Order,Email,Total,Product,Quantity,Status,Tracking"
        order = load("\n".join([titles, *lines, ""]), *options)["1"]
        return order["status"], {line["title"]: line["quantity"] for line in order["lines"]}

    return run


def test_a_file_of_what_was_shipped_today_keeps_the_other_items(rows, ada, capsys):
    rows(*BOTH)

    for _again in range(2):
        assert rows("Bowl,1,Shipped") == ("partly_shipped", {"Bowl": 1, "Lamp": 2})

    assert "other items stay as they are: 1." in capsys.readouterr().out
    answer = ada.check()
    assert "We have not shipped 2 units of Lamp yet." in answer["summary"]
    told = answer["facts"]["items"]
    assert told == "We have shipped Bowl. We have not shipped 2 units of Lamp yet."


@pytest.mark.parametrize(
    ("files", "status", "lamps"),
    [
        (["Bowl,1,Shipped", "Lamp,2,Shipped"], "shipped", 2),
        (["Bowl,1,Shipped", "Lamp,2,Processing"], "partly_shipped", 2),
        (["Bowl,1,Shipped", "Lamp,2,Cancelled"], "shipped", 0),
        (["Bowl,1,Delivered"], "partly_shipped", 2),
        (["Bowl,1,On hold"], "on_hold", 2),
        (["Lamp,2,Cancelled", "Lamp,2,Cancelled"], "processing", 0),
        (["Bowl,1,Shipped", "Lamp,2,Shipped", "Bowl,1,Returned"], "shipped", 2),
    ],
)
def test_each_row_speaks_only_for_its_item(rows, files, status, lamps):
    rows(*BOTH)

    assert [rows(row) for row in files][-1] == (status, {"Bowl": 1, "Lamp": lamps})


def test_each_days_parcel_is_kept(rows, exported):
    rows(*BOTH)

    for row in "Bowl,1,Shipped,T1", "Lamp,2,Shipped,T2", "Bowl,1,Shipped,T1":
        rows(row)

    parcels = exported()["1"]["shipments"]
    assert [(p["tracking_number"], p["contents"][0]["title"]) for p in parcels] == [
        ("T1", "Bowl"),
        ("T2", "Lamp"),
    ]


def test_with_another_total_an_item_goes_only_once_that_is_allowed(rows, capsys):
    before = rows(*BOTH)

    assert rows("Bowl,1,Processing", total="10.00") == before
    assert "1: items 1 × Bowl, 2 × Lamp to 1 × Bowl" in capsys.readouterr().out
    allowed = rows("Bowl,1,Processing", total="10.00", options=["--allow-backwards"])
    assert allowed == ("processing", {"Bowl": 1})


@pytest.mark.parametrize("word", ["Cancelled", "Refunded"])
def test_an_item_that_was_taken_off_is_not_told_as_delivered(rows, ada, word):
    rows("Bowl,1,Delivered", f"Lamp,1,{word}")

    answer = ada.check()

    assert answer["summary"].endswith("The order is for Bowl. It no longer includes Lamp.")
    assert answer["items"] == [{"title": "Bowl", "quantity": 1}]


def test_the_rows_say_what_is_still_to_come(rows, calling):
    rows("Bowl,1,Shipped", "Lamp,2,Backordered")

    told = calling(email="ada@example.com", language="fr").check()["facts"]["items"]

    assert told == "Nous avons expédié Bowl. Nous n'avons pas encore expédié Lamp en 2 exemplaires."


TEA = ("Tea,4,Processing", "Caddy,1,Processing")


def test_shipping_some_units_leaves_the_others_owed(rows, ada):
    rows(*TEA)

    for row in "Tea,2,Shipped,T1", "Caddy,1,Shipped,T2", "Tea,2,Shipped,T1":
        assert rows(row) == ("partly_shipped", {"Tea": 4, "Caddy": 1})

    assert "We have not shipped 2 units of Tea yet." in ada.check()["summary"]


@pytest.mark.parametrize(
    ("files", "status", "left"),
    [
        (["Tea,2,Shipped,T1"], "partly_shipped", 4),
        (["Tea,2,Shipped", "Tea,2,Shipped"], "partly_shipped", 4),
        (["Tea,2,Shipped,T1", "Tea,2,Shipped,T2"], "shipped", 4),
        (["Tea,3,Shipped,T1", "Tea,3,Shipped,T9"], "partly_shipped", 4),
        (["Tea,2,Shipped,T1", "Tea,2,Shipped,T2", "Tea,2,Delivered,T2"], "shipped", 4),
        (["Tea,3,Shipped,T1", "Tea,1,Delivered,T2", "Tea,3,Delivered,T1"], "delivered", 4),
        (["Tea,2,Backordered"], "on_hold", 4),
        (["Tea,2,Cancelled", "Tea,2,Cancelled"], "processing", 2),
        (["Tea,1,Cancelled", "Tea,3,Shipped,T1", "Tea,1,Refunded"], "shipped", 3),
        (["Tea,4,Cancelled"], "cancelled", 4),
    ],
)
def test_each_row_speaks_only_for_its_units(rows, files, status, left):
    rows("Tea,4,Processing")

    assert [rows(row) for row in files][-1] == (status, {"Tea": left})


def test_a_row_that_was_split_keeps_the_other_items(rows):
    rows(*TEA)

    after = rows("Tea,3,Shipped,T1", "Tea,1,Processing")

    assert after == ("partly_shipped", {"Tea": 4, "Caddy": 1})


@pytest.mark.parametrize(("before", "after"), [("30.00", "15.00"), ("", "")])
def test_a_lower_quantity_is_an_edit_unless_the_total_stays(rows, before, after):
    rows("Tea,4,Processing", total=before)

    assert rows("Tea,2,Processing", total=after) == ("processing", {"Tea": 2})


@pytest.mark.parametrize(
    "files",
    [
        [("Bowl,1,Delivered", "Lamp,1,Refunded")],
        [("Lamp,1,Refunded",)],
        [("Lamp,1,Cancelled",), ("Lamp,1,Refunded",), ("Bowl,1,Delivered",)],
        [("Lamp,1,Refunded",), ("Bowl,1,Delivered", "Lamp,1,Delivered")],
    ],
)
def test_an_items_refund_is_told_and_exported(rows, ada, load, exported, files):
    rows("Bowl,1,Delivered", "Lamp,1,Delivered")
    for file in files:
        rows(*file)
    before = exported()
    Order.objects.all().delete()

    assert load(list(before.values()), name="orders.json") == before
    told = ada.check()["facts"]["refund"]
    assert told == "A refund was made for Lamp, but I don't have its amount or date."


def test_a_file_that_would_undo_an_items_refund_is_listed(rows, capsys):
    rows("Bowl,1,Delivered", "Lamp,1,Refunded")

    rows("Bowl,1,Delivered", "Lamp,1,Delivered")

    assert "1: items 0 × Lamp, 1 × Bowl to 1 × Bowl, 1 × Lamp" in capsys.readouterr().out


@pytest.mark.parametrize("tracking", ["T1", ""])
@pytest.mark.parametrize("others", [(), ("Lamp,2,Processing",)])
def test_one_parcel_arrives_before_the_rest_has_left(rows, ada, tracking, others):
    rows(*BOTH)

    for word in "Shipped", "Delivered", "Shipped":
        rows(f"Bowl,1,{word},{tracking}", *others)

    told = "partly shipped. That part has been delivered. We have not shipped 2 units of Lamp yet."
    assert told in ada.check()["summary"]


def test_a_held_order_is_listed_with_all_that_it_would_miss(rows, capsys):
    rows(*BOTH)

    rows("Bowl,1,Shipped,T1", total="10.00")

    missed = "to 1 × Bowl; processing to shipped; tracking_number none to T1; total 30.00 to 10.00"
    assert missed in capsys.readouterr().out


@pytest.mark.parametrize("title", ["Expected delivery", "Delivery date"])
@pytest.mark.parametrize(
    ("second", "dates"),
    [
        ("Shipped,T2,2099-01-07", [None, "2020-12-30", "2099-01-07"]),
        ("Shipped,T2,", [None, "2020-12-30", None]),
        ("Processing,,2099-01-07", ["2099-01-07", "2020-12-30"]),
        ("Shipped,T2,2020-12-30", ["2020-12-30"] * 3),
    ],
)
def test_each_parcel_is_due_when_its_own_row_says(load, title, second, dates):
    titles = f"Order,Email,Product,Status,Tracking,{title}"
    load(f"{titles}\n1,a@example.com,Tent,Shipped,T1,2020-12-30\n1,a@example.com,Chair,{second}\n")

    order = Order.objects.get()
    due = [each.expected_on for each in (order, *order.shipments.order_by("tracking_number"))]
    assert [each and str(each) for each in due] == dates
