import pytest

from voiceapp.desk import phones


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("06 39 98 12 34", "+33639981234", True),
        ("0033639981234", "+33 (0)6 39 98 12 34", True),
        ("447700900123", "07700 900123", True),
        ("1-212-555-0123", "2125550123", True),
        ("+34639981234", "+33639981234", False),
        ("01700 900123", "07700 900123", False),
        ("555-0123", "212 555 0123", False),
        ("0000000000", "0000000000", False),
        ("", "", False),
    ],
)
def test_two_numbers_are_the_same_only_but_for_a_country_code(one, other, is_same):
    assert phones.same(one, other) == phones.same(other, one) == is_same
