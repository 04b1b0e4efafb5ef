import json
import socket

import pytest

from tests.fakes.realtime import FakeProvider, voice
from tests.fakes.realtime.server import PATIENCE_S
from tests.support.tls import self_signed
from voiceapp.conversation import events
from voiceapp.providers.realtime import client as client_module
from voiceapp.providers.realtime import websocket

NO_CREDITS = "Your team has either used all available credits or reached its spending limit."


def test_a_bad_key_is_named_but_never_shown(provider, start, settings):
    prefix = provider.dialect.upper()
    setattr(settings, f"{prefix}_API_KEY", "mistyped-key")
    lost = start(provider).next(events.ProviderLost)
    assert f"{prefix}_API_KEY" in lost.cause
    assert "mistyped" not in lost.cause
    assert not lost.retry


@pytest.mark.parametrize(
    ("status", "body", "words", "retry"),
    [
        (400, "Incorrect API key provided: xa***ey", "refused the key", False),
        (402, "", "no credit", False),
        (403, NO_CREDITS, "no credit", False),
        (429, NO_CREDITS, "no credit", False),
        (429, '{"error": {"code": "insufficient_quota"}}', "no credit", False),
        (429, "", "simultaneous calls", True),
        (403, "This team may not use voice", "may not use voice", False),
        (404, "No such model", "No such model", False),
        (503, "Overloaded", "could not be reached", True),
    ],
)
def test_a_refused_handshake_is_explained(fake_xai, start, status, body, words, retry):
    fake_xai.refusal = (status, body)
    lost = start(fake_xai).next(events.ProviderLost)
    assert words in lost.cause
    assert lost.retry == retry


@pytest.mark.parametrize("quote", ["key-o****ider", "key-o...ider", "key-of-the-fake"])
def test_a_key_that_is_quoted_in_part_is_hidden(fake_xai, start, quote):
    fake_xai.refusal = (401, f"Revoked on Monday: {quote}.")
    assert (
        "(HTTP 401 Revoked on Monday: [hidden].)" in start(fake_xai).next(events.ProviderLost).cause
    )


def test_a_refusal_whose_body_comes_after_its_headers_is_explained(fake_xai, start, settings):
    headers = b"HTTP/1.1 429 Too Many Requests\r\nContent-Length: %d\r\n\r\n" % len(NO_CREDITS)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_S)
        settings.XAI_REALTIME_URL = f"ws://127.0.0.1:{listener.getsockname()[1]}"
        client = start(fake_xai)
        for reply in (headers, headers + NO_CREDITS.encode()):
            with listener.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(reply)
        lost = client.next(events.ProviderLost)
    assert NO_CREDITS in lost.cause
    assert not lost.retry


def test_a_redirect_is_not_followed_with_the_key(fake_xai, fake_openai, start):
    fake_xai.refusal, fake_xai.redirect = (307, ""), fake_openai.url
    assert "HTTP 307" in start(fake_xai).next(events.ProviderLost).cause
    assert fake_openai.handshakes == 0


def test_a_server_that_hangs_up_during_the_handshake_may_be_tried_again(fake_xai, start, settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings.XAI_REALTIME_URL = f"ws://127.0.0.1:{listener.getsockname()[1]}"
        client = start(fake_xai)
        listener.accept()[0].close()
        assert client.next(events.ProviderLost).retry


def test_rejected_settings_are_explained_without_a_tools_secret(provider, start):
    tool = {"type": "mcp", "server_label": "shop", "authorization": "Bearer hunter2"}
    provider.settings_error = ("invalid_value", f"Bad tool: hunter2, for {provider.key}")
    lost = start(provider, hosted_tools=[tool]).next(events.ProviderLost)
    assert "rejected the agent's settings" in lost.cause
    assert "Bad tool: [hidden], for [hidden]" in lost.cause
    assert not lost.retry


def test_settings_that_are_never_accepted_end_the_connection(provider, start, monkeypatch):
    monkeypatch.setattr(client_module, "READY_TIMEOUT_S", 0.3)
    provider.accepts_settings = False
    client = start(provider)
    assert "had not accepted" in client.next(events.ProviderLost).cause
    assert not client.all(events.ProviderReady)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("response_cancel_not_active", "Cancellation failed: no active response found"),
        ("conversation_already_has_active_response", "Conversation already has an active response"),
        ("invalid_value", "Audio content of 400ms is already shorter than 900ms"),
        ("invalid_event", "Unknown event type: conversation.item.truncate"),
        ("unsupported_content_type", "Only model output audio messages can be truncated"),
    ],
)
def test_harmless_errors_pass_unremarked(provider, connect, code, message):
    client, model = connect(provider)
    model.error(code, message)
    model.caller_says("Hello")
    client.next(events.ResponseFinished)
    assert not client.all(events.TroubleNoted)


def test_a_failed_response_is_noted_and_the_connection_kept(provider, connect):
    client, model = connect(provider)
    model.response().fail("server_error", "Something broke")
    assert "Something broke" in client.next(events.TroubleNoted).text
    assert not client.next(events.ResponseFinished).completed
    model.caller_says("Hello")
    assert client.next(events.ResponseFinished).completed


