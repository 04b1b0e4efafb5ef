from datetime import date

import pytest

from tools.spoken import find


def values(format, text, language="en"):
    return [found.value for found in find(format, text, language)]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Where is my order CMD-1042?", "CMD1042"),
        ("cmd 1042", "CMD1042"),
        ("it's #1050", "1050"),
        ("order no. 77", "77"),
        ("6, 1, 4, 0.", "6140"),
        ("Order 6. 1. 4. 0.", "6140"),
        ("see MD-179", "CMD179"),
        ("CMD-7400 and 99", "CMD7499"),
        ("C-M-D 1,042", "CMD1042"),
        ("see em dee dash ten forty-two", "CMD1042"),
        ("one oh four two", "1042"),
        ("Oh, 1042", "1042"),
        ("ten oh five", "1005"),
        ("one zero double four", "1044"),
        ("one double oh seven", "1007"),
        ("zero zero one two three", "00123"),
        ("one thousand and forty-two", "1042"),
        ("one, um, zero four, uh, one", "1041"),
        ("B as in Bravo, K for kilo, 2 2 9", "BK229"),
        ("alpha bravo one two three", "AB123"),
        ("my reference is XKBKNABJK", "XKBKNABJK"),
        ("xkbknabjk", "XKBKNABJK"),
        ("O H S A T S E R P", "OHSATSERP"),
        ("112-4455667-1234567", "11244556671234567"),
        ("ORD-2026-00123", "ORD202600123"),
        ("1234, no, sorry, 1243", "1243"),
        ("CMD-1234, I mean 1243", "CMD1243"),
        ("one two three four, sorry, four three", "1243"),
        ("it's 1243, not 1234", "1243"),
        ("not 1234, 1243", "1243"),
        ("I have a CMD-1042 I think", "CMD1042"),
        ("order 1042, one of the items is missing", "1042"),
        ("I paid 120 euros 3 days ago for 1042", "1042"),
        ("WHERE IS MY ORDER CMD-1042 PLEASE", "CMD1042"),
        ("order 1042, 3rd time I call", "1042"),
        ("6, 1, for, 0", "6140"),
        ("order 1234, no sorry, order number 1243", "1243"),
        ("postcode 75011, sorry, order 1042", "1042"),
        ("CMD for seven oh seven", "CMD4707"),
        ("CMD, one thousand, thirty-four", "CMD1034"),
        ("8000, 994", "8994"),
        ("Where is my order CMD? 1042.", "CMD1042"),
        ("PLEASE CHECK 1042", "1042"),
        ("my order is ab12cd", "AB12CD"),
        ("I sent it by post on 12 March, 1042", "1042"),
        ("Be as in Bravo 2291.", "B2291"),
        ("the code is CMD-1042", "CMD1042"),
        ("order 1043. Sorry, 2 of them are broken", "1043"),
        ("order 1042, I live at 221 Baker Street", "1042"),
        ("order 1042, 2 weeks ago", "1042"),
        ("order ten forty two three days ago", "1042"),
        ("order 1042 120 pounds", "1042"),
        ("one zero four two, one of them is broken", "1042"),
        ("my order of 500 envelopes, number 1042", "1042"),
        ("at 10:30 I placed order 1042", "1042"),
        ("order 1042 u there", "1042"),
        ("order 1042, 3 shirts", "1042"),
        ("1042 I like it", "1042"),
        ("the status of 105 please", "105"),
        ("order 12345 6789", "123456789"),
        ("CMD-1048 1012 AB", "CMD1048"),
        ("one zero, let me see, four two", "1042"),
        ("one zero and then four two", "1042"),
        ("capital X capital K 2 2 9", "XK229"),
        ("C like in Charlie 1042", "C1042"),
        ("three zeros one two three", "000123"),
        ("order 402, 1234567, 7654321", "40212345677654321"),
        ("402, dash, 1234567, dash, 7654321", "40212345677654321"),
        ("my reference is aqebojkul", "AQEBOJKUL"),
        ("1042, sorry I meant to say 1043", "1043"),
        ("1042, no, hang on, 1043", "1043"),
        ("1042, sorry, not 1042, 1043", "1043"),
        ("1043 instead of 1042", "1043"),
        ("order 1043 postcode 75011, sorry, order 1042", "1042"),
    ],
)
def test_an_english_order_number(text, number):
    assert values("order-number", text) == [number]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("la commande mille quarante-deux", "1042"),
        ("commande n°1042", "1042"),
        ("dix quatre-vingt-dix-sept", "1097"),
        ("dix septante-deux", "1072"),
        ("c'est MD9614", "MD9614"),
        ("cé emme dé un zéro quatre deux", "CMD1042"),
        ("B comme Bernard, douze trente", "B1230"),
        ("ma commande 1042 a un problème", "1042"),
        ("1234, non pardon, 1243", "1243"),
        ("un neuf neuf un", "1991"),
        ("ma commande n'arrive pas, 1042", "1042"),
        ("je ne trouve pas la 1042", "1042"),
        ("la 1043, pas la 1042", "1043"),
        ("commande 1000 42", "1042"),
        ("j'ai commandé 2 lampes il y a 15 jours, commande 1042", "1042"),
        ("la commande 1042 a 3 jours de retard", "1042"),
        ("commande 1042 à 59 euros", "1042"),
        ("commande 1042, deux articles manquent", "1042"),
        ("commande 1042 y a un souci", "1042"),
        ("dix et puis quarante-deux", "1042"),
        ("un zéro deux fois quatre", "1044"),
        ("CMD tiret du 6 1042", "CMD1042"),
        ("C de Camille, M comme dans Marie, 1042", "CM1042"),
        ("1042, non, autant pour moi, 1043", "1043"),
        ("1043 et non 1042", "1043"),
    ],
)
def test_a_french_order_number(text, number):
    assert values("order-number", text, "fr") == [number]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Where is my order?", "en"),
        ("the second one", "en"),
        ("I work from 9 to 5", "en"),
        ("I ordered 2 items on 5 April 2026", "en"),
        ("can I order one more", "en"),
        ("did UPS take my order", "en"),
        ("my postcode is 75011", "en"),
        ("where's my order? SW1A 1AA", "en"),
        ("my order, post code 75011", "en"),
        ("my card number is 4111 1111 1111 1111", "en"),
        ("jane1984@example.com", "en"),
        ("ma commande a un problème", "fr"),
        ("j'ai passé une commande il y a 3 jours", "fr"),
    ],
)
def test_other_things_are_not_order_numbers(text, language):
    assert values("order-number", text, language) == []


