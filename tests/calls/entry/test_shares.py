"""One address cannot take every line or every paid minute, and refusals are counted."""

import json
import runpy
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import jwt
import pytest
from django.db import connection
from django.utils import timezone
from prometheus_client import REGISTRY
from websockets.sync.client import connect

from tests.support.caller import post_call
from tests.support.waiting import eventually
from voiceapp import settings as shipped
from voiceapp.calls.entry import admission
from voiceapp.calls.entry.admission import CallRefused, admit, claim, token_for
from voiceapp.calls.models import Agent, Call, Refusal

HERE, THERE = "203.0.113.7", "203.0.113.8"


@pytest.fixture(autouse=True)
def default_limits(settings):
    settings.CALLS_PER_MINUTE_PER_IP, settings.MAX_CALLS_PER_IP = 10, 4
    settings.PAID_MINUTES_PER_DAY_PER_IP, settings.MAX_BUILTIN_CALLS = 120, 10


@pytest.fixture
def hold(agent):
    """Take a line. Gives its provider, or the status of the refusal."""

    def take(address):
        try:
            return claim(token_for(admit(Agent.objects.get(), address=address))).provider
        except CallRefused as refusal:
            return refusal.status

    return take


def counts():
    return dict(Refusal.objects.values_list("cause", "count"))


@pytest.mark.parametrize(
    ("variables", "limits"),
    [
        ({}, (4, 120, 9)),
        ({"CALLS_PER_MINUTE_PER_IP": 2}, (4, 120, 9)),
        ({"CALLS_PER_MINUTE_PER_IP": 50, "MAX_CALLS": 500}, (50, 600, 500)),
        ({"MAX_CALLS_PER_IP": 7, "PAID_MINUTES_PER_DAY": 1000}, (7, 200, 9)),
    ],
)
def test_the_shares_follow_the_limits_that_an_installer_has_raised(monkeypatch, variables, limits):
    monkeypatch.delenv("VOICEAPP_CALLS_PER_MINUTE_PER_IP")
    for name, value in variables.items():
        monkeypatch.setenv(f"VOICEAPP_{name}", str(value))
    read = runpy.run_path(shipped.__file__)

    names = ("MAX_CALLS_PER_IP", "PAID_MINUTES_PER_DAY_PER_IP", "XAI_MAX_CALLS")
    assert tuple(read[name] for name in names) == limits


def test_asking_for_calls_holds_no_line(agent, hold):
    for n in range(60):
        admit(agent, address=f"198.51.100.{n}")

    assert hold(HERE) == "builtin"


def test_calls_with_no_socket_cannot_fill_the_database(agent, hold, monkeypatch):
    monkeypatch.setattr(admission, "MAX_DIALLING", 3)
    hold(HERE)
    asked = [admit(agent, address=f"198.51.100.{n}") for n in range(6)]

    assert set(Call.objects.filter(state="dialling")) == set(asked[-3:])
    assert Call.objects.filter(state="agent").count() == 1


def test_an_address_holds_four_calls_at_once(hold):
    assert [hold(HERE) for _ in range(5)] == ["builtin"] * 4 + [429]
    assert hold(THERE) == "builtin"
    Call.objects.filter(address=HERE).update(state="ended")
    assert hold(HERE) == "builtin"
    assert counts() == {"address_lines": 1}


def test_calls_whose_heartbeat_has_stopped_hold_no_line(agent, settings):
    settings.MAX_CALLS = settings.MAX_CALLS_PER_IP = 1
    claim(token_for(admit(agent, address="203.0.113.7")))
    Call.objects.update(seen_at=timezone.now() - timedelta(seconds=16))

    assert claim(token_for(admit(agent, address="203.0.113.7"))).state == "agent"


def test_withheld_numbers_get_more_than_one_callers_share_but_not_every_line(hold):
    assert [hold("withheld") for _ in range(9)] == ["builtin"] * 8 + [429]
    assert hold("+15550100") == "builtin"


@pytest.mark.django_db(transaction=True)
def test_sockets_that_open_together_cannot_race_past_a_limit(agent):
    def open_socket(token):
        try:
            return claim(token).state
        except CallRefused as refusal:
            return refusal.status
        finally:
            connection.close()

    tokens = [token_for(admit(agent, address=HERE)) for _ in range(10)]
    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(open_socket, tokens))

    assert (results.count("agent"), results.count(429)) == (4, 6)
    assert counts() == {"address_lines": 6}


