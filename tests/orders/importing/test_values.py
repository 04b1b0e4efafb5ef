from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.importing import dates, values
from orders.importing.drafts import BadValue

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def moment(text, order=""):
    choice = values.Choice(order)
    choice.is_final = True
    return dates.moment(text, "placed_at", choice, UTC)


def amount(text):
    return values.amount(values.text_of(text), "total", values.Choice())


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05T15:04:00Z",
        "2024-03-05 10:04:00 -0500",
        "2024-03-05 15:04:00 UTC",
        "2024/3/5 15:04",
        "05.03.2024 15:04",
        "5 mars 2024 à 15h04",
        "mardi 5 mars 2024 15:04",
        "05-Mar-24 15:04",
        "March 5th, 2024 3:04 p.m.",
        "Mar 5, 2024 7:04:00 AM PST",
        "Tue Mar 05 2024 17:04:00 GMT+0200 (Eastern European Time)",
        "Tue, 05 Mar 2024 15:04:00 +0000",
        "45356,6277777778",
        "1709651040",
    ],
)
def test_a_time_is_read_however_it_is_spelled(text):
    assert moment(text) == datetime(2024, 3, 5, 15, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["March 2024", "5 March", "2024-13-05", "31/31/2024", "soon", "12", "5 Mar 2024 1:00 XYZ"],
)
def test_a_date_is_never_made_up(text):
    with pytest.raises(BadValue):
        moment(text)


@pytest.mark.parametrize("text", ["0000-00-00 00:00:00", "1970-01-01"])
def test_a_systems_way_of_writing_no_date_is_none(text):
    assert moment(text) is None


@seeded
@given(
    st.datetimes(datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2060-01-01")),
    st.sampled_from(
        [
            ("%d/%m/%Y %H:%M:%S", dates.DAY_FIRST),
            ("%m/%d/%y %I:%M:%S %p", dates.MONTH_FIRST),
            ("%d %b %Y %H:%M:%S", ""),
            ("%A, %B %d, %Y %I:%M:%S %p", ""),
        ]
    ),
)
def test_any_time_survives_being_written_and_read(when, spelling):
    pattern, order = spelling

    assert moment(when.strftime(pattern), order) == when.replace(microsecond=0, tzinfo=UTC)


@seeded
@given(
    st.decimals(-(10**8), 10**8, places=2),
    st.sampled_from(["en_GB", "fr_FR", "de_DE", "de_CH", "en_IN", "nl_NL"]),
    st.sampled_from(["EUR", "GBP", "CHF"]),
)
def test_any_amount_survives_being_written_and_read(number, locale, currency):
    assert amount(format_currency(number, currency, locale=locale)) == (number, currency)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("$5", ("5", "")), ("12€50", ("12.5", "EUR")), ("1.3549E+02", ("135.49", ""))],
)
def test_an_amount_names_its_currency_only_when_it_is_sure(text, expected):
    assert amount(text) == (Decimal(expected[0]), expected[1])


@pytest.mark.parametrize("text", ["1,2,3", "12 34", "1.2.3,4", "5 kg", "1e400", "#REF!", "10-12"])
def test_what_is_not_an_amount_is_refused(text):
    with pytest.raises(BadValue):
        amount(text)


@seeded
@given(st.text("0123456789.,-/:+ eETZ€٣²hmars", min_size=1, max_size=22))
def test_any_text_is_a_value_or_a_refusal(text):
    with suppress(BadValue):
        assert isinstance(moment(text), datetime | None)
    with suppress(BadValue):
        assert isinstance(values.amount(text, "total", values.Choice())[0], Decimal | None)


@pytest.mark.parametrize(
    ("cell", "kept"), [("https://dpd.example/155", True), ("javascript:alert(1)", False)]
)
def test_a_tracking_link_is_kept_if_it_is_a_web_address(load, exported, cell, kept):
    load(f"Order number,Status,Tracking number,Tracking URL\n1042,Shipped,155,{cell}\n")
    [parcel] = exported()["1042"]["shipments"]
    assert (parcel["tracking_number"], parcel.get("tracking_url")) == (
        "155",
        cell if kept else None,
    )
