"""Cancelling, changing an address and returning, and telling the shop."""

import hmac
import json
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography.fernet import Fernet
from django.db import connection
from django.utils import timezone

from orders.cases import sending
from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case
from orders.store.records import ShipmentRecord
from tests.support.waiting import eventually
from tools.signals import sweeping
from tools.tasks import index_document
from voiceapp.calls.tasks import sweep
from voiceapp.runtime.worker import start_embedded_worker

ADDRESS = "3 Mill Lane, Leeds LS1 4AB"


def test_a_read_back_names_the_order_and_address_and_files_nothing(ada, add_order):
    add_order()

    answer = ada.read_back("request_address_change", order_number="1042", new_address=ADDRESS)

    assert answer["read_back"].startswith(f"You would like order CMD-1042 sent to {ADDRESS}.")
    assert not Case.objects.exists()


def test_the_address_is_asked_for_only_once_the_order_allows_a_change(ada, add_order):
    add_order("1")
    add_order("2", status="shipped")

    assert ada.read_back("request_address_change", order_number="1")["ask"] == ["new_address"]
    assert ada.read_back("request_address_change", order_number="2")["error"] == "not_possible"


def test_a_request_is_passed_on_and_leaves_the_order_alone(ada, add_order):
    order = add_order()

    assert "passed on" in ada.run("request_cancellation")["summary"]

    order.refresh_from_db()
    assert (order.status, order.cases.get().identity_confirmed) == ("processing", True)


def test_an_open_request_is_told_to_the_owner_and_not_to_another_call(ada, stranger, add_order):
    add_order()
    ada.run("request_cancellation")

    assert "waiting for our team" in ada.check()["summary"]
    assert "waiting" not in stranger.check("1042", postcode="SW1A 1AA")["summary"]


def test_two_words_are_no_address(ada, add_order):
    add_order()

    assert ada.read_back("request_address_change", new_address="my office")["ask"] == [
        "new_address"
    ]


def test_a_request_made_on_a_proof_is_marked_and_does_not_keep_the_proof(stranger, add_order):
    add_order(status="delivered", placed_at=timezone.now())
    reason = "It is broken, my postcode is SW1A 1AA"

    stranger.run("request_return", order_number="1042", postcode="SW1A1AA", reason=reason)

    request = Case.objects.get()
    assert request.identity == "identity not confirmed"
    assert "broken" in request.detail
    assert "SW1A" not in request.detail


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("request_cancellation", "shipped"),
        ("request_cancellation", "cancelled"),
        ("request_return", "processing"),
        ("request_return", "refunded"),
    ],
)
def test_a_request_that_the_orders_state_rules_out_is_not_filed(ada, add_order, name, status):
    add_order(status=status)

    assert ada.run(name, order_number="1042")["error"] == "not_possible"
    assert not Case.objects.exists()


@pytest.mark.parametrize(
    ("event", "days_ago", "is_open"),
    [
        ("delivered_at", 30, True),
        ("delivered_at", 31, False),
        ("shipped_at", 37, True),
        ("shipped_at", 38, False),
    ],
)
def test_a_return_must_be_within_the_window(ada, add_order, event, days_ago, is_open):
    parcel = ShipmentRecord(**{event: timezone.now() - timedelta(days_ago)})
    add_order(status="delivered", shipments=(parcel,))

    assert ("read_back" in ada.read_back("request_return")) == is_open


@pytest.mark.parametrize(("days_ago", "is_open"), [(60, True), (61, False)])
def test_with_no_parcel_dates_the_window_allows_a_month_more(ada, add_order, days_ago, is_open):
    add_order(status="delivered", placed_at=timezone.now() - timedelta(days_ago))

    assert ("read_back" in ada.read_back("request_return")) == is_open


def test_a_repeated_request_is_filed_once_but_another_address_is_a_new_one(ada, add_order):
    add_order()
    for address in (ADDRESS, ADDRESS.upper(), "9 Quay Street, Hull"):
        ada.run("request_address_change", new_address=address)

    again = ada.read_back("request_address_change", new_address="9 Quay Street, Hull")

    assert (Case.objects.count(), again["error"]) == (2, "already_requested")


def test_a_retried_run_files_nothing_even_once_its_request_is_closed(calling, add_order):
    add_order()
    caller = calling(email="ada@example.com", run_id="run-1")
    caller.run("request_cancellation")
    change_case(Case.objects.get(), state="declined", owner=None)

    assert caller.run("request_cancellation")["status"] == "passed_on"
    assert Case.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_parallel_runs_file_one_request(calling, add_order):
    add_order()

    def cancel(n):
        try:
            return calling(email="ada@example.com", run_id=str(n)).run("request_cancellation")
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert {answer["status"] for answer in pool.map(cancel, range(6))} == {"passed_on"}
    assert Case.objects.count() == 1


