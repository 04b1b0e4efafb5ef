"""Values that callers spell or put right, as a recogniser writes them. All are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.spoken import find, pronounceable
from tools.spoken.amendments import amended, amended_email
from tools.spoken.spelt_words import address_as_written, as_written, respelt

TRICKY = (
    "not pas , . A B-O-B a 3 43 last first 9th digit letter starts ends zeros seven for with "
    "two Ls that's double avec un dernier chiffre flat Elm doe at dot é"
)


def table(names, text):
    """A row a line. One that starts with "fr" is in French."""
    lines = [line.strip() for line in text.strip().splitlines()]
    rows = [
        (
            "fr" if line.startswith("fr ") else "en",
            *map(str.strip, line.removeprefix("fr ").split("|")),
        )
        for line in lines
    ]
    return pytest.mark.parametrize(["language", *names.split()], rows)


@table(
    "format text value",
    """
    order-number | 1, then 7 zeros, then 4. | 100000004
    order-number | Where is my order three, six zeros, seven, one? | 300000071
    order-number | order 5, quadruple 4, 2, 1 | 5444421
    fr order-number | Où est ma commande 3, 6 fois 0, 7, 1 ? | 300000071
    order-number | one followed by five zeroes and then a nine | 1000009
    order-number | two double zero, double zero four, nine zero nine | 200004909
    order-number | W for William, L for London, and for November. 3-1-1-4-8. | WLN31148
    order-number | M for November, 4471 | N4471
    order-number | I paid for Peter, 4471 | 4471
    postcode | G for George. Zero. Five X for X Ray. You for Uncle. | G05XU
    postcode | 3883, A for Apple, B for Bob. | 3883AB
    postcode | S for sugar, W for whisky, one A, one A A | SW1A1AA
    postcode | My postcode is LA9. For QT. | LA94QT
    postcode | LS6 to Q T | LS62QT
    fr order-number | un, suivi de sept zéros, puis quatre | 100000004
    fr order-number | Berthe, Raoul, 4 4 7 1 | BR4471
    fr order-number | Elle comme Louis, M comme Nicolas, 44 71 | LN4471
    email | David Smith, all one word at btinternet.com | davidsmith@btinternet.com
    email | It's p.newy and that's N-G-U-Y-E-N at iCloud.com. | p.nguyen@icloud.com
    email | Be for Bob, or for Robert, 7-7 at proton.me | br77@proton.me
    email | jane.do at gmail.com, that's D-O-E | jane.doe@gmail.com
    email | My email, that's K-I-M at example.com | kim@example.com
    email | jane, dot, doe, at example, dot com | jane.doe@example.com
    fr email | marie durand tout attaché arobase orange point F R | mariedurand@orange.fr
    """,
)
def test_a_dictated_value_is_found(language, format, text, value):
    assert find(format, text, language)[0].value == value


@table(
    "text name",
    """
    Shavorn Murphy. That's S-I-O-B-H-A-N. | Siobhan Murphy.
    Smith, S-M-Y-T-H | Smyth
    John, S-M-Y-T-H | John, Smyth
    J-O-H-N, S-M-Y-T-H | John, Smyth
    O'Neill, O, N, E, I, double L | O'Neill
    Catherine Jones, Catherine with a K | Katherine Jones
    John Philips with 2Ls | John Phillips
    Ann with an E | Anne
    Stephen Clark, that's Clark with an E | Stephen Clarke
    Anna Read, that's Reed, R-E-I-D | Anna Reid
    Neve Kowalsik, that's N-I-A-M-H | Niamh Kowalsik
    Neve Kowalsik, that's K-O-W-A-L-C-Z-Y-K | Neve Kowalczyk
    Jo Mac Donald, that's M-C-D-O-N-A-L-D | Jo Mcdonald
    Tom Smith, that's SMYTH | Tom Smyth
    fr Marie Dupond, c'est Dupond avec un T | Marie Dupont
    Mary Jones | Mary Jones
    fr Marie Dupond, ça s'écrit D-U-P-O-N-T | Marie Dupont
    fr Dupond avec un T | Dupont
    """,
)
def test_a_name_is_written_as_it_was_spelt(language, text, name):
    assert as_written(text, language) == name


@table(
    "text address",
    """
    12 Lee Road, that's L-E-I-G-H, Bristol | 12 Leigh Road, Bristol
    1 Elm Road, Bristol B for Bob, S for Sugar, 6, 7, R-D | 1 Elm Road, Bristol BS6 7RD
    27 Beachham Road, that's B. EAUCH AMP Leeds LS6 2QT | 27 Beauchamp Road Leeds LS6 2QT
    1 Elm Road, Leeds, that's LS6 2QT | 1 Elm Road, Leeds, that's LS6 2QT
    Flat 3B27 Acacia Avenue, Leeds, LS1, 4AB | Flat 3B, 27 Acacia Avenue, Leeds, LS1 4AB
    9 Main Street, apartment for, Salem, 6, 2, 7, 0, 4 | 9 Main Street, apartment 4, Salem, 62704
    Flat 2, 1 King St, Leeds ls1 4ab | Flat 2, 1 King St, Leeds ls1 4ab
    5 Elm Road, with a red door, 10001-1234 | 5 Elm Road, with a red door, 10001-1234
    fr 3 rue Oberkampf, soixante-quinze zéro onze Paris | 3 rue Oberkampf, 75011 Paris
    """,
)
def test_an_address_is_written_as_the_post_needs_it(language, text, address):
    assert address_as_written(text, language) == address


@table(
    "code turn new",
    """
    CMD1042 | No, the last digit is three. | CMD1043
    CMD1042 | The last two digits are 57 | CMD1057
    CMD1042 | the third digit is a 9 | CMD1092
    M70LB | It starts with end for November. | N70LB
    DJ4788 | No, it's G, not D. | GJ4788
    DJ4788 | Not J, K for kilo | DK4788
    SW1A1AB | the last letter is A | SW1A1AA
    1000004 | There are seven zeros | 100000004
    48291573 | You missed the six at the end | 482915736
    S67RD | There's a B at the start | BS67RD
    S67RD | there is a 2 after the 6 | S627RD
    DJ4788 | There's a 5 before the 8 |
    fr 1042 | Il manque un 7 à la fin | 10427
    DJ4788 | 9, not 8 |
    CMD1042 | the last four digits are 4821 |
    CMD1042 | I ordered it last week, 2 mugs |
    CMD1042 | It's 1043 |
    fr CMD1042 | Non, le dernier chiffre est un trois | CMD1043
    fr DJ4788 | C'est G comme Gaston, pas D | GJ4788
    """,
)
def test_one_part_of_a_code_is_put_right(language, code, turn, new):
    assert amended(code, turn, language) == new


@table(
    "turn new",
    """
    No, it's D-O-W-E | jane.dowe@gmail.com
    Hotmail, not Gmail | jane.doe@hotmail.com
    Not Jane, Joan | joan.doe@gmail.com
    Jayne with a Y | jayne.doe@gmail.com
    Jan without an E | jan.doe@gmail.com
    Dowe with a W | jane.dowe@gmail.com
    It starts with Z | zane.doe@gmail.com
    That's not right |
    """,
)
def test_one_part_of_an_email_address_is_put_right(language, turn, new):
    assert amended_email("jane.doe@gmail.com", turn, language) == new


def test_a_later_turn_can_spell_a_word_of_a_value():
    assert respelt("12 Mill Road, Leads", "No, L-E-E-D-S", "en") == "12 Mill Road, Leeds"


@settings(derandomize=True, deadline=None, database=None)
@given(st.from_regex(r"[A-Z]{1,3}[0-9]{4,7}", fullmatch=True), st.sampled_from(["en", "fr"]))
def test_a_code_spelt_with_a_word_for_each_letter_is_found_again(code, language):
    said = pronounceable(f"#{code}", language, carefully=True).replace("eigh", "A")

    assert find("order-number", said, language)[0].value == code


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TRICKY.split())).map(" ".join), st.sampled_from(["en", "fr"]))
def test_no_turn_breaks_a_spelling_or_a_correction(turn, language):
    assert len(amended("AB10004", turn, language)) <= len("AB10004") + 9
    assert amended_email("jo.doe@example.com", turn, language).count("@") <= 1
    assert bool(address_as_written(f"1 Elm Road {turn}", language))
