"""Values that are easily lost or misread: deep in JSON, under an odd title, or beside a slip."""

import pytest

ANA = "ana@example.com"
SELLER = {"email": "shop@example.com", "address": {"postalCode": "11111"}, "name": "Tea Shop"}


def has(order, **expected):
    assert {name: order[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shown_number_missed.json", {"number": "TEA2027501X", "postcode": "18500"}),
        ("total_column_missed.csv", {"total": "28.50", "currency": "EUR"}),
        ("currency_missed.json", {"currency": "USD"}),
        (
            "nested_buyer_and_cancel.json",
            {"status": "cancelled", "total": "75.28", "currency": "EUR", "postcode": "59000"},
        ),
        ("nested_fulfillment.json", {"number": "A-501", "status": "shipped", "email": ANA}),
        ("cod_unshipped.csv", {"status": "processing"}),
    ],
)
def test_a_files_fields_are_found(load_file, name, expected):
    (order,) = load_file(name).values()

    has(order, **expected)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"seller": SELLER, "buyer": {"contact": {"email": ANA}}}, {"email": ANA, "postcode": ""}),
        (
            {"payer": {"zip": "1000"}, "deliveries": [{"destination": {"zip": "75011"}}]},
            {"postcode": "75011"},
        ),
        (
            {"totals": {"tax": {"amount": 2}, "shipping": {"total": 4}, "total": {"amount": 12}}},
            {"total": "12.00"},
        ),
        (
            {"shipping": {"price": {"total": 4}, "method": {"name": "Fast"}}},
            {"total": None, "name": ""},
        ),
        ({"status": {"code": "shipped"}}, {"status": "shipped"}),
        ({"status": "shipped", "cancel": {"cancelState": "NONE_REQUESTED"}}, {"status": "shipped"}),
        ({"fulfillment": {"status": "shipped"}}, {"status": "shipped"}),
        ({"grand_total": None, "total": 7}, {"total": "7.00"}),
        (
            {"client": {"adresse": {"code_postal": "75011", "ville": "Paris"}, "nom": "Léa"}},
            {"postcode": "75011", "name": "Léa"},
        ),
    ],
)
def test_a_nested_field_is_found_unless_it_is_someone_elses(load, parts, expected):
    has(load([{"orderId": "A1", "date": "2026-03-05"} | parts])["A1"], **expected)


@pytest.mark.parametrize(
    "content",
    [
        {"_embedded": {"orders": [{"orderNumber": "R1", "total": 9, "email": ANA}]}},
        {"data": [{"id": "5", "attributes": {"number": "R1", "total": 9, "email": ANA}}]},
        [{"order": {"reference": "R1", "total": {"gross": 9}}, "customer": {"email": ANA}}],
    ],
)
def test_an_order_is_found_whole_in_any_envelope(load, content):
    has(load(content)["R1"], total="9.00", email=ANA)


def test_a_nested_shipping_postcode_is_preferred_to_the_billing_one(load):
    shipping = {"assignments": [{"shipping": {"address": {"postcode": "2222"}}}]}
    order = {"number": "1", "billing_address": {"postcode": "1111"}, "extension": shipping}

    has(load([order])["1"], postcode="2222")


@pytest.mark.parametrize(
    ("title", "currency"),
    [
        ("Total USD", "USD"),
        ("Montant TTC en euros", "EUR"),
        ("Amount £", "GBP"),
        ("totalChf", "CHF"),
    ],
)
def test_a_totals_title_may_name_its_currency(load, title, currency):
    has(load(f"Order;{title}\n1;28.50")["1"], total="28.50", currency=currency)


def test_the_preview_says_which_important_fields_no_order_has(load_file, capsys):
    load_file("nested_buyer_and_cancel.json")

    assert "Not found for any order: Date placed, List of items." in capsys.readouterr().out


def test_one_odd_date_does_not_turn_its_column_round(load_file):
    assert load_file("one_odd_date.csv")["Z-11"]["expected_on"] == "2027-01-05"


@pytest.mark.parametrize("meaning", ["processing", "unknown"])
def test_a_payment_word_does_not_hide_the_shipping_date(load_file, meaning):
    orders = load_file("payment_word.csv", f"--status=Chèque encaissé={meaning}")

    assert [order["status"] for order in orders.values()] == ["shipped", "shipped", meaning]


@pytest.mark.parametrize(
    ("method", "status"),
    [("cod", "processing"), ("Paiement à la livraison", "processing"), ("Bank code", "pending")],
)
def test_an_order_that_is_paid_on_delivery_does_not_wait_for_payment(load, method, status):
    has(load(f"Order,Payment status,Payment method\n1,Pending,{method}")["1"], status=status)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("royal-mail", "Royal Mail"),
        ("dhl_express", "DHL Express"),
        ("fedex", "FedEx"),
        ("la-poste-colissimo", "La Poste Colissimo"),
        ("TNT-Click", "TNT-Click"),
    ],
)
def test_a_carriers_code_becomes_its_name(load, code, name):
    has(load(f"Order,Status,Carrier\n1,Shipped,{code}")["1"]["shipments"][0], carrier=name)
