"""What a call does in a connected shop, through the real worker."""

import threading

import pytest
from django.utils import timezone

from orders.agent_tools import at_once, freshness
from orders.models import Approval, Case, Order, Shop
from tests.support.connected import copy_order
from tests.support.waiting import eventually

PROOF = {"order_number": "1001", "postcode": "N1 9GU"}


@pytest.fixture
def stale(server, connect, monkeypatch):
    """`stale(fake)` gives the fake order 1001, of which our copy is five minutes old."""
    monkeypatch.setattr(freshness, "WAIT_S", 60)
    monkeypatch.setattr(at_once, "WAIT_S", 60)

    def set_up(fake, **connection):
        fake.job_delay_s = 0
        copy_order(connect(fake, **connection), fake.add_order(days_ago=1), minutes_ago=5)
        fake.requests.clear()
        return fake

    return set_up


def allow(**switches):
    Shop.objects.update(**switches or {"cancels_in_call": True, "readdresses_in_call": True})


def test_a_stale_order_is_reread_once(stale, fake_shop, stranger):
    stale(fake_shop).ship(1001)

    assert stranger.check(**PROOF)["status"] == "shipped"
    fake_shop.requests.clear()
    assert "as of" not in stranger.check(**PROOF)["summary"]
    assert fake_shop.requests == []


def test_an_order_that_a_reread_finds_deleted_is_cancelled(stale, fake_shop, ada):
    stale(fake_shop).delete(1001)

    answer = ada.check()

    assert (answer["status"], "as of" in answer["summary"]) == ("cancelled", False)


def test_an_order_that_the_shop_never_had_is_not_taken_for_deleted(stale, woocommerce, ada):
    stale(woocommerce).delete(1001)
    Order.objects.update(source=None)

    assert ada.check()["status"] == "processing"


def test_a_later_call_about_the_refund_is_offered_a_chase(stale, woocommerce, ada, calling):
    stale(woocommerce)
    allow()
    ada.run("request_cancellation")

    answer = calling(email="ada@example.com").check(words="Have I been refunded?")

    assert answer["summary"].count("Any refund is now with our team.") == 1
    assert answer["offer_arguments"]["kind"] == "payment"


def test_a_cancellation_is_not_offered_for_an_order_that_has_just_left(stale, woocommerce, ada):
    stale(woocommerce).ship(1001)

    assert (
        "So I can't ask for it to be cancelled" in ada.read_back("request_cancellation")["message"]
    )


def test_a_stranger_makes_us_ask_the_shop_nothing(stale, woocommerce, stranger):
    stale(woocommerce)

    stranger.check("1001")
    stranger.check("1001", postcode="LS1 4AB")
    stranger.read_back(
        "report_problem", kind="delivery_problem", email="ada@example.com", postcode="N1 9GU"
    )

    assert Order.objects.get().reread_asked_at is None


def test_an_order_that_a_poll_has_just_covered_is_not_reread(stale, woocommerce, ada):
    stale(woocommerce, synced_at=timezone.now())

    assert (ada.check()["status"], woocommerce.requests) == ("processing", [])


def test_a_slow_shop_is_not_waited_for_and_its_answer_serves_later(
    stale, woocommerce, ada, monkeypatch
):
    monkeypatch.setattr(freshness, "WAIT_S", 0.05)
    stale(woocommerce).ship(1001)
    may_answer = threading.Event()
    woocommerce.before_reply = lambda request: may_answer.wait(60)

    first = ada.check()
    may_answer.set()
    eventually(lambda: Order.objects.get().reread_ended_at)

    assert (first["status"], "That is as of" in first["summary"]) == ("processing", True)
    assert ada.check()["status"] == "shipped"


def test_a_shop_that_is_down_is_asked_once(stale, woocommerce, ada):
    stale(woocommerce).is_down = True

    assert all("That is as of" in ada.check()["summary"] for _ in range(2))
    assert len(woocommerce.requests) == 1


