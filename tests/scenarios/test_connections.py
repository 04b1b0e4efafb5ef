"""Connections that are slow, lost, refused or at their limit."""

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.fakes.realtime import voice
from voiceapp.calls.agents import phrases
from voiceapp.conversation import connection

GREETING = "Hello, I'm the shop's AI assistant. How can I help?"


def test_the_greeting_plays_and_the_callers_words_are_kept_while_connecting(provider, dial):
    provider.accepts_settings = False
    caller = dial()
    caller.until(lambda: voice(GREETING) in caller.audio)
    caller.speak(voice("My first words"), then_silence_s=0)
    caller.type("Hello?")
    caller.gets("caption", text="Hello?")

    model = provider.connection()
    model.accept_settings()
    caller.hears("I see.")
    provider.wait_for(lambda: model.audio == voice("My first words"), "the held audio")
    assert model.messages == [("assistant", GREETING), ("user", "Hello?")]


def test_a_running_tool_outlives_its_connection(provider, start_call, warehouse):
    caller, old = start_call(provider)
    warehouse.hold("a")
    with old.turn("Where is my parcel?") as response:
        lookup = response.call("lookup", parcel="a")
    old.close(1011)

    new = provider.connection()
    provider.wait_for(lambda: new.open_calls == {lookup}, "the call to be replayed")
    warehouse.release("a")
    caller.hears("Parcel a has shipped.")
    assert [item["type"] for item in new.items[-2:]] == ["function_call", "function_call_output"]
    assert (warehouse.lookups, len(new.requests)) == (["a"], 1)


def test_a_result_that_lands_between_connections_is_spoken(provider, start_call, warehouse):
    caller, old = start_call(provider)
    provider.accepts_settings = False
    warehouse.hold("a")
    with old.turn("Where is my parcel?") as response:
        lookup = response.call("lookup", parcel="a")
    old.close(1011)
    new = provider.connection()
    warehouse.release("a")
    new.accept_settings()

    caller.hears("Parcel a has shipped.")
    assert lookup in new.outputs


def test_a_question_whose_answer_was_lost_is_answered_again(provider, start_call):
    caller, old = start_call(provider)
    old.turn("When do you open?")
    caller.gets("caption", text="When do you open?")
    provider.will_say("We open at nine.")
    old.drop()

    caller.hears("We open at nine.")
    assert provider.connection().messages[-1] == ("user", "When do you open?")


def test_an_interruption_truncates_nothing_that_an_old_connection_said(
    provider, start_call, goes_on
):
    caller, old = start_call(provider, marks="played")
    with old.turn("Tell me a story.") as response:
        response.say("Once upon a time", seconds=12)
    caller.hears("Once upon a time")
    old.close(1011)
    new = provider.connection()

    goes_on(caller, new)
    assert not new.all("conversation.item.truncate")


@pytest.mark.parametrize("who_moves", ["the provider", "we"])
def test_the_call_outlasts_the_providers_time_limit(
    provider, start_call, goes_on, settings, server, who_moves
):
    if who_moves == "we":
        setattr(settings, f"{provider.dialect.upper()}_CONNECTION_MINUTES", 4 / 60)
    caller, old = start_call(provider)
    provider.will_call("lookup", parcel="a")
    old.caller_says("Where is my parcel?")
    caller.hears("Parcel a has shipped.")
    setattr(settings, f"{provider.dialect.upper()}_CONNECTION_MINUTES", 60)
    if who_moves == "the provider":
        old.error("session_expired", "Your session hit the maximum duration.")
        old.close(1001)
    else:
        server.let_pass(4)

    new = provider.connection()
    old.wait_until_closed()
    provider.wait_for(lambda: len(new.items) == 5, "the history")
    assert new.session == old.session
    assert new.messages == [
        ("assistant", GREETING),
        ("user", "Where is my parcel?"),
        ("assistant", "Parcel a has shipped."),
    ]
    goes_on(caller, new)
    assert not new.requests
    assert caller.audio.count(voice(GREETING)) == 1


def test_the_fallback_takes_over_in_the_middle_of_a_tool(
    provider, fake_xai, fake_openai, agent, start_call, warehouse, record
):
    other = fake_openai if provider is fake_xai else fake_xai
    agent.fallback_provider, agent.voice = other.dialect, "only-the-first-has-this"
    caller, old = start_call(provider)
    warehouse.hold("a")
    with old.turn("Where is my parcel?") as response:
        response.call("lookup", parcel="a")
    old.error("insufficient_quota", "You have used all available credits.")

    new = other.connection()
    warehouse.release("a")
    caller.hears("Parcel a has shipped.")
    assert ("user", "Where is my parcel?") in new.messages
    assert agent.voice not in str(new.session)
    assert warehouse.lookups == ["a"]
    call = record(caller)
    assert (call.provider, call.failure) == (other.dialect, "")
    assert "no credit" in call.entries.get(kind="notice").text


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"key": "another-key"}, "refused the key"),
        ({"refusal": (429, '{"error": {"code": "insufficient_quota"}}')}, "no credit"),
        ({"refusal": (429, "Too many concurrent sessions")}, "simultaneous calls"),
        ({"settings_error": ("invalid_value", "No such tool type.")}, "No such tool type."),
    ],
    ids=["bad key", "no credit", "concurrency cap", "rejected settings"],
)
def test_a_provider_that_refuses_gives_the_caller_an_apology_and_staff_the_cause(
    provider, dial, record, settings, monkeypatch, caplog, trouble, cause
):
    monkeypatch.setattr(connection, "RETRY_AFTER_S", (0, 0, 0))
    vars(provider).update(trouble)
    caller = dial()
    caller.hears(str(phrases.APOLOGY))
    caller.until(lambda: len(caller.audio) > 100_000)  # seconds of speech, with no provider's help

    call = record(caller)
    assert cause in call.failure
    assert call.outcome == "failed"
    assert cause not in str(caller.messages)
    key = getattr(settings, f"{provider.dialect.upper()}_API_KEY")
    assert key not in call.failure + caplog.text


@pytest.mark.parametrize("token", ["none", "forged", "used"])
def test_a_socket_without_a_fresh_token_never_reaches_the_provider(provider, start_call, token):
    caller, _ = start_call(provider)
    handshakes = provider.handshakes
    base, _, used = caller.socket_url.rstrip("/").rpartition("/")
    url = {"none": f"{base}/", "forged": f"{base}/{used[:-2]}xx/", "used": caller.socket_url}[token]

    with pytest.raises((InvalidStatus, ConnectionClosed)), connect(url, proxy=None) as socket:
        while True:
            assert '"error"' in socket.recv(30)
    assert provider.handshakes == handshakes


def test_a_call_records_what_it_used(provider, start_call, record):
    caller, model = start_call(provider)
    model.billable_seconds = 600
    for _ in range(2):
        model.caller_says("Hello.")
        caller.hears("I see.")
        caller.gets("mark")

    call = record(caller)
    assert (call.input_tokens, call.output_tokens) == (2000, 1000)
    assert call.paid_seconds > 0
    assert call.cost == pytest.approx({"xai": 0.804, "openai": 0.07864}[provider.dialect])
