"""Any value, said in any of the usual ways, is found; and no text breaks the parser."""

from string import ascii_uppercase, digits

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tools.masking import MASK, mask
from tools.spoken import FORMATS, answer, find, plain, pronounceable, unfinished

pytestmark = pytest.mark.django_db  # Masking asks whether a card number is an order number.

LETTERS = ascii_uppercase.replace("O", "")  # After a digit, nobody can tell it from a zero.

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
languages = st.sampled_from(["en", "fr"])

UNITS = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    "fr": "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze "
    "seize dix-sept dix-huit dix-neuf",
}
TENS = {
    "en": "- - twenty thirty forty fifty sixty seventy eighty ninety",
    "fr": "- - vingt trente quarante cinquante soixante soixante quatre-vingt quatre-vingt",
}


def in_words(number, language):
    """Up to 99."""
    if number < 20:
        return UNITS[language].split()[number]
    tens, rest = divmod(number, 10)
    rest += 10 * (language == "fr" and tens in (7, 9))
    link = " et " if language == "fr" and rest in (1, 11) and tens < 8 else "-"
    return TENS[language].split()[tens] + (link + in_words(rest, language) if rest else "")


@st.composite
def said(draw, code, language):
    """A code as a caller might say it and a recogniser might write it."""
    style = draw(st.sampled_from(["typed", "apart", "words", "pairs"]))
    if style == "typed":
        return code
    if style == "apart":
        return draw(st.sampled_from([" ", ", ", "-", ". "])).join(code)
    if style == "pairs" and code.isdecimal() and len(code) % 2 == 0:
        pairs = [int(code[start : start + 2]) for start in range(0, len(code), 2)]
        zero = "oh " if language == "en" else "zéro "
        return ", ".join(zero * (pair < 10) + in_words(pair, language) for pair in pairs)
    return " ".join(in_words(int(c), language) if c.isdecimal() else c for c in code)


def characters(alphabet, least, most=None):
    return st.text(alphabet, min_size=least, max_size=most or least)


def joined(*parts):
    return st.tuples(*parts).map("".join)


order_numbers = joined(st.sampled_from(["", "CMD", "WB"]), characters(digits, 4, 8))
postcodes = st.one_of(
    characters(digits, 5),
    joined(characters("123456789", 1), characters(digits, 3), characters(LETTERS, 2)),
    joined(*[characters("ABCEGHKLMNPRSTV", 1), characters(digits, 1)] * 3),
    joined(
        characters("ABCEGHLMNPRSTW", 1, 2),
        characters(digits, 2, 3),
        characters("ABDEFGHJLNPQRSTUWXYZ", 2),
    ),
)
BREATHS = {
    "en": [
        "My order is {number} and the postcode is {postcode}.",
        "Zip {postcode}, order {number}",
    ],
    "fr": ["Ma commande {number}, code postal {postcode}, merci."],
}


@seeded
@given(st.data(), languages, order_numbers, postcodes)
def test_a_number_and_a_postcode_are_told_apart(data, language, number, postcode):
    text = data.draw(st.sampled_from(BREATHS[language])).format(
        number=data.draw(said(number, language)), postcode=data.draw(said(postcode, language))
    )
    assert [found.value for found in find("order-number", text, language)] == [number]
    assert [found.value for found in find("postcode", text, language)] == [postcode]


@seeded
@given(st.data(), languages, postcodes)
def test_a_postcode_that_can_be_found_is_masked(data, language, postcode):
    text = f"postcode {data.draw(said(postcode, language))}, merci"
    assert mask(text, language, [postcode]) == f"postcode {MASK}, merci"


@seeded
@given(st.data(), languages, joined(characters("3456", 1), characters(digits, 14)))
def test_exactly_one_last_digit_makes_a_card(data, language, opening):
    texts = [data.draw(said(opening + last, language)) for last in digits]
    assert [mask(text, language) for text in texts].count(MASK) == 1


@seeded
@given(languages, order_numbers)
def test_a_number_spelt_for_the_ear_is_found_again(language, number):
    assert find("order-number", pronounceable(f"#{number}", language), language)[0].value == number


TRICKY = (
    "oh double triple you as in for comme a à I un one 1st 00 7400 and no not sorry order postcode "
    "at dot @ . , - # € $ april 31 99/99/99 ² ٣ ß İ é̂ \0 ' point virgule tiret du bas million yes"
)
soup = st.lists(st.sampled_from([*TRICKY.split(" "), " ", " ", " "]) | st.text(max_size=3))


@settings(seeded, max_examples=1000)
@given(soup, st.sampled_from(["", " "]), languages)
@example(["-a"], "", "en")
def test_no_text_breaks_the_parser(words, space, language):
    text = space.join(words)
    for format in FORMATS:
        for found in find(format, text, language):
            assert found.value
            assert 0 <= found.start < found.end <= len(text)
    assert answer(f" {text} ", language) is answer(text, language)
    assert unfinished(f" {text} ", language) is unfinished(text, language)
    assert "  " not in plain(text, language)
    assert mask(text, language, [text[:8]]).startswith((text.lstrip("\0")[:1], MASK))
