"""Who hears what staff wrote for the customer, and whose calls join a case."""

import json

from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case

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
    assert f"{OUTCOME}. Your request for an invoice is waiting" in ada.check()["summary"]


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
