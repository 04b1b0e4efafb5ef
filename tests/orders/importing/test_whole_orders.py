"""An order goes in whole or not at all, and is never joined to another customer's."""

import re

import pytest
from django.core.management import CommandError

from orders.importing import workbooks
from tests.orders.importing.test_files import workbook
from tests.orders.importing.test_formats import items

SKIP = "--skip-refused"


@pytest.fixture
def refused(capsys):
    return lambda: list(map(int, re.findall(r"(?m)^Line (\d+)", capsys.readouterr().err)))


def test_each_bad_row_is_named_and_takes_its_order_with_it(load_file, refused):
    assert list(load_file("bad_item_rows.csv", SKIP)) == ["#3004"]
    assert refused() == [4, 5, 7, 8]


def test_a_skipped_row_takes_nothing_from_a_stored_order(load_file):
    before = load_file("skip_1.csv")

    assert load_file("skip_2.csv", SKIP) == before
    assert items(before["#3101"]) == [("Mug", 1), ("Plate", 1)]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("Item,Order,Status\nHat,1,Paid\nMug, blue,2,Paid\nCup,2,Paid", 3),
        ("Order,Status,Item\n1,Paid,Hat\n2,Paid,Mug, blue\n,,Cup", 3),
        ("Order,Status,Item\n1,Paid,Hat\n2,Paid,Cup\n,,Mug, blue", 4),
        ("Order,Email,Item\n1,a@a.fr,Hat\n2,b@b.fr,Cup\n,b@b.fr,Mug", 4),
        ("Order,Email,Item\n1,a@a.fr,Hat\n,b@b.fr,Cup\n2,b@b.fr,Mug", 3),
        ('Order,Status,Item\n2,Paid,"Frame 12\n1,Paid,Hat\n2,Paid,Frame 14"', 2),
    ],
)
def test_a_row_that_cannot_be_read_is_traced_to_its_order(load, refused, rows, line):
    assert {number: items(order) for number, order in load(rows, SKIP).items()} == {
        "1": [("Hat", 1)]
    }
    assert refused() == [line]


def test_a_stray_quote_spoils_only_its_own_line(load_file, refused):
    assert list(load_file("stray_quote.csv", SKIP)) == ["Q-1", "Q-3", "Q-4", "Q-5", "Q-6"]
    assert refused() == [3]


def test_a_cell_of_several_lines_is_no_stray_quote(load):
    orders = load('Order,Status,Address\n1,Paid,"Flat 1, 3 Mill Lane\nLeeds, LS1 4AB"\n2,Paid,')

    assert (list(orders), orders["1"]["postcode"]) == (["1", "2"], "LS1 4AB")


def test_a_refusal_names_its_sheet(load, capsys):
    header = ["Order", "Total"]

    load(workbook(March=[header, [1, 5]], April=[header, [2, "five"]]), SKIP)

    assert capsys.readouterr().err.startswith("Line 2 of “April”: “five”")


def test_a_long_list_says_that_it_is_cut(load, capsys):
    with pytest.raises(CommandError, match="Rows refused: 120"):
        load("Order,Total\n" + "".join(f"{n},five\n" for n in range(120)))

    assert "Only the first 100 of 120 are listed." in capsys.readouterr().err


def test_a_long_sheet_is_read_in_slices_with_the_same_result(load, monkeypatch, refused):
    monkeypatch.setattr(workbooks, "SLICE_BYTES", 1500)
    rows = [[None if n > 20 else "x", n, "five" if n == 40 else n, "</row>"] for n in range(1, 61)]

    orders = load(workbook(Orders=[[], ["Note", "Order", "Total", "Item"], *rows]), SKIP)

    assert {number: order["total"] for number, order in orders.items()} == {
        str(n): f"{n}.00" for n in range(1, 61) if n != 40
    }
    assert refused() == [42]


