"""Calls to a shop whose FAQ has a rule that is near the caller's question."""

import pytest

from orders.models import Case
from tests.support.scripts import Script, play
from tests.tools import files
from tools.documents import library
from tools.language import embedding

pytestmark = pytest.mark.django_db(transaction=True)

FAQ = {
    "en": {
        "Do you offer dog grooming?": "Yes, a wash and trim is £35.",
        "Can I return opened food?": "No, once the seal is broken we can't take it back.",
        "How much is delivery?": "UK delivery costs £4.",
        "Do you ship abroad?": "We ship to France and Ireland for £9.",
        "Is there a warranty?": "New cages have a three-year warranty.",
        "When are you open?": "We are open from 9 to 6, Monday to Saturday.",
    },
    "fr": {
        "Faites-vous le toilettage des chiens ?": "Oui, le bain et la tonte coûtent 40 €.",
        "Combien coûte la livraison ?": "La livraison en France coûte 10 €.",
        "Livrez-vous à l'étranger ?": "Nous livrons en France et en Belgique.",
        "Quand êtes-vous ouverts ?": "Nous sommes ouverts de 9 h à 19 h.",
    },
}


@pytest.fixture
def call(agent):
    def answers_to(turns, language="en"):
        embedding.prepare(language)
        library.index(library.add_document("faq.md", files.markdown(FAQ[language])).pk)
        return [answer for _turn, answer in play(agent, language, Script(turns))]

    return answers_to


@pytest.mark.parametrize(
    ("language", "turns", "price"),
    [
        ("en", "Do you groom poodles? | Yes please", "£35"),
        ("en", "My spaniel needs a haircut | Go on", "£35"),
        ("fr", "Vous toilettez les caniches ? | Oui", "40 €"),
    ],
)
def test_a_near_answer_is_said_after_a_yes(call, language, turns, price):
    offer, answer = call(turns, language)

    assert next(iter(FAQ[language])).rstrip(" ?") in offer
    assert price not in offer
    assert price in answer


def test_a_no_leaves_the_callers_own_question_with_staff(call):
    answers = call("Do you groom cats? | No | Yes | Yes | 07700 900123 | Yes")

    assert "£35" not in " ".join(answers)
    assert "Do you groom cats?" in Case.objects.get().words


def test_one_yes_leaves_the_question_of_a_caller_who_can_be_reached(agent, call):
    call("Hello")
    turns = "Do you groom cats? | No | Yes | No | Yes"

    play(agent, "en", Script(turns, email="ada@example.com"))

    assert "Do you groom cats?" in Case.objects.get().words


def test_another_question_may_follow_the_offer(call):
    assert "9 to 6" in call("Do you groom cats? | What time do you close?")[-1]


def test_a_question_on_a_subject_that_the_faq_lacks_is_offered_no_other(call):
    assert "«" not in call("On peut régler en trois fois ?", "fr")[0]


def test_a_reply_may_be_asked_for_by_email(call):
    call("Do you groom cats? | No | No, just email me the answer, on kate@example.com | Yes")

    case = Case.objects.get()
    assert (case.contact, case.words[:18]) == ("kate@example.com", "Do you groom cats?")


def test_an_entry_that_was_declined_is_not_offered_again(call):
    answers = call("Do you groom cats? | No, I asked about cats | So do you groom cats or not?")

    assert ["dog grooming" in each for each in answers] == [True, False, False]


def test_the_price_for_home_is_not_given_for_a_place_abroad(call):
    assert call("How much is delivery to Dublin?") == ["We ship to France and Ireland for £9."]
    assert "10 €" not in call("La livraison pour la Suisse, c'est combien ?", "fr")[0]


@pytest.mark.parametrize("turn", ["No. Can you ask someone?", "When will I hear back?"])
def test_a_question_that_staff_are_said_to_have_is_in_the_case(call, turn):
    call(f"Please delete my data | kate@example.com | Yes | Do you groom cats? | {turn}")

    assert "Do you groom cats?" in Case.objects.get().words


@pytest.mark.parametrize(
    "question",
    [
        "Is there a warranty on second-hand cages?",
        "Are you open on bank holidays?",
        "Do you offer dog grooming at home?",
    ],
)
def test_the_usual_rule_is_only_offered_for_a_special_case(call, question):
    assert call(question)[0].startswith("I'm not sure about that.")


def test_an_entrys_subject_said_back_before_a_no_is_a_no(call):
    assert "£35" not in call("Do you groom cats? | Dog grooming? No.")[-1]
