"""Files as people save them, and files that are wrong."""

import csv
import io
import os
import zipfile
from datetime import datetime

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from orders.importing import files
from orders.models import Order, Source
from orders.store.records import LineRecord, ShipmentRecord
from tests.orders.shops import FRENCH_ROWS, SHOPIFY_CSV, shopify_fulfilment, shopify_order


def saved(rows=FRENCH_ROWS, encoding="utf-8", **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue().encode(encoding)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


HEADER, FIRST, SECOND = FRENCH_ROWS
RESAVINGS = {
    **{name: saved(encoding=name) for name in ("utf-8-sig", "utf-16", "cp1252", "mac-roman")},
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t", quoting=csv.QUOTE_ALL),
    "old line ends": saved(lineterminator="\r"),
    "separator line": b"sep=;\n" + saved(delimiter=";"),
    "title": saved([["Commandes, mars"], ["Date", "01/04/2024"], [], *FRENCH_ROWS], delimiter=";"),
    "empty rows": saved([HEADER, [], FIRST, [""] * 8, SECOND, [" "]]),
    "sum row": saved([*FRENCH_ROWS, ["Total", "", "", "", "", "1 254,40 €", "", "3"]]),
    "repeated header": saved([HEADER, FIRST, HEADER, SECOND]),
    "reversed": saved([row[::-1] for row in FRENCH_ROWS]),
    "capitals": saved([[title.upper() for title in HEADER], FIRST, SECOND]),
    "workbook": workbook(Notes=[["Exported by Zoé"]], Orders=[["Commandes"], [], *FRENCH_ROWS]),
    "two sheets": workbook(March=[HEADER, FIRST], April=[HEADER, SECOND]),
}


@pytest.mark.parametrize("way", RESAVINGS)
def test_a_resaved_file_gives_the_same_orders(load, way):
    clean = load(saved())
    Order.objects.all().delete()

    assert load(RESAVINGS[way]) == clean
    assert (clean["00123"]["total"], clean["00123"]["postcode"]) == ("1234.50", "01000")
    assert (clean["00124"]["placed_at"][:10], clean["00124"]["status"]) == (
        "2024-03-04",
        "delivered",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "mac-roman", "utf-16-le"])
def test_one_accent_or_sign_is_enough_to_tell_the_encoding(load, encoding):
    assert load("Order,Total\n1,€9.00\n".encode(encoding))["1"]["currency"] == "EUR"
    assert load("Order,Status\n1,Livré\n".encode(encoding))["1"]["status"] == "delivered"


def test_an_accent_late_in_a_large_file_still_sets_its_encoding(load):
    rows = [["Order", "Status", "Note", "Name"], *([n, "Paid", "x" * 9000, "A"] for n in range(40))]

    orders = load(saved([*rows, [99, "Paid", "", "Zoé Noël"]], "cp1252"))

    assert orders["99"]["name"] == "Zoé Noël"


def test_a_workbooks_numbers_and_dates_are_read_as_values(load):
    placed = datetime.fromisoformat("2024-03-04 10:30")
    rows = [["Order", "Date", "Total", "Zip"], [1042, placed, 0.1 + 0.2, 75011], [7, placed, 1.234]]

    orders = load(workbook(Sheet=rows))

    assert (orders["1042"]["total"], orders["1042"]["postcode"]) == ("0.30", "75011")
    assert (orders["7"]["total"], orders["7"]["placed_at"]) == (
        "1.234",
        "2024-03-04T10:30:00+00:00",
    )


def test_a_later_row_settles_day_and_month(load):
    assert load("Order,Date\n1,6/10/2016\n2,4/22/2016\n")["1"]["placed_at"][:10] == "2016-06-10"


@pytest.mark.parametrize("dates", [["03/04/2026"], ["03/04/2026", "13/04/2026", "04/13/2026"]])
def test_an_open_date_order_is_asked_once_and_remembered(load, dates):
    text = "Order,Date\n" + "".join(f"{n},{date}\n" for n, date in enumerate(dates, 1))
    with pytest.raises(CommandError, match=r"03/04/2026.*--dates"):
        load(text)

    load(text, "--dates", "day-first")

    assert load("Order,Date\n9,05/06/2026\n")["9"]["placed_at"][:10] == "2026-06-05"


def test_thousands_or_decimals_are_settled_by_the_column_or_asked(load):
    with pytest.raises(CommandError, match=r"1\.234.*--decimal-mark"):
        load("Order;Total\n1;1.234\n")

    assert load("Order;Total\n1;1.234\n2;9,50\n")["1"]["total"] == "1234.00"


def test_corrected_columns_are_remembered_when_a_column_is_added(load):
    text = "Nr.,Bestellung,Zustand,PLZ\n1,B-7,Shipped,10115\n"
    load(text, "--column=Bestellung=number", "--column=Zustand=status", "--column=PLZ=postcode")

    order = load("Nr.;Bestellung;Zustand;PLZ;Ort\n2;B-8;Delivered;10117;Berlin\n")["B-8"]

    assert (order["status"], order["postcode"]) == ("delivered", "10117")


