import pytest

from voiceapp.providers.builtin.understanding.corrections import completed, corrected, settled
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for

ADDRESS = "Flat 3, 10 Mill Lane, Leeds LS1 4AP"


@pytest.mark.parametrize(
    ("turn", "address"),
    [
        ("No, it's 13, not 3", "Flat 13, 10 Mill Lane, Leeds LS1 4AP"),
        ("No, it's flat 4A", "Flat 4A, 10 Mill Lane, Leeds LS1 4AP"),
        ("Fourteen, not ten", "Flat 3, 14 Mill Lane, Leeds LS1 4AP"),
        ("It's 13, love, not 3", "Flat 13, 10 Mill Lane, Leeds LS1 4AP"),
        ("Sorry, it is number 5, not number 10", "Flat 3, 5 Mill Lane, Leeds LS1 4AP"),
        ("No, it's flat 13", "Flat 13, 10 Mill Lane, Leeds LS1 4AP"),
        ("No, it's number 29", "Flat 3, 29 Mill Lane, Leeds LS1 4AP"),
        ("It's 12 Mill Lane", "Flat 3, 12 Mill Lane, Leeds LS1 4AP"),
        ("Mill Road, not Mill Lane", "Flat 3, 10 Mill Road, Leeds LS1 4AP"),
        ("Not Leeds, York", "Flat 3, 10 Mill Lane, York LS1 4AP"),
        ("The postcode is LS2 7EY", "Flat 3, 10 Mill Lane, Leeds LS2 7EY"),
        ("No, 4 High Street, York YO1 7HH", "4 High Street, York YO1 7HH"),
        ("No, that's not right", ADDRESS),
        ("No, the other one", ADDRESS),
        ("It's order 1043", ADDRESS),
    ],
)
def test_only_the_part_that_is_named_changes(turn, address):
    assert corrected(ADDRESS, turn, phrasebook_for("en")) == address


@pytest.mark.parametrize(
    ("said", "language", "address"),
    [
        (
            "8 rue Haute, 44300 Nantes. Ah non pardon, 18 rue Haute",
            "fr",
            "18 rue Haute, 44300 Nantes",
        ),
        (f"I just gave it to you. {ADDRESS}. That's my work", "en", ADDRESS),
        (f"3 Mill Lane, no sorry, {ADDRESS[8:]}", "en", ADDRESS[8:]),
        (f"my work, {ADDRESS}", "en", ADDRESS),
        (f"Not 12 Engine Row, {ADDRESS}", "en", ADDRESS),
        ("4 High St, York YO1 7HH, sorry, 14 High St", "en", "14 High St, York YO1 7HH"),
        (
            "Care of J. Birch, 4 St. John's Road, York",
            "en",
            "Care of J. Birch, 4 St. John's Road, York",
        ),
    ],
)
def test_an_address_is_kept_without_the_talk_around_it(said, language, address):
    assert settled(said, phrasebook_for(language)) == address


@pytest.mark.parametrize(
    ("language", "address", "turn", "whole"),
    [
        ("en", "14 Elm Close", "Norwich, N R 2, 3 A B.", "14 Elm Close, Norwich, NR2 3AB"),
        ("en", "14 Elm Close", "King's Lynn.", "14 Elm Close, King's Lynn"),
        ("en", "14 Elm Close, Ely", "And the postcode is CB7 4AB", "14 Elm Close, Ely, CB7 4AB"),
        ("en", "14 Elm Close, Ely", "Ely, CB7 4AB", "14 Elm Close, Ely, CB7 4AB"),
        ("en", "14 Elm Close", "No, 16 Elm Close, Ely CB7 4AB", "16 Elm Close, Ely CB7 4AB"),
        ("en", "14 Elm Close", "Elm Road", ""),
        ("en", "14 Elm Close", "No, it's number 16", ""),
        ("en", "14 Elm Close, Ely CB7 4AB", "Norwich", ""),
        ("fr", "8 rue Haute", "44300 Nantes", "8 rue Haute, 44300 Nantes"),
        ("fr", "8 rue Haute, 44300", "Nantes.", "8 rue Haute, 44300 Nantes"),
    ],
)
def test_an_address_is_completed_by_what_it_lacks(language, address, turn, whole):
    assert completed(address, turn, phrasebook_for(language)) == whole
