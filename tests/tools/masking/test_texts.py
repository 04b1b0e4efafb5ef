import pytest

from tools import masking
from tools.masking import MASK, cards, mask, mask_output
from tools.masking.gate import Gate, Source


@pytest.fixture(autouse=True)
def no_known_numbers(monkeypatch):
    monkeypatch.setattr(cards, "_number_checks", [])


@pytest.mark.parametrize(
    ("card", "language"),
    [
        ("4111111111111111", "en"),
        ("4111 1111 1111 1111", "en"),
        ("4242, 4242, 4242, 4242", "en"),
        ("3782-822463-10005", "en"),
        ("4111, then 1111, okay, 1111 and 1111", "en"),
        ("4111 puis 1111 puis 1111 et 1111", "fr"),
        ("four two " * 7 + "four two", "en"),
        ("four triple one " + "double one " * 5 + "one one", "en"),
        ("quarante-deux " * 7 + "quarante-deux", "fr"),
    ],
)
def test_a_card_is_hidden_however_it_is_said(card, language):
    assert mask(f"Visa: {card}. Merci", language) == f"Visa: {MASK}. Merci"


def test_a_card_is_hidden_beside_other_digits():
    assert mask("1042 4111 1111 1111 1111 09 29", "en") == f"1042 {MASK} {MASK}"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4111 1111 1111 1111 1", f"{MASK} 1"),
        ("3782 822463 10005 12", f"{MASK} {MASK}"),
        ("4222 2222 2222 2 thanks", f"{MASK} thanks"),
        ("+4111111111111111", f"+{MASK}"),
    ],
)
def test_a_stray_digit_or_sign_does_not_save_a_card(text, masked):
    assert mask(text, "en") == masked


@pytest.mark.parametrize(
    "shape",
    ["41234567 and 4123456{}", "2001 2002 2003 2004 200{}", "order 41234 ref 75011 or 12345{}"],
)
def test_neighbouring_numbers_are_not_made_into_a_card(shape):
    texts = [shape.format(digit) for digit in range(10)]
    assert [mask(text, "en") for text in texts] == texts


def test_a_long_number_that_is_no_card_stays():
    assert mask("parcel 4111111111111112", "en") == "parcel 4111111111111112"


@pytest.mark.parametrize(
    "shape", ["2027-01-02 18:30:0{}", "+49 151 2345 678{}", "0033 6399 8482{}"]
)
def test_times_and_phone_numbers_are_never_taken_for_cards(shape):
    texts = [shape.format(digit) for digit in range(10)]
    assert [mask_output(text, "en", {}) for text in texts] == texts


def test_a_known_number_stays():
    masking.known_numbers(lambda digits: digits == "4111111111111111")
    text = "4111111111111111 or 4111111111111112"
    assert mask(text, "en") == text


@pytest.mark.parametrize(
    ("secret", "said"),
    [
        ("SW1A1AA", "sw1a 1aa"),
        ("SW1A 1AA", "S as in Sierra W one A one double A"),
        ("75011", "seven five oh one one"),
        ("seven five oh one one", "75 011"),
        ("0123", "07700 900123"),
        ("jane.doe@example.com", "Jane dot Doe at example dot com"),
        ("jane.doe@example.com", "JANE.DOE@example.com"),
        ("55.20", "fifty-five pounds twenty"),
    ],
)
def test_a_secret_is_hidden_however_it_is_said(secret, said):
    masked = mask(f"Order 1042 please, it is {said}, thanks", "en", [secret])
    assert masked == f"Order 1042 please, it is {MASK}, thanks"


def test_a_secret_is_hidden_each_time():
    assert mask("75011, yes 75011", "en", ["75011"]) == f"{MASK}, yes {MASK}"


def test_a_blank_secret_hides_nothing():
    assert mask("a parcel", "en", ["", " ", "a"]) == "a parcel"


def test_json_is_masked_at_every_depth():
    value = {"postcode": 75011, "notes": [{"text": "at 75011"}], "count": 2, "ok": True, "x": None}
    assert mask_output(value, "en", {}, ["75011"]) == value | {
        "postcode": MASK,
        "notes": [{"text": f"at {MASK}"}],
    }


def test_an_address_that_is_said_again_is_no_card():
    gate = Gate()
    for turn in ("44000", "8 rue des Lilas, 44300 Nantes. Pardon, 18 rue des Lilas", "18, pas 8"):
        gate.read(turn, "fr", Source.CALLER)
    address = "18 rue des Lilas, 44300 Nantes"
    gate.read(f"Non. {address}", "fr", Source.CALLER)

    assert gate.without_cards(gate.read(address, "fr", Source.PERSON, final=False)) == address