def test_an_unknown_status_word_stays_unknown_until_it_is_mapped(load, capsys):
    assert load("Order,Status\n1,With courier\n")["1"]["status"] == "unknown"
    assert "Unknown status “With courier”" in capsys.readouterr().out

    orders = load("Order,Status\n2,WITH COURIER\n", "--status", "With courier=shipped")

    assert [order["status"] for order in orders.values()] == ["shipped", "shipped"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2,Paid,2026-02-30,5", "“2026-02-30” is not a date"),
        ("2,Paid,2026-02-03,about 5", "“about 5” is not a number"),
        (",Paid,2026-02-03,5", "no order number"),
        ("1.23457E+15,Paid,2026-02-03,5", "rounded"),
        ("2,Paid,2026-02-03,1,234.50", "more cells"),
        ("1,Cancelled,2026-02-03,5", "also on line 2, with another “Status”"),
        (f"{'9' * 65},Paid,2026-02-03,5", "not an order number"),
    ],
)
def test_one_refused_row_is_named_and_nothing_is_written(load, capsys, row, reason):
    with pytest.raises(CommandError, match="Nothing was written"):
        load(f"Order,Status,Date,Total\n1,Paid,2026-02-03,5\n{row}\n")

    said = capsys.readouterr().err
    assert said.startswith("Line 3: ")
    assert reason in said
    assert not Order.objects.exists()


def test_refused_rows_can_be_skipped(load):
    assert list(load("Order,Total\n1,5\n2,five\n", "--skip-refused")) == ["1"]


def test_a_dry_run_counts_unprovable_orders_and_writes_nothing(load, capsys):
    assert load("Order,Zip,Total\n1,,5\n2,75011,5\n", "--dry-run", "--total-as-proof") == {}
    load("Order,Zip,Total\n1,,5\n2,75011,5\n", "--dry-run")

    assert capsys.readouterr().out.count("no enabled proof can verify: 1.") == 1
    assert not Source.objects.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n\xe2\xe3\xcf\xd3\n", "No table"),
        (b"PK\x03\x04 broken", "damaged"),
        ("Dear Sir\nThank you\n", "No table"),
        ("id,name,price\n1,Hat,5\n", "Which columns"),
        ('Order,Status\n1,"Paid\n2,Paid\n', "Line 2 opens a quotation mark"),
        (f"Order,Status\n1,{'x' * 1_000_001}\n", "Line 2 .* too long"),
        ('[{"number": "1", "status": "shipped"}, {"num', "JSON is broken"),
        ("[" * 1000, "more than 50 levels"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_an_unreadable_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(CommandError, match=cause):
        load(content)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_MB", 1)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_000))

    with pytest.raises(CommandError, match="too large"):
        load(out.getvalue())


def test_a_sheet_with_a_stray_cell_far_away_is_refused(load):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "Order", "x"
    book.save(out := io.BytesIO())

    with pytest.raises(CommandError, match="too large"):
        load(out.getvalue())


def test_a_file_with_no_update_times_is_as_old_as_the_file(load, tmp_path, exported):
    load("Order,Status\n1,Shipped\n")
    (old := tmp_path / "old.csv").write_text("Order,Status\n1,Processing\n")
    os.utime(old, (1e9, 1e9))

    call_command("import_orders", old)
    load("Order,Status\n1,Pending\n", name="copy of orders_2020-01-31.csv")

    assert exported()["1"]["status"] == "shipped"


@pytest.mark.parametrize("format", ["csv", "json"])
def test_our_own_export_imports_again_unchanged(load, add_order, exported, format):
    load(SHOPIFY_CSV)
    load(shopify_order(name="#3001", fulfillments=[shopify_fulfilment()]))
    load("Order,Status\n007,With courier\n12345678901234567890,\n")
    odd = (LineRecord('=1+1, "é"', 0), LineRecord("'tis", sku="-1"))
    add_order("-A", name="=HYPERLINK()", lines=odd, shipments=(ShipmentRecord("@DHL", "0012"),))
    before = exported()
    call_command("export_orders", format=format, stdout=(out := io.StringIO()))
    Order.objects.all().delete()

    assert load(out.getvalue()) == before


def test_an_export_is_safe_to_open_in_a_spreadsheet(add_order):
    add_order("0042", name="=cmd|'/c calc'!A1", address="@SUM(1)")

    call_command("export_orders", stdout=(out := io.StringIO()))

    (row,) = csv.DictReader(io.StringIO(out.getvalue()))
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row.values())
    assert row["number"] == "'0042"


def test_the_header_must_be_in_the_first_50_rows(load):
    table = "Order,Status\n1,Shipped\n"
    with pytest.raises(CommandError, match="No table was found"):
        load("A note\n" * 50 + table)

    assert load("A note\n" * 49 + table)["1"]["status"] == "shipped"