def test_two_customers_with_one_number_are_refused_and_a_pasted_row_counts_once(load_file, refused):
    (order,) = load_file("shared_number.csv", SKIP).values()

    assert (order["number"], order["total"], items(order)) == ("D-602", "15.00", [("Bol", 1)])
    assert refused() == [3]


@pytest.mark.parametrize(
    ("title", "one", "other"),
    [
        ("Phone", "0639981201", "0639981202"),
        ("Customer", "Paul Zed", "Léa Zed"),
        ("Last name", "Un", "Deux"),
        ("Date", "2026-03-01", "2026-03-09"),
        ("Address", "1 Mill Lane", "9 High Street"),
    ],
)
def test_any_sign_of_another_customer_refuses_both_and_sums_nobody_elses(load, title, one, other):
    rows = f"1,{one},Hat,5\n1,{other},Cup,9\n2,{one},Hat,30\n2,{one},Cup,30"

    (order,) = load(f"Order,{title},Item,Amount\n{rows}", SKIP).values()

    assert (order["number"], order["total"]) == ("2", "30.00")


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ("1,30,Hat,10\n1,,Cup,20\n1,30,Hat,10\n1,,Cup,20", 2),
        ("1,20,Hat,10\n1,20,Hat,10", 2),
        ("1,14.95,Hat,10\n1,14.95,Hat,10", 1),
        ("1,45,Hat,10\n1,,Cup,20\n1,,Cup,20", 3),
    ],
)
def test_a_repeated_row_counts_only_if_the_total_pays_for_it(load, rows, count):
    assert len(load(f"Order,Order total,Item,Price\n{rows}")["1"]["lines"]) == count


def test_a_json_list_may_repeat_an_order_but_not_for_someone_else(load, capsys):
    with pytest.raises(CommandError, match="Rows refused: 1"):
        load([{"number": "1", "status": "paid", "name": name} for name in ("Ada", "ADA", "Bo")])

    assert capsys.readouterr().err == "Order 3: its number, 1, is also another customer’s.\n"


def test_a_later_file_cannot_give_a_number_to_another_customer(load, capsys):
    before = load("Order,Customer,Total\n1,Alice Un,40")

    assert load("Order,Customer,Total\n1,Bruno Deux,90") == before
    assert "another customer’s order has the same number: 1." in capsys.readouterr().out


@pytest.mark.parametrize("ending", ["2,Cu", "2,Cu\n", "2,Cup,1,3", "2"])
def test_a_file_that_is_cut_in_its_last_row_loses_that_order(load, capsys, ending):
    text = f"Order,Item,Qty,Total,Status\n1,Hat,1,5,Paid\n2,Mug,1,30,Paid\n{ending}"

    assert list(load(text, SKIP)) == ["1"]
    assert "Line 4: the file is cut short in this row" in capsys.readouterr().err


@pytest.mark.parametrize(
    "rows",
    [
        "1,Hat,5,Shipped,T1\n2,Cup,9,Paid",
        "1,Hat,5,Paid\n2,Cup,9,Paid",
        "1,Hat,5,Paid,\n2,Cup,9\n",
        "1,Hat,5,Paid,\n2,Cup,9,Paid,\n2,Mug\n",
        "1,Hat,5,Paid,\n2,Cup,9,Paid,\nTotal,,14",
    ],
)
def test_a_last_row_may_omit_its_empty_cells(load, rows):
    assert list(load(f"Order,Item,Total,Status,Tracking\n{rows}")) == ["1", "2"]


def test_a_quantity_that_is_not_known_is_not_one(load, refused):
    assert list(load("Order,Item,Qty\n1,Hat,\n2,Cup,??", SKIP)) == ["1"]
    assert refused() == [3]


def test_a_lone_row_that_cannot_be_read_names_its_order(load, capsys):
    load("Order,Item,Status\n1,Hat,Paid\n52,Mug, blue,Paid", SKIP)

    assert "so all of order 52 is refused" in capsys.readouterr().err
