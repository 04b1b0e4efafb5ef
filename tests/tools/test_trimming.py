import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.definitions.templating import fill
from tools.trimming import MAX_OUTPUT_CHARS, trim

long_texts = st.builds(lambda text, times: text * times, st.text(max_size=3), st.integers(0, 900))
json_values = st.recursive(
    st.none() | st.integers() | long_texts,
    lambda inner: st.lists(inner, max_size=9) | st.dictionaries(long_texts, inner, max_size=40),
    max_leaves=60,
)


def test_forty_results_become_a_few_and_a_count():
    assert trim({"orders": list(range(40))}) == {"orders": [0, 1, 2, 3, 4], "orders_total": 40}


def test_a_short_result_is_left_alone():
    result = {"status": "shipped", "lines": [{"title": "Bell"}], "paid": True}

    assert trim(result) == result


def test_characters_that_no_database_takes_are_dropped():
    assert trim({"name": "A\0da\ud800"}) == {"name": "Ada"}


def test_a_total_that_the_tool_gave_is_kept():
    assert trim({"orders_total": 900, "orders": list(range(40))})["orders_total"] == 900


@settings(derandomize=True, deadline=None, database=None)
@given(json_values)
def test_any_result_becomes_a_small_object(result):
    trimmed = trim(result)

    assert isinstance(trimmed, dict)
    assert len(json.dumps(trimmed, ensure_ascii=False)) <= MAX_OUTPUT_CHARS


def test_a_template_follows_paths_through_lists():
    order = {"lines": [{"title": "Bell"}, {"title": "Pump"}]}

    assert fill("{lines.1.title} of {lines.title}", order) == "Pump of ['Bell', 'Pump']"


def test_a_template_reaches_no_attribute():
    with pytest.raises(KeyError):
        fill("{name.__class__}", {"name": "Ada"})


def test_a_value_is_never_read_as_a_template():
    assert fill("{name}", {"name": "{secret}", "secret": "s3cret"}) == "{secret}"
