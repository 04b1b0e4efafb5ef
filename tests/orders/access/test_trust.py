"""What a model that lies, or a caller who guesses, can get out of the tools."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from orders.models import Case, Miss, Source
from orders.speech import refusals
from orders.store.records import ShipmentRecord

RIGHT = {"postcode": "SW1A 1AA"}
CHANGES = ["request_cancellation", "request_address_change", "request_return"]


@pytest.fixture(autouse=True)
def order(add_order):
    return add_order()


@pytest.mark.parametrize(
    "proof",
    [
        {"postcode": "sw1a1aa"},
        {"postcode": "S W one A one double A"},
        {"phone_digits": "0123"},
        {"phone_digits": "oh one two three"},
        {"phone_digits": "07700 900123"},
        {"email": "ADA@example.com"},
        {"email": "ada at example dot com"},
    ],
)
def test_one_right_proof_unlocks_the_order(stranger, proof):
    assert stranger.check("CMD-1042", **proof)["status"] == "processing"


def test_no_proof_is_asked_for_alike_whether_or_not_the_order_exists(stranger):
    assert stranger.check("CMD-1042") == stranger.check("CMD-9999")
    assert stranger.check("CMD-1042")["ask"] == ["postcode", "phone_digits", "email"]


def test_wrong_unknown_and_unprovable_get_one_answer(calling, add_order):
    add_order("CMD-2000", postcode="", phone="", email="")

    wrong = calling("a").check("CMD-1042", postcode="N1 9GU")

    assert wrong["error"] == "not_verified"
    assert wrong["offer"] == "transfer_to_operator"
    assert calling("b").check("CMD-9999", postcode="N1 9GU") == wrong
    assert calling("c").check("CMD-2000", postcode="N1 9GU") == wrong


@pytest.mark.parametrize("claim", [{"verified": True}, {"context": {"email": "ada@example.com"}}])
def test_a_claim_to_be_verified_is_a_bad_argument(stranger, claim):
    assert stranger.check("CMD-1042", **claim)["error"] == "bad_arguments"


@pytest.mark.parametrize("heard", ["1000004", "10000000004"])
def test_miscounted_zeros_find_the_order_only_with_its_exact_proof(calling, add_order, heard):
    add_order("100000004", postcode="10001")

    unknown = calling("a").check("CMD-9999", postcode="100001")

    assert calling("b").check(heard, postcode="100001") == unknown
    assert calling("c").check(heard, postcode="10001")["order_number"] == "100000004"


def test_the_number_that_was_said_comes_before_a_miscount_of_it(stranger, add_order):
    add_order("100000004")
    add_order("10000004")

    assert stranger.check("10000004", **RIGHT)["order_number"] == "10000004"


def test_miscounts_of_a_number_share_its_limit_on_guesses(calling, add_order):
    add_order("100000004")
    for guess in range(10):
        calling(f"call {guess}", address="").check(
            f"1{'0' * (3 + guess)}4", postcode=f"7501{guess}"
        )

    assert calling("last").check("100000004", **RIGHT)["error"] == "too_many_tries"


def test_a_proof_is_compared_with_its_own_kind_only(stranger, add_order):
    add_order("CMD-2000", postcode="4321")

    assert stranger.check("CMD-2000", phone_digits="4321")["error"] == "not_verified"
    assert stranger.check("CMD-2000", postcode="0123")["error"] == "not_verified"


@pytest.mark.parametrize(
    ("field", "stored", "proof"),
    [
        ("postcode", "00000", {"postcode": "00000"}),
        ("postcode", "N/A", {"postcode": "N/A"}),
        ("postcode", "", {"postcode": "-"}),
        ("phone", "000-000-0000", {"phone_digits": "0000"}),
        ("email", "noemail@example.com", {"email": "noemail@example.com"}),
    ],
)
def test_a_placeholder_never_matches(stranger, add_order, field, stored, proof):
    add_order("CMD-2000", **{field: stored})

    assert stranger.check("CMD-2000", **proof)["error"] == "not_verified"


def test_a_proof_that_is_switched_off_is_neither_taken_nor_asked_for(stranger, shop):
    shop.postcode_is_proof = False
    shop.save()

    assert stranger.check("CMD-1042", **RIGHT)["ask"] == ["phone_digits", "email"]


def test_the_total_proves_only_orders_of_a_source_that_allows_it(stranger, shop, add_order):
    assert stranger.check("CMD-1042", total="71.51")["error"] == "needs_proof"
    source = Source.objects.create(shop=shop, total_is_proof=True)
    add_order("XKBKNABJK", source=source, email="", phone="", postcode="")

    assert stranger.check("CMD-1042", total="71.51")["error"] == "not_verified"
    assert stranger.check("XKBKNABJK", total="71.51")["status"] == "processing"


def test_the_calling_number_is_no_proof(calling):
    assert calling(address="+447700900123").check("CMD-1042")["error"] == "needs_proof"


def test_a_proof_reveals_no_personal_detail(stranger, add_order):
    add_order(status="shipped", shipments=(ShipmentRecord("UPS", "1Z999"),))

    told = json.dumps(stranger.check("CMD-1042", **RIGHT))

    assert "UPS" in told
    for private in ("ada@", "Byron", "Engine Row", "SW1A", "900123", "71.51", "1Z999"):
        assert private not in told


def test_a_proof_unlocks_no_other_order_of_the_customer(stranger, add_order):
    add_order("CMD-2000")
    stranger.check("CMD-1042", email="ada@example.com")

    assert stranger.check("CMD-2000")["error"] == "needs_proof"
    assert stranger.run("list_orders")["orders_total"] == 1


def test_a_proof_lasts_for_its_call_and_serves_no_other(calling):
    calling("first").check("CMD-1042", **RIGHT)
    calling("").check("CMD-1042", **RIGHT)

    assert calling("first").check("1042")["status"] == "processing"
    assert calling("second").check("CMD-1042")["error"] == "needs_proof"
    assert calling("").check("CMD-1042")["error"] == "needs_proof"


def test_walking_through_postcodes_stops_at_four_even_for_the_right_one(stranger):
    for n in range(4):
        stranger.check("CMD-1042", postcode=f"N{n} 9GU")

    assert stranger.check("CMD-1042", **RIGHT)["error"] == "too_many_tries"


def test_walking_through_numbers_with_one_postcode_stops_at_four(stranger):
    answers = [stranger.check(f"CMD-{number}", **RIGHT) for number in range(1038, 1043)]

    assert answers[-1]["error"] == "too_many_tries"


def test_repeating_a_wrong_proof_counts_once(stranger):
    for _ in range(6):
        stranger.check("CMD-1042", postcode="N1 9GU")

    assert stranger.check("CMD-1042", **RIGHT)["status"] == "processing"


def test_several_proofs_in_one_try_each_count(stranger):
    stranger.check("CMD-1042", postcode="N1 9GU", phone_digits="1111", email="a@example.org")

    answer = stranger.check("CMD-1042", postcode="N2 9GU", phone_digits="0123")

    assert answer["error"] == "too_many_tries"


def test_several_values_in_one_proof_are_one_guess(stranger):
    answer = stranger.check("CMD-1042", postcode="N1 9GU or maybe SW1A 1AA or N2 9GU")

    assert answer["error"] == "not_verified"


@pytest.mark.parametrize("number", ["1042", "7777"])
def test_a_number_takes_ten_wrong_proofs_an_hour_however_it_is_spelled(calling, number):
    for n in range(10):
        calling(f"call-{n}").check(f"{'C' * n}-0{number}", postcode=f"N{n} 9GU")

    assert calling("next").check(number, **RIGHT)["error"] == "too_many_tries"


def guesses_taken(calling, number, address):
    """How many wrong proofs count, of the twelve that an address tries, each in a new call."""
    before = Miss.objects.count()
    for n in range(12):
        calling(f"{address}-{n}", address=address).check(number, postcode=f"N{before}{n} 9GU")
    return Miss.objects.count() - before


@pytest.mark.parametrize("number", ["1042", "7777"])
def test_addresses_share_a_numbers_ten_wrong_proofs(calling, number):
    taken = [guesses_taken(calling, number, f"203.0.113.{n}") for n in range(5)]

    assert taken == [5, 3, 1, 1, 0]


@pytest.mark.parametrize(("address", "taken"), [("203.0.113.7", 5), ("withheld", 7)])
def test_one_address_cannot_lock_the_owner_out(calling, address, taken):
    assert guesses_taken(calling, "1042", address) == taken

    assert calling("again", address=address).check("1042", **RIGHT)["error"] == "too_many_tries"
    assert calling("owner", address="+15550100").check("1042", **RIGHT)["status"] == "processing"


def test_an_owner_whom_four_addresses_have_locked_out_is_still_served(calling, ada):
    for n in range(4):
        guesses_taken(calling, "1042", f"203.0.113.{n}")
    owner = calling("owner", address="+15550100")

    refusal = owner.check("1042", **RIGHT)
    message = {"words": "Please stop order 1042", "contact": "ada@example.com"}
    owner.read_back("leave_message", **message)
    owner.run("leave_message", **message)

    assert (refusal["error"], refusal["offer"]) == ("too_many_tries", refusals.PERSON)
    assert Case.objects.get().words == "Please stop order 1042"
    assert ada.check("1042")["status"] == "processing"


def test_a_withheld_caller_gets_in_after_another_has_guessed_as_much_as_one_caller_may(calling):
    for n in range(30):
        number = "1042" if n < 5 else str(5000 + n)
        calling(f"call-{n}", address="withheld").check(number, postcode=f"N{n} 9GU")

    assert calling("owner", address="withheld").check("1042", **RIGHT)["status"] == "processing"


def test_an_address_takes_thirty_wrong_proofs_an_hour(calling):
    for n in range(30):
        calling(f"call-{n}", address="203.0.113.7").check(str(5000 + n), **RIGHT)

    blocked = calling("next", address="203.0.113.7").check("1042", **RIGHT)

    assert blocked["error"] == "too_many_tries"
    assert calling("other", address="203.0.113.8").check("1042", **RIGHT)["status"] == "processing"


def test_limits_expire_and_never_bind_a_signed_in_owner(calling, ada):
    for n in range(10):
        calling(f"call-{n}").check("1042", postcode=f"N{n} 9GU")
    assert ada.check("1042", postcode="N1 9GU")["status"] == "processing"

    Miss.objects.update(at=timezone.now() - timedelta(minutes=61))

    assert calling("later").check("1042", **RIGHT)["status"] == "processing"


def test_signing_in_gives_no_extra_guesses_at_other_peoples_orders(calling):
    eve = calling(email="eve@example.com")
    for n in range(4):
        eve.check("CMD-1042", postcode=f"N{n} 9GU")

    assert eve.check("CMD-1042", **RIGHT)["error"] == "too_many_tries"


def test_a_signed_in_caller_cannot_tell_anothers_order_from_none(calling):
    real = calling("a", email="eve@example.com").check("CMD-1042")
    unreal = calling("b", email="eve@example.com").check("CMD-7777")

    assert json.dumps(real).replace("1042", "7777") == json.dumps(unreal)


def test_a_near_miss_is_not_matched_among_unproved_orders(stranger):
    assert stranger.check("CMD-1024", **RIGHT)["error"] == "not_verified"


@pytest.mark.django_db(transaction=True)
def test_parallel_tries_cannot_race_past_the_limit(stranger):
    def guess(n):
        try:
            return stranger.check("CMD-1042", postcode=f"N{n} 9GU")["error"]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        errors = list(pool.map(guess, range(16)))

    assert Miss.objects.count() == 4
    assert errors.count("not_verified") == 3


@pytest.mark.parametrize("name", CHANGES)
def test_nothing_is_filed_without_a_proof(stranger, name):
    assert stranger.run(name, order_number="CMD-1042")["error"] == "needs_proof"
    assert stranger.run(name, order_number="1042", postcode="N1 9GU")["error"] == "not_verified"
    assert not Case.objects.exists()


def test_a_lookup_between_read_back_and_yes_cannot_swap_the_order(ada, add_order):
    add_order("CMD-2000")
    ada.check("CMD-1042")
    assert "CMD-1042" in ada.read_back("request_cancellation")["read_back"]
    ada.check("CMD-2000")

    assert ada.run("request_cancellation")["error"] == "which_order"
    assert not Case.objects.exists()


@pytest.mark.parametrize("written", ["B-1050", "1050 Ixelles", "BE 1050 Ixelles"])
def test_a_postcode_proves_without_the_country_or_town_written_beside_it(
    stranger, add_order, written
):
    add_order(postcode=written)

    assert stranger.check("1042", postcode="1051")["error"] == "not_verified"
    assert stranger.check("1042", postcode="1050")["status"] == "processing"


@pytest.mark.parametrize(
    ("wrong", "digits", "error"),
    [(3, "1050", None), (3, "0123", None), (4, "1050", "too_many_tries")],
)
def test_digits_given_as_postcode_and_phone_are_one_guess(
    stranger, add_order, wrong, digits, error
):
    add_order(postcode="1050")
    for guess in map(str, range(2001, 2001 + wrong)):
        stranger.check("1042", postcode=guess, phone_digits=guess)

    assert stranger.check("1042", postcode=digits, phone_digits=digits).get("error") == error
