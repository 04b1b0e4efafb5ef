"""Large request bodies, under a real `voiceapp serve` on each server."""

import json
import re
import socket
from http.client import HTTPResponse
from pathlib import Path

import httpx2
import pytest

from orders.models import Shop, Source
from tests.fakes.realtime import FakeProvider
from tests.support.programs import Installation

MB = 10**6
ORDERS, DOCUMENTS = "/admin/orders/upload/add/", "/admin/tools/document/add/"
MULTIPART = "multipart/form-data; boundary=x"
ACCOUNTS = """
from django.contrib.auth.models import User
User.objects.create_superuser("owner", password="secret")
User.objects.create_user("clerk", password="secret", is_staff=True)
"""


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with FakeProvider("xai") as provider:  # which spares loading the speech models
        installation = Installation(tmp_path_factory.mktemp("data"), **provider.environ)
        installation.run("migrate")
        installation.run("shell", "-c", ACCOUNTS)
        yield installation


@pytest.fixture(scope="module", params=["daphne", "uvicorn"])
def served(installation, request):
    with installation.server("--server", request.param) as server:
        httpx2.get(f"{server.url}/admin/login/", trust_env=False, timeout=60)
        yield server


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", status)[1])


def signed_in(server, username):
    client = httpx2.Client(base_url=server.url, trust_env=False, timeout=60)
    client.get("/admin/login/")
    form = {"username": username, "password": "secret"}
    client.post("/admin/login/", data=form, headers={"X-CSRFToken": client.cookies["csrftoken"]})
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


def answer_to(server, path, *headers, start=b""):
    """The answer to a request whose body is never finished."""
    head = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Type: {MULTIPART}", *headers]
    with socket.create_connection(("127.0.0.1", server.port), 30) as line:
        line.sendall("\r\n".join([*head, "", ""]).encode() + start)
        (response := HTTPResponse(line)).begin()
        return response.status, response.read().decode()


@pytest.mark.parametrize("path", ["/api/calls/", "/admin/login/", "/nowhere", ORDERS, DOCUMENTS])
def test_a_large_body_is_refused_before_it_has_arrived(served, path):
    chunk = b"%x\r\n" % (400 * MB) + bytes(3 * MB)

    assert answer_to(served, path, f"Content-Length: {400 * MB}")[0] == 413
    assert answer_to(served, path, "Transfer-Encoding: chunked", start=chunk)[0] == 413


@pytest.mark.parametrize("declared", [{}, {"Content-Length": str(100 * MB)}])
def test_a_client_that_sends_it_all_gets_the_refusal_and_nothing_is_held(served, declared):
    before = peak_memory(served)

    response = httpx2.post(
        f"{served.url}/api/calls/",
        content=(bytes(MB) for _ in range(100)),
        headers=declared,
        trust_env=False,
    )

    assert response.status_code == 413
    assert response.json() == {"error": "The body may have at most 8192 bytes."}
    assert response.headers["Access-Control-Allow-Origin"] == "*"
    assert peak_memory(served) - before < 30 * MB


def test_bodies_at_the_limit_are_read_whole_one_after_another(served):
    body = json.dumps({"agent": "nobody"}).encode().rjust(8192)

    with httpx2.Client(base_url=served.url, trust_env=False) as client:
        statuses = [
            client.post("/api/calls/", content=content).status_code
            for content in (body, (bytes([each]) for each in body), b" " + body, body)
        ]

    assert statuses == [404, 404, 413, 404]


def test_staff_upload_a_large_file_without_it_being_held_in_memory(served):
    client, before = signed_in(served, "owner"), peak_memory(served)

    response = client.post(ORDERS, files={"file": ("orders.csv", bytes(100 * MB))})

    assert (response.status_code, response.text.count("This field is required")) == (200, 1)
    assert peak_memory(served) - before < 50 * MB


@pytest.mark.parametrize(
    ("username", "size", "cause"),
    [("owner", 1001 * MB, "at most 1000 MB"), ("clerk", 3 * MB, "an account that may upload")],
)
def test_an_upload_past_what_the_account_may_send_is_told_why(served, username, size, cause):
    cookie = f"Cookie: sessionid={signed_in(served, username).cookies['sessionid']}"

    status, text = answer_to(served, ORDERS, cookie, f"Content-Length: {size}")

    assert (status, cause in text) == (413, True)


def test_staff_see_that_a_webhook_was_too_large(server):
    source = Source.objects.create(shop=Shop.default(), kind="json")

    response = httpx2.post(
        f"{server.url}/webhooks/{source.token}/", content=bytes(3 * MB), trust_env=False
    )

    source.refresh_from_db()
    assert response.status_code == 413
    assert source.fault.endswith(response.json()["error"])
    assert "too large" in source.fault