def test_a_socket_that_finds_no_room_is_told_in_its_language_and_is_spent(
    fake_xai, server, settings
):
    url = post_call(server.url, language="fr").json()["socket_url"]

    def told():
        with connect(url, proxy=None) as socket:
            return json.loads(socket.recv(30))["message"]

    settings.MAX_CALLS = 0
    assert "lignes sont occupées" in told()
    settings.MAX_CALLS = 1
    assert "used already" in told()
    assert (fake_xai.handshakes, counts()) == (0, {"lines": 1})


def test_a_call_follows_a_change_of_provider_made_before_its_socket_opens(fake_xai, server):
    Agent.objects.update(provider="builtin")
    url = post_call(server.url).json()["socket_url"]
    Agent.objects.update(provider="xai")

    with connect(url, proxy=None) as socket:
        eventually(lambda: "Hello" in str(socket.recv(30)))
        assert Call.objects.get().provider == "xai"


def test_xai_is_given_ten_calls_and_its_fallback_the_rest(hold, settings):
    settings.XAI_MAX_CALLS = 10
    Agent.objects.update(provider="xai")
    assert [hold(f"198.51.100.{n}") for n in range(11)] == ["xai"] * 10 + [503]
    Agent.objects.update(fallback_provider="builtin")
    assert hold(HERE) == "builtin"
    assert counts() == {"provider": 1}


def test_an_address_past_its_paid_minutes_gets_a_free_provider_or_waits_a_day(agent, hold):
    Agent.objects.update(provider="xai")
    spent = Call.objects.filter(state="ended")
    Call.objects.create(agent=agent, state="ended", address=HERE, paid_seconds=120 * 60)

    assert (hold(HERE), hold(THERE), counts()) == (429, "xai", {"address_minutes": 1})
    Agent.objects.update(fallback_provider="builtin")
    assert hold(HERE) == "builtin"
    spent.update(started_at=timezone.now() - timedelta(days=1))
    assert hold(HERE) == "xai"


def test_a_live_call_past_its_addresss_paid_minutes_moves_to_a_free_provider(agent):
    Agent.objects.update(provider="xai", fallback_provider="builtin")
    call = claim(token_for(admit(Agent.objects.get(), address=HERE)))
    Call.objects.update(paid_seconds=120 * 60)

    with pytest.raises(CallRefused):
        admission.move(call, "openai")
    admission.move(call, "builtin")

    assert Call.objects.get().provider == "builtin"


def test_refusals_take_one_row_a_cause_and_are_in_the_metrics(hold, settings):
    def measured():
        return REGISTRY.get_sample_value("voiceapp_refused_calls_total", {"cause": "lines"}) or 0

    settings.MAX_CALLS, before = 0, measured()
    for n in range(20):
        hold(f"198.51.100.{n}")

    assert (counts(), measured() - before) == ({"lines": 20}, 20)
    assert not Call.objects.exists()


@pytest.mark.parametrize(
    ("headers", "noticed"),
    [
        ({}, {}),
        ({"X-Forwarded-For": f"10.0.0.1, {HERE}"}, {}),  # as a trusted proxy leaves it
        ({"X-Forwarded-For": f"{HERE}1"}, {"proxy": 1}),
        ({"Forwarded": f"for={THERE}"}, {"proxy": 1}),
        ({"X-Real-IP": THERE}, {"proxy": 1}),
    ],
)
def test_an_unlisted_proxy_is_noticed_and_not_believed(client, agent, headers, noticed):
    client.post("/api/calls/", "", "application/json", headers=headers, REMOTE_ADDR=HERE)

    assert (Call.objects.get().address, counts()) == (HERE, noticed)


@pytest.mark.parametrize(
    ("key_ending", "life_s", "noticed"),
    [("\n", 60, {"identity": 1}), ("", 86_400, {"identity": 1}), ("", -60, {})],
)
def test_a_wrong_token_is_noticed_and_an_expired_one_is_not(
    client, agent, settings, key_ending, life_s, noticed
):
    claims = {"email": "ada@example.com", "exp": int(time.time()) + life_s}
    token = jwt.encode(claims, settings.IDENTITY_KEYS[0] + key_ending, "HS256")

    client.post("/api/calls/", {"identity": token}, "application/json")

    assert (Call.objects.get().email, counts()) == ("", noticed)