@pytest.fixture
def shops_system(shop, settings):
    """The shop's end of the webhook. It answers with `statuses` in turn, and then 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            system.posts.append((self.headers["X-Voiceapp-Signature"], body))
            self.send_response(system.statuses.pop(0) if system.statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as system:
        system.posts, system.statuses = [], []
        settings.ALLOWED_PRIVATE_HOSTS = [host := f"127.0.0.1:{system.server_port}"]
        shop.request_url, shop.request_secret = f"http://{host}/requests", "shared secret"
        shop.save()
        threading.Thread(target=system.serve_forever, args=[0.02], daemon=True).start()
        yield system
        system.shutdown()


def test_a_request_is_sent_signed_and_retried_until_the_shop_takes_it(
    transactional_db, shops_system, add_order
):
    start_embedded_worker()
    shops_system.statuses = [503]
    file_case("cancellation", order=add_order())
    eventually(Case.objects.filter(fault="HTTP 503").exists)

    Case.objects.update(send_at=timezone.now())
    sweeping.send(None)

    eventually(Case.objects.filter(sending="sent").exists)
    (signature, body), repeat = shops_system.posts
    assert repeat == (signature, body)
    assert signature == b64encode(hmac.digest(b"shared secret", body, "sha256")).decode()
    assert json.loads(body)["identity"] == "identity not confirmed"


def test_a_request_is_not_sent_while_its_secret_cannot_be_read(shops_system, add_order, settings):
    request = file_case("cancellation", order=add_order())
    settings.ENCRYPTION_KEYS = [Fernet.generate_key().decode()]

    sending.attempt(request.pk)

    assert shops_system.posts == []
    assert "another encryption key" in Case.objects.get(sending="pending").fault


@pytest.mark.parametrize("state", ["declined", "done"])
def test_a_request_that_staff_have_closed_is_not_sent(shops_system, add_order, admin_client, state):
    shops_system.statuses = [503]
    request = file_case("cancellation", order=add_order())
    sending.attempt(request.pk)

    change_case(request, state=state, owner=None)
    Case.objects.update(send_at=timezone.now())
    sending.attempt(request.pk)

    assert len(shops_system.posts) == 1
    assert sending.send_again(Case.objects.all()) == 0
    assert "Not sent: it was closed first" in admin_client.get("/admin/orders/case/").text


def test_neither_a_request_nor_the_sweep_waits_behind_indexing(
    transactional_db, shops_system, add_order, monkeypatch, request
):
    request.addfinalizer((indexed := threading.Event()).set)
    monkeypatch.setattr("tools.documents.library.index", lambda document_id: indexed.wait(60))
    start_embedded_worker()
    for document_id in (1, 2):
        index_document.delay(document_id)
    shops_system.statuses = [503]

    file_case("cancellation", order=add_order())
    eventually(Case.objects.filter(fault="HTTP 503").exists)
    Case.objects.update(send_at=timezone.now())
    sweep.delay()

    eventually(Case.objects.filter(sending="sent").exists)


def test_sending_waits_between_attempts_and_gives_up_in_the_end(shops_system, add_order):
    shops_system.statuses = [500] * 20
    request = file_case("cancellation", order=add_order())

    for _ in range(sending.MOST_ATTEMPTS + 1):
        Case.objects.update(send_at=timezone.now())
        sending.attempt(request.pk)
        sending.attempt(request.pk)

    assert len(shops_system.posts) == sending.MOST_ATTEMPTS
    assert Case.objects.get().sending == "failed"


def test_the_three_requests_are_posted_with_just_their_own_keys(shops_system, add_order):
    sending.attempt(file_case("return", order=add_order(), items=["Cup"], words="Too big").pk)
    assert " ".join(json.loads(shops_system.posts[0][1])) == (
        "id kind shop order_number external_id detail identity_confirmed identity created_at"
    )


def test_other_kinds_are_posted_only_while_the_shop_ticks_them(shops_system, shop, add_order):
    shop.request_kinds = ["exchange", "question", "invoice"]
    shop.save()
    order = add_order()
    file_case("exchange", order=order, items=["Cup"], words="In red, please")
    file_case("question", words="Do you repair kettles?")
    file_case("invoice", order=order)
    file_case("payment", order=order)
    file_case("return")
    shop.request_kinds.remove("invoice")
    shop.save()

    assert sending.send_again(Case.objects.all()) == 2
    for case in sending.due().order_by("pk"):
        sending.attempt(case.pk)

    posts = [json.loads(body) for _signature, body in shops_system.posts]
    assert [(each["order_number"], each["items"], each["words"]) for each in posts] == [
        ("CMD-1042", ["Cup"], "In red, please"),
        (None, [], "Do you repair kettles?"),
    ]
    assert not Case.objects.filter(sending="pending")