def test_the_text_of_xais_failed_response_is_noted(fake_xai, connect):
    client, model = connect(fake_xai)
    model.response().done("failed", text=f"No voice for {fake_xai.key}")
    assert "A response failed: No voice for [hidden]" in client.next(events.TroubleNoted).text
    assert not client.next(events.ResponseFinished).completed


def test_the_error_of_an_mcp_tool_that_the_provider_ran_is_noted_once(provider, connect):
    client, model = connect(provider)
    with model.response() as response:
        response.call_mcp("stock")("failed", "The warehouse is closed")
    client.next(events.ResponseFinished)
    [trouble] = client.all(events.TroubleNoted)
    assert "An MCP tool failed: The warehouse is closed" in trouble.text


def test_an_mcp_servers_bad_key_is_not_taken_for_ours(provider, connect):
    client, model = connect(provider)
    model.error("invalid_value", "MCP server shop answered: Invalid API key")
    assert "MCP server shop" in client.next(events.TroubleNoted).text


def test_running_out_of_credit_in_a_response_is_final(provider, connect):
    client, model = connect(provider)
    model.response().fail("insufficient_quota", NO_CREDITS)
    assert not client.next(events.ProviderLost).retry
    model.wait_until_closed()


def test_the_time_limit_asks_for_a_new_connection(provider, connect):
    client, model = connect(provider)
    model.error("session_expired", "Your session hit the maximum duration.")
    lost = client.next(events.ProviderLost)
    assert "time limit" in lost.cause
    assert lost.retry


@pytest.mark.parametrize("close_code", [None, 1011, 4321])
def test_a_connection_that_ends_may_be_tried_again(provider, connect, close_code):
    client, model = connect(provider)
    model.close(close_code) if close_code else model.drop()
    assert client.next(events.ProviderLost).retry


def test_odd_events_are_survived_and_noted_once(fake_xai, connect):
    client, model = connect(fake_xai)
    for message in ("", "[]", "{}", b"binary", '{"type": "new"}', '{"type": "response.done"}'):
        model.send_raw(message)
    model.send("response.output_audio.delta", delta="a")
    model.caller_says("Hello")
    assert client.next(events.ResponseFinished).completed
    assert len(client.all(events.TroubleNoted)) == 1


def test_a_message_in_fragments_is_put_together(fake_xai, connect):
    client, model = connect(fake_xai)
    kind = "conversation.item.input_audio_transcription.completed"
    model.send_raw(list(json.dumps({"type": kind, "item_id": "turn", "transcript": "Hello"})))
    assert client.next(events.CallerTranscribed).text == "Hello"


@pytest.mark.parametrize("fragments", [1, 5])
def test_a_message_past_the_limit_ends_the_connection(fake_xai, connect, monkeypatch, fragments):
    monkeypatch.setattr(websocket, "MAX_MESSAGE_BYTES", 4000)
    client, model = connect(fake_xai)
    model.send_raw([" " * (5000 // fragments)] * fragments)
    assert "was lost" in client.next(events.ProviderLost).cause


def test_audio_does_not_pile_up_for_a_provider_that_stops_reading(fake_xai, connect):
    client, model = connect(fake_xai)
    second = voice("Hello", 1)
    with model.changing():
        for _ in range(1000):
            client.hear(second)
        assert "stopped reading" in client.next(events.ProviderLost).cause


def test_a_dead_link_is_found_by_pings(fake_xai, connect, monkeypatch):
    monkeypatch.setattr(websocket, "PING_AFTER_S", 0.5)
    client, model = connect(fake_xai)
    with model.websocket.protocol_mutex:  # without which it cannot answer a ping
        assert "pings" in client.next(events.ProviderLost).cause


def test_stopping_closes_the_connection(provider, connect):
    client, model = connect(provider)
    client.stop()
    model.wait_until_closed()
    assert model.websocket.close_code == 1000


@pytest.fixture
def fake_over_tls(tmp_path, settings):
    tls, certificate = self_signed(tmp_path)
    websocket.tls_context.cache_clear()
    with FakeProvider("xai", tls) as fake:
        settings.XAI_API_KEY, settings.XAI_REALTIME_URL = fake.key, fake.url
        yield fake, certificate
    websocket.tls_context.cache_clear()


def test_a_call_works_over_tls(fake_over_tls, connect, monkeypatch):
    fake, certificate = fake_over_tls
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    client, model = connect(fake)
    client.hear(voice("Hello"))
    fake.wait_for(lambda: model.audio == voice("Hello"))
    model.caller_says("Hello")
    assert client.next(events.AudioReceived).audio == voice("I see.")


def test_the_key_is_not_sent_to_a_server_with_an_unknown_certificate(fake_over_tls, start):
    fake, _ = fake_over_tls
    assert "CERTIFICATE_VERIFY_FAILED" in start(fake).next(events.ProviderLost).cause
    assert fake.handshakes == 0
