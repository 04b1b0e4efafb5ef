"""Who hears what staff wrote for the customer, and whose calls join a case."""

import json

import pytest
from django.utils import timezone

from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case
from orders.store.records import ShipmentRecord

OUTCOME = "We have refunded 100% of {it}"
PROOF = {"order_number": "CMD-1042", "postcode": "SW1A 1AA"}


def test_an_outcome_is_told_only_once_its_case_is_closed(ada, add_order):
    change_case(case := file_case("payment", order=add_order()), outcome=OUTCOME)
    assert OUTCOME not in json.dumps(ada.check())
    change_case(case, state="declined")
    assert f"Here is their message: {OUTCOME}." in ada.check()["summary"]


def test_a_signed_in_customers_outcome_is_not_told_for_a_proof(ada, stranger, add_order):
    case = file_case("payment", order=add_order(), identity_confirmed=True)
    change_case(case, state="done", outcome=OUTCOME)
    report = {"kind": "payment", "words": "I was charged twice", **PROOF}
    for caller, is_told in ((ada, True), (stranger, False)):
        assert (OUTCOME in json.dumps(caller.check(**PROOF))) == is_told
        assert (OUTCOME in json.dumps(caller.read_back("report_problem", **report))) == is_told


def test_a_newer_case_does_not_hide_an_outcome(ada, add_order):
    order = add_order()
    change_case(file_case("payment", order=order), state="done", outcome=OUTCOME)
    file_case("invoice", order=order)
    news = "From an earlier call: Your request for an invoice is waiting"
    assert f"{OUTCOME}. {news}" in ada.check()["summary"]


def test_a_guest_and_a_signed_in_customer_do_not_share_a_report(ada, stranger, add_order):
    add_order()
    ada.run("report_problem", kind="payment", words="I was charged twice")
    answer = stranger.run("report_problem", kind="payment", words="You took too much", **PROOF)
    assert "earlier" not in answer["summary"]
    assert Case.objects.count() == 2


def test_a_second_call_to_cancel_joins_the_first(ada, calling, add_order):
    add_order()
    calling("earlier", email="ada@example.com").run("request_cancellation")
    assert "Shall I add this call" in ada.read_back("request_cancellation")["read_back"]
    ada.run("request_cancellation")
    assert Case.objects.get().events.get().call_id == "adas-call"


def test_tracking_a_parcel_tells_what_became_of_its_report(ada, add_order):
    case = file_case("delivery_problem", order=add_order(status="shipped"))
    change_case(case, state="done", outcome=OUTCOME)
    answer = ada.run("track_parcel")
    assert answer["summary"].endswith(f"{OUTCOME}.")
    assert "offer" not in answer


@pytest.fixture
def replaced(add_order):
    parcel = ShipmentRecord("UPS", "1Z", delivered_at=timezone.now())
    case = file_case("delivery_problem", order=add_order(status="delivered", shipments=(parcel,)))
    change_case(case, state="done", outcome=OUTCOME)


def test_nothing_about_the_first_parcel_follows_an_outcome(ada, replaced):
    summary = ada.check()["summary"]
    assert "It arrived" in summary
    assert summary.endswith(f"{OUTCOME}.")


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "Any news on my lost parcel?"),
        ("en", "What happened to my missing package?"),
        ("fr", "Des nouvelles de mon colis perdu ?"),
        ("fr", "Où en est ma réclamation ?"),
    ],
)
def test_a_caller_who_asks_for_news_hears_only_the_outcome(calling, replaced, language, words):
    caller = calling("later", email="ada@example.com", language=language)
    reported = caller.read_back("report_problem", kind="delivery_problem", words=words)
    for answer in (caller.check(words=words), reported):
        assert answer["summary"].endswith(f"{OUTCOME}.")
        assert "arriv" not in answer["summary"]
        assert not answer.keys() & {"offer", "read_back"}


def test_a_caller_who_has_heard_the_news_can_report_the_problem_again(ada, replaced):
    ada.check(words="Any news?")
    words = "Any news? It never came, so please report it"
    assert "read_back" in ada.read_back("report_problem", kind="delivery_problem", words=words)


@pytest.mark.parametrize("kind", ["payment", "invoice"])
def test_a_case_is_joined_and_told_after_its_kind_is_changed(calling, add_order, kind):
    def caller(name):
        return calling(name, email="ada@example.com")

    add_order()
    report = {"kind": "payment", "words": "I was charged twice"}
    caller("first").run("report_problem", **report)
    for each in ("question", kind):
        change_case(Case.objects.get(), kind=each)
    assert "earlier request" in caller("second").run("report_problem", **report)["summary"]
    change_case(Case.objects.get(), state="done", outcome=OUTCOME)
    assert OUTCOME in caller("third").read_back("report_problem", **report)["preface"]


def test_a_case_that_became_a_data_request_is_neither_joined_nor_told(ada, add_order):
    case = file_case("payment", order=add_order(), identity_confirmed=True, call_id="earlier")
    change_case(case, kind="data_request")
    answer = ada.run("report_problem", kind="payment", words="I was charged twice")
    assert "earlier" not in answer["summary"]
    assert Case.objects.count() == 2
