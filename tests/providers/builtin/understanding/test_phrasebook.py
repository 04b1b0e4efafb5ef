import pytest

from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook


@pytest.mark.parametrize(
    ("question", "needs_the_last"),
    [
        ("How much does it cost?", True),
        ("And how much would that be for Canada?", True),
        ("How much does it cost to return it?", True),
        ("How much does it cost to sharpen a knife?", False),
    ],
)
def test_a_question_with_its_own_subject_stands_alone(question, needs_the_last):
    assert bool(Phrasebook("en").has("elliptical", question)) == needs_the_last
