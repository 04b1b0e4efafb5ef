"""Asking for a call."""

from datetime import timedelta

import jwt
import pytest
from django.utils import timezone

from tests.support.caller import identity
from voiceapp.calls.models import Agent, Call

pytestmark = pytest.mark.django_db


@pytest.fixture
def post(client, fake_xai):
    def send(body="", **extra):
        return client.post("/api/calls/", body, content_type="application/json", **extra)

    return send


def test_a_call_is_given_an_address_on_this_server(post):
    response = post()

    assert response.status_code == 201
    assert response.json()["socket_url"].startswith("ws://testserver/ws/calls/")
    assert Call.objects.get(pk=response.json()["call"]).agent.slug == "default"


def test_an_agent_and_a_language_can_be_chosen(post):
    Agent.objects.create(name="Paris", slug="paris", languages=["fr"])
    post({"agent": "paris"})
    post({"language": "FR"})

    calls = Call.objects.order_by("started_at").values_list("agent__slug", "language")
    assert list(calls) == [("paris", "fr"), ("default", "fr")]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{", 400, "JSON"),
        ("[]", 400, "JSON object"),
        ({"identity": 7}, 400, "identity"),
        ({"agent": "a\0"}, 400, "agent"),
        ({"agent": "nobody"}, 404, "no such agent"),
        ({"language": "de"}, 400, "languages: en"),
    ],
)
def test_a_bad_request_is_told_its_fault(post, body, status, cause):
    response = post(body)

    assert response.status_code == status
    assert cause in response.json()["error"]
    assert not Call.objects.exists()


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://testserver", 201),
        ("https://shop.example", 201),
        ("https://shop.example:8443", 403),
        ("http://testserver:81", 403),
        ("null", 403),
    ],
)
def test_a_page_must_be_ours_or_listed(post, origin, status):
    Agent.objects.update(allowed_origins=["https://shop.example"])

    assert post(headers={"Origin": origin}).status_code == status


def test_a_signed_identity_names_the_customer(post):
    post({"identity": identity(" Ada@Example.com")})

    assert Call.objects.get().email == "ada@example.com"


def test_an_identity_signed_with_the_key_before_still_works(post, settings):
    token = identity("ada@example.com")
    settings.IDENTITY_KEYS = ["n" * 44, *settings.IDENTITY_KEYS]
    post({"identity": token})

    assert Call.objects.get().email == "ada@example.com"


@pytest.mark.parametrize(
    "forge",
    [
        lambda key: identity("ada@example.com", life_s=-5),
        lambda key: identity("ada@example.com", life_s=7200),
        lambda key: identity("ada@example.com", key="k" * 44),
        lambda key: identity(["ada@example.com"]),
        lambda key: jwt.encode({"email": "ada@example.com"}, key, "HS256"),
        lambda key: jwt.encode({"email": "ada@example.com", "exp": 2**40}, None, "none"),
        lambda key: "not a token",
    ],
)
def test_a_bad_identity_gives_an_anonymous_call(post, settings, forge):
    answer = post({"identity": forge(settings.IDENTITY_KEYS[0])})

    assert answer.status_code == 201
    assert "The identity token was ignored" in answer.json()["warning"]
    assert Call.objects.get().email == ""


def test_calls_from_one_address_are_limited_for_a_minute(post, settings):
    settings.CALLS_PER_MINUTE_PER_IP = 2
    statuses = [post(REMOTE_ADDR=f"2001:db8::{n}").status_code for n in (1, 2, 3)]

    assert statuses == [201, 201, 429]
    assert {call.address for call in Call.objects.all()} == {"2001:db8::/64"}
    assert post(REMOTE_ADDR="2001:db8:1::1").status_code == 201
    Call.objects.update(started_at=timezone.now() - timedelta(seconds=61))
    assert post(REMOTE_ADDR="2001:db8::4").status_code == 201


def test_simultaneous_calls_are_limited(post, settings):
    settings.MAX_CALLS = 2

    assert [post().status_code for _ in range(2)] == [201, 201]
    Call.objects.update(state="agent")
    assert post().status_code == 503
    Call.objects.update(state="ended")
    assert post().status_code == 201


def test_once_the_paid_minutes_are_spent_calls_go_to_a_free_fallback_or_nowhere(post, agent):
    Call.objects.create(agent=agent, state="ended", paid_seconds=600 * 60)

    assert post().status_code == 503
    Agent.objects.update(fallback_provider="builtin")
    assert Call.objects.get(pk=post().json()["call"]).provider == "builtin"