@pytest.mark.parametrize(
    ("switches", "who"),
    [({"readdresses_in_call": True}, "ada"), ({"cancels_in_call": True}, "stranger")],
)
def test_only_an_allowed_change_of_a_signed_in_caller_goes_through(
    request, stale, woocommerce, switches, who
):
    stale(woocommerce)
    allow(**switches)
    caller = request.getfixturevalue(who)

    assert caller.read_back("request_cancellation", **PROOF)["read_back"].endswith("request on?")
    assert caller.run("request_cancellation", **PROOF)["status"] == "passed_on"
    assert not Approval.objects.exists()


@pytest.mark.parametrize(
    ("words", "is_at_once"),
    [
        ("Cancel my order, please", True),
        ("I was wondering if I could cancel the whole thing", True),
        ("Cancel it if it can't arrive by Friday", False),
        ("Cancel the gift wrap", False),
    ],
)
def test_only_a_plain_cancellation_goes_through(stale, woocommerce, ada, words, is_at_once):
    stale(woocommerce)
    allow()

    question = ada.read_back("request_cancellation", words=words)["read_back"]

    assert question.endswith("it can't be undone. Shall I do that now?") is is_at_once


def test_a_cancellation_goes_through_during_the_call(stale, fake_shop, ada):
    stale(fake_shop)
    allow()

    question = ada.read_back("request_cancellation")["read_back"]
    assert (question.endswith("Shall I do that now?"), fake_shop.changes) == (True, [])
    answer = ada.run("request_cancellation")

    assert (answer["status"], Order.objects.get().status) == ("done", "cancelled")
    facts = ada.check()["facts"]
    assert "was accepted, and the order is cancelled." in facts["case"]
    assert facts["refund"].endswith("Any refund is now with our team.") == (
        fake_shop.kind != "shopify"
    )
    is_left_to_staff = answer["summary"].endswith("Our team will see to any refund.")
    assert is_left_to_staff == (Case.objects.get().state == "open") == (fake_shop.kind != "shopify")


@pytest.mark.parametrize(("language", "words"), [("en", "not confirmed"), ("fr", "pas encore")])
def test_a_cancellation_that_is_not_confirmed_in_time_is_not_announced(
    stale, shopify, calling, monkeypatch, language, words
):
    monkeypatch.setattr(at_once, "WAIT_S", 0.05)
    stale(shopify).job_delay_s = None
    allow()

    answer = calling(email="ada@example.com", language=language).run("request_cancellation")

    assert (answer["status"], words in answer["summary"]) == ("passed_on", True)
    eventually(lambda: shopify.changes)
    shopify.run_jobs()
    eventually(lambda: Case.objects.get().state == "done")


@pytest.mark.parametrize(
    ("address", "opening", "postcode"),
    [
        ("3 Mill Lane, Leeds LS1 4AB", "That is done.", "LS1 4AB"),
        ("8 rue Haute, 69002 Lyon, France", "Our team has to look at that", "N1 9GU"),
    ],
)
def test_only_a_plain_address_goes_through(stale, woocommerce, ada, address, opening, postcode):
    stale(woocommerce)
    allow()

    assert ada.run("request_address_change", new_address=address)["summary"].startswith(opening)
    assert ("has the new address" in ada.check()["summary"]) == (postcode == "LS1 4AB")
    assert (
        Order.objects.get().postcode == woocommerce.order(1001)["shipping"]["postcode"] == postcode
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "refusal", "opening"),
    [
        ("request_cancellation", {}, "", "La commande #1001 a été annulée."),
        ("request_cancellation", {}, "Locked", "Notre équipe doit"),
        ("request_address_change", {"new_address": "3 Mill Lane, Leeds LS1 4AB"}, "", "C'est fait"),
    ],
)
def test_the_outcome_is_told_in_french(stale, shopify, calling, tool, arguments, refusal, opening):
    stale(shopify).refusal = refusal
    allow()

    answer = calling(email="ada@example.com", language="fr").run(tool, **arguments)

    assert answer["summary"].startswith(opening)
