"""The list of what went wrong."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tools.language import embedding
from tools.signals import sweeping
from voiceapp.calls.models import Call
from voiceapp.desk.history.erasing import erase_calls
from voiceapp.desk.models import BadTurn, Topic
from voiceapp.desk.reports import counting

MISS = {"kind": "agent", "text": "Sorry, I didn't get that. How can I help?"}


def unanswered(question):
    return question, {"kind": "unanswered", "text": question}


def listed(client, **query):
    rows = client.get("/desk/teaching/", query).context["rows"]
    return [(topic.times, turns[0].kind, [t.entry.text for t in turns]) for topic, turns in rows]


def test_like_questions_are_grouped_with_the_commonest_first(supervisor, add_call):
    add_call(*unanswered("Do you sharpen knives?"))
    add_call(*unanswered("do you sharpen knives"))
    add_call(*unanswered("Can you sharpen my knives?"))
    add_call("Get me the gaffer", MISS)
    assert listed(supervisor) == [
        (3, "unanswered", ["Can you sharpen my knives?", "do you sharpen knives"]),
        (1, "missed", ["Get me the gaffer"]),
    ]


def test_questions_are_grouped_only_if_one_answer_would_do(supervisor, add_call):
    rental = ["Can I hire a bicycle for a day?", "Do you rent bikes by the day?"]
    others = ["Do you sell bikes?", "Is there a student discount?", "Is there a senior discount?"]
    for question in [*rental, *others]:
        add_call(*unanswered(question))
    assert [turns for *_, turns in listed(supervisor)] == [
        rental[::-1],
        *([each] for each in reversed(others)),
    ]


def test_a_question_is_listed_if_the_caller_left_when_asked_for_a_detail(supervisor, add_call):
    number = {"kind": "agent", "text": "What is the order number?"}
    proof = {"kind": "agent", "text": "Please give me your email address."}
    for moments in [
        ("Can you fix my gears?", number),
        ("Can I bring my dog?", number, "I have no such thing", proof),
        ("Where is my parcel?", number),
        ("The kettle leaks", number, "It is 1042", proof),
    ]:
        add_call(*moments, outcome="unresolved")
    add_call("The lamp is broken", number, outcome="transferred")
    assert listed(supervisor) == [
        (1, "stalled", ["Can I bring my dog?"]),
        (1, "stalled", ["Can you fix my gears?"]),
    ]


def test_what_could_teach_nothing_is_not_listed(supervisor, add_call):
    no_order = {"kind": "agent", "text": "I couldn't find that order."}
    add_call("Where is order 77?", {"name": "check_order", "state": "refused"}, no_order)
    add_call("um, well", MISS, "1042", MISS, "•••• ••••", MISS)
    add_call("Get me the gaffer", MISS, is_rehearsal=True)
    add_call("How long do refunds take?", {"kind": "agent", "text": "Five days."}, rating=True)
    assert listed(supervisor) == []


def test_a_bad_rating_lists_the_requests_even_if_it_comes_late(supervisor, add_call):
    call = add_call("How long do refunds take?", {"kind": "agent", "text": "A year."}, "No thanks")
    assert listed(supervisor) == []
    for _twice in range(2):
        counting.rate(call.pk, is_good=False)
        assert listed(supervisor) == [(1, "badly_rated", ["How long do refunds take?"])]
    counting.rate(call.pk, is_good=True)
    assert listed(supervisor) == []


def test_a_dismissed_question_stays_away_until_it_is_restored(supervisor, add_call):
    add_call(*unanswered("Who won the match?"))
    listed(supervisor)
    supervisor.post(url := f"/desk/teaching/{Topic.objects.get().pk}/dismiss/")
    add_call(*unanswered("Who won the match?"))
    row = (2, "unanswered", ["Who won the match?"])
    assert (listed(supervisor), listed(supervisor, show="dismissed")) == ([], [row])
    supervisor.post(url, {"restore": ""})
    assert listed(supervisor) == [row]


def test_a_question_goes_with_its_calls(supervisor, add_call):
    calls = [add_call(*unanswered("Do you sharpen knives?")) for _ in range(2)]
    sweeping.send(None)
    erase_calls(Call.objects.filter(pk=calls[0].pk))
    sweeping.send(None)
    assert listed(supervisor) == [(1, "unanswered", ["Do you sharpen knives?"])]
    erase_calls(Call.objects.all())
    assert (listed(supervisor), BadTurn.objects.count()) == ([], 0)
    sweeping.send(None)
    assert not Topic.objects.exists()


def test_more_questions_take_no_more_queries(supervisor, add_call):
    def queries_after(*questions):
        for question in questions:
            add_call(*unanswered(question))
        listed(supervisor)
        with CaptureQueriesContext(connection) as queries:
            listed(supervisor)
        return len(queries)

    assert queries_after("Are you hiring?") == queries_after("Any parking?", "Who won the match?")


def test_a_callers_words_stay_text(supervisor, add_call):
    add_call(*unanswered("<script>alert(1)</script> any parking?"))
    pages = [supervisor.get("/desk/teaching/")]
    pages += [supervisor.get(f"/desk/teaching/{Topic.objects.get().pk}/")]
    for page in pages:
        assert "&lt;script&gt;alert" in page.text and "<script>alert" not in page.text


@pytest.mark.parametrize(
    ("language", "questions"),
    [
        ("en", ["Do you engrave knives?", "Do you sell knives?", "Do you engrave knives by hand?"]),
        ("en", ["Do you sharpen knives?", "Do you have a knife sharpener?"]),
        ("fr", ["Vous gravez les couteaux ?", "Faites-vous l'affûtage des couteaux ?"]),
    ],
)
@pytest.mark.xdist_group("speech")
def test_other_questions_on_one_thing_stay_apart(supervisor, add_call, language, questions):
    embedding.prepare(language)
    for question in [*questions, questions[0]]:
        add_call(*unanswered(question), language=language)
    assert sorted(turns for *_, turns in listed(supervisor)) == sorted([each] for each in questions)


@pytest.mark.parametrize(
    ("language", "question", "protest"),
    [
        ("en", "What are your opening hours?", "No, that's wrong"),
        ("en", "What are your opening hours?", "That isn’t what I asked."),
        ("fr", "Quels sont vos horaires ?", "Non, ce n'est pas vrai !"),
    ],
)
def test_a_disputed_answer_lists_its_question_and_not_the_protest(
    supervisor, add_call, language, question, protest
):
    answer = {"name": "search_documents"}, {"kind": "agent", "text": "9 to 6."}
    number = {"kind": "agent", "text": "What is the order number?"}
    add_call(question, *answer, protest, number, outcome="unresolved", language=language)
    assert listed(supervisor) == [(1, "disputed", [question])]


def test_a_correction_disputes_no_answer(supervisor, add_call):
    said = {"kind": "agent", "text": "Very well."}
    add_call("Send it to Leeds", {"name": "change", "state": "refused"}, said, "That's wrong")
    add_call("Where is my parcel?", {"name": "check_order"}, said, "That's wrong")
    add_call("Can I swap a shirt?", said, "It's the wrong size")
    assert listed(supervisor) == []