def test_two_orders_in_a_sentence_are_both_found():
    assert values("order-number", "orders 1042 and 1043") == ["1042", "1043"]
    assert values("order-number", "CMD-1042, CMD-1043") == ["CMD1042", "CMD1043"]
    assert values("postcode", "orders 1042 and 1043") == []


@pytest.mark.parametrize(
    ("text", "language", "number", "postcode"),
    [
        ("order 1042, postcode 75011", "en", "1042", "75011"),
        ("zip code 90210 and the order number is 10425", "en", "10425", "90210"),
        ("CMD-1042, 75011", "en", "CMD1042", "75011"),
        ("CMD-1042 75011", "en", "CMD1042", "75011"),
        ("order ten forty-two, nine oh two one oh", "en", "1042", "90210"),
        ("order 1042 SW1A 1AA", "en", "1042", "SW1A1AA"),
        ("the postcode for order 1042 is M1 1AE", "en", "1042", "M11AE"),
        ("75011 is my postcode, order 10425", "en", "10425", "75011"),
        ("75011 CMD-1042", "en", "CMD1042", "75011"),
        ("75 011, CMD-1042", "fr", "CMD1042", "75011"),
        ("commande 1042 75 011", "fr", "1042", "75011"),
        ("XKBKNABJK, 75011", "en", "XKBKNABJK", "75011"),
        ("402-1234567-7654321 90210", "en", "40212345677654321", "90210"),
        ("CMD-1048 1012 AB", "en", "CMD1048", "1012AB"),
        (
            "commande dix quarante-deux, code postal soixante-quinze mille onze",
            "fr",
            "1042",
            "75011",
        ),
    ],
)
def test_a_number_and_its_proof_in_one_breath(text, language, number, postcode):
    assert values("order-number", text, language)[0] == number
    assert values("postcode", text, language) == [postcode]


@pytest.mark.parametrize(
    ("text", "language", "postcode"),
    [
        ("sw1a 1aa", "en", "SW1A1AA"),
        ("S W one A, one double A", "en", "SW1A1AA"),
        ("s w one a one a a", "en", "SW1A1AA"),
        ("It's SW1A 1AA I think", "en", "SW1A1AA"),
        ("n1 3rd", "en", "N13RD"),
        ("It's M1 for BT.", "en", "M14BT"),
        ("LS6, to Q T", "en", "LS62QT"),
        ("B33 A-T-H", "en", "B338TH"),
        ("B338th", "en", "B338TH"),
        ("my postcode is N7, 6P8", "en", "N76PA"),
        ("mike one one alpha echo", "en", "M11AE"),
        ("K one A oh B one", "en", "K1A0B1"),
        ("nine oh two one oh", "en", "90210"),
        ("90210-1234", "en", "902101234"),
        ("New York, NY 10001", "en", "10001"),
        ("1012 AB", "en", "1012AB"),
        ("1012 ab", "en", "1012AB"),
        ("the postcode for my order is 2000", "en", "2000"),
        ("soixante-quinze zéro zéro un", "fr", "75001"),
        ("zéro six mille", "fr", "06000"),
        ("code postal F-75011", "fr", "75011"),
        ("N one, oh A A", "en", "N10AA"),
        ("75 011, non, 75 012", "fr", "75012"),
    ],
)
def test_a_postcode(text, language, postcode):
    assert values("postcode", text, language) == [postcode]


