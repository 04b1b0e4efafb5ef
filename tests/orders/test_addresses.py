import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.addresses import Address, is_plain, parse

GB = Address("Ada", "Byron", "Old Co", "12 Engine Row", "Flat 1", "London", "ENG", "N1 9GU", "GB")
FR = Address(town="Paris", postcode="75011", country="FR")
US = Address(town="New York", region="NY", postcode="10014", country="US")


@pytest.mark.parametrize(
    ("old", "text", "parts"),
    [
        (GB, "3 Mill Lane, Leeds LS1 4AB", "3 Mill Lane||Leeds||LS1 4AB|GB"),
        (GB, "3 mill lane st albans al1 4ab.", "3 mill lane||st albans||AL1 4AB|GB"),
        (GB, "Flat 2, 3 Mill Lane, Leeds, LS1 4AB, UK", "Flat 2|3 Mill Lane|Leeds||LS1 4AB|GB"),
        (GB, "14 Engine Row, London N1 9GU", "14 Engine Row||London|ENG|N1 9GU|GB"),
        (FR, "8, rue Haute 42000 Saint-Étienne", "8, rue Haute||Saint-Étienne||42000|FR"),
        (FR, "2 place du 8 Mai 1945, 69002 Lyon", "2 place du 8 Mai 1945||Lyon||69002|FR"),
        (US, "12500 Oak Avenue, Atlanta, GA 30301", "12500 Oak Avenue||Atlanta|GA|30301|US"),
    ],
)
def test_a_plain_address_is_split(old, text, parts):
    new = parse(text, old)

    assert (
        "|".join([new.street, new.street_2, new.town, new.region, new.postcode, new.country])
        == parts
    )
    assert (new.last_name, new.company, is_plain(new, old)) == (old.last_name, "", True)


@pytest.mark.parametrize(
    ("old", "text", "country"),
    [
        (GB, "8 rue Haute, 69002 Lyon, France", "FR"),
        (GB, "8 rue Haute, 69002 Lyon", ""),
        (GB, "my office in Leeds", "GB"),
        (GB, "I've moved to 7 Elm Close, Derby DE1 1AA", "GB"),
        (GB, "Leave it with my neighbour, 14 Engine Row, Leeds LS1 4AB", "GB"),
        (GB, "3 The Green Leeds LS1 4AB", "GB"),
        (GB, "Rose Cottage, Leeds LS1 4AB", "GB"),
        (FR, "8 rue Haute 69002 Lyon et sonnez bien chez le gardien", "FR"),
        (US, "9 Oak Avenue, Atlanta 30301", "US"),
    ],
)
def test_any_other_needs_a_person(old, text, country):
    new = parse(text, old)

    assert (new.country, is_plain(new, old)) == (country, False)


@given(st.lists(st.sampled_from(["3", "Mill", "Lane", ",", "LS1 4AB", "75011", "é", "-", "NY"])))
def test_no_word_is_lost_or_made_up(words):
    new = parse(" ".join(words), Address(postcode="10014", country="US"))

    kept = new.street + new.street_2 + new.town + new.region + new.postcode
    assert sorted(filter(str.isalnum, kept)) == sorted(filter(str.isalnum, "".join(words)))
