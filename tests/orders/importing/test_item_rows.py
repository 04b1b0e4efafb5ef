"""Files in which each item has a row, and so a status of its own."""

import pytest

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