@pytest.mark.parametrize(
    ("format", "text", "language", "value"),
    [
        ("phone-digits", "the last four digits are 4821", "en", "4821"),
        ("phone-digits", "order 1042, phone ending in oh eight two one", "en", "0821"),
        ("phone-digits", "the number is 4821", "en", "4821"),
        ("email", "sam under score lee at example.com", "en", "sam_lee@example.com"),
        ("phone-digits", "07700 900123", "en", "0123"),
        ("phone-digits", "les quatre derniers chiffres sont 48 21", "fr", "4821"),
        ("phone", "my number is oh seven seven double oh, 900 123", "en", "07700900123"),
        ("phone", "about my order, ring 07700 900123", "en", "07700900123"),
        ("phone", "+44 20794 60958", "en", "+442079460958"),
        ("phone", "+1 (415) 555-0134", "en", "+14155550134"),
        ("phone", "zéro six douze trente-quatre cinquante-six dix", "fr", "0612345610"),
        ("email", "It's Jane.Doe+shop@Example.com.", "en", "jane.doe+shop@example.com"),
        (
            "email",
            "my email is jane dot doe at example dot co dot uk",
            "en",
            "jane.doe@example.co.uk",
        ),
        ("email", "Yes, Jane Doe 84 at example.com thanks", "en", "janedoe84@example.com"),
        ("order-number", "It's 482915, 736", "en", "482915736"),
        ("email", "J-A-N-E at example dot com", "en", "jane@example.com"),
        ("email", "jane.doe-at-example.com", "en", "jane.doe@example.com"),
        ("email", "jane dot doe@example.com", "en", "jane.doe@example.com"),
        (
            "email",
            "c'est léa tiret du bas roy arobase exemple point f r",
            "fr",
            "lea_roy@exemple.fr",
        ),
        ("amount", "fifty-five pounds twenty", "en", "55.20"),
        ("amount", "order 1042 came to $1,234.56", "en", "1234.56"),
        ("amount", "twelve dollars and five cents", "en", "12.05"),
        ("amount", "nineteen ninety-nine", "en", "19.99"),
        ("amount", "twelve point five", "en", "12.50"),
        ("amount", "1 234,50 €", "fr", "1234.50"),
        ("amount", "cinquante-cinq euros", "fr", "55.00"),
        ("integer", "the second one", "en", "2"),
        ("integer", "for order 1042 I want three", "en", "3"),
        ("integer", "la deuxième", "fr", "2"),
    ],
)
def test_other_values(format, text, language, value):
    assert values(format, text, language)[0] == value


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("tomorrow", "en", "2027-04-01"),
        ("the day after tomorrow", "en", "2027-04-02"),
        ("on Friday", "en", "2027-04-02"),
        ("last Wednesday", "en", "2027-03-24"),
        ("Monday the fifth of April", "en", "2027-04-05"),
        ("December 21st", "en", "2026-12-21"),
        ("May 3, 2028", "en", "2028-05-03"),
        ("three days ago", "en", "2027-03-28"),
        ("2027-06-01", "en", "2027-06-01"),
        ("04/25/2027", "en", "2027-04-25"),
        ("le premier août", "fr", "2027-08-01"),
        ("après-demain", "fr", "2027-04-02"),
        ("dans deux semaines", "fr", "2027-04-14"),
        ("05/04/27", "fr", "2027-04-05"),
    ],
)
def test_a_date(monkeypatch, text, language, day):
    monkeypatch.setattr("django.utils.timezone.localdate", lambda: date(2027, 3, 31))
    assert values("date", text, language)[0] == day


def test_a_day_that_does_not_exist_is_no_date():
    assert values("date", "31 April") == []


def test_a_value_knows_where_it_was_said():
    text = "Où est ma commande dix quarante-deux, s'il vous plaît ?"
    [found] = find("order-number", text, "fr")
    assert text[found.start : found.end] == "dix quarante-deux"
