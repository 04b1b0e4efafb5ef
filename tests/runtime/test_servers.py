"""A call's socket under a real `voiceapp serve`, on each server."""

import random
import socket
import sys
from contextlib import contextmanager, suppress

import httpx2
import psutil
import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.client import ClientProtocol
from websockets.sync.client import connect
from websockets.uri import parse_uri

from tests.fakes.realtime import FakeProvider
from tests.support.caller import FRAME_BYTES, Caller, post_call
from tests.support.programs import Installation
from tests.support.waiting import eventually
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.runtime.sockets import MAX_MESSAGE_BYTES

WITH_QUICK_PINGS = """
from voiceapp import cli
from voiceapp.runtime import sockets
sockets.PING_EVERY_S = sockets.PING_TIMEOUT_S = 2
cli.main()
"""


@contextmanager
def serving(folder, name):
    with FakeProvider("xai") as provider:
        server = Installation(folder, **provider.environ).server("--server", name)
        server.command[:3] = [sys.executable, "-c", WITH_QUICK_PINGS]
        server.provider = provider
        with server:
            yield server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module", params=["daphne", "uvicorn"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def served(folder, name):
    with serving(folder, name) as server:
        yield server


@contextmanager
def client_that_never_reads(server):
    """Gives a function that sends a frame of audio, and says whether the socket still took it."""
    uri = parse_uri(post_call(server.url).json()["socket_url"])
    protocol = ClientProtocol(uri)
    protocol.send_request(protocol.connect())
    with socket.create_connection((uri.host, uri.port)) as line:
        line.sendall(b"".join(protocol.data_to_send()))
        while not protocol.events_received():
            protocol.receive_data(line.recv(1))

        def send_audio():
            protocol.send_binary(bytes(FRAME_BYTES))
            with suppress(ConnectionError):
                line.sendall(b"".join(protocol.data_to_send()))
                return True
            return False

        yield send_audio


def test_a_client_that_streams_but_answers_no_ping_is_dropped_and_no_other(served):
    other = Caller(served.url)
    with client_that_never_reads(served) as send_audio:
        eventually(lambda: not send_audio(), 15)

    assert other.ask("Still there?") == "I see."
    other.hang_up()


@pytest.mark.parametrize("fragments", [1, 4])
def test_a_message_over_the_size_limit_ends_its_own_call_and_no_other(served, fragments):
    greedy, other = Caller(served.url), Caller(served.url)
    fragment = bytes(MAX_MESSAGE_BYTES // fragments + 2)

    with suppress(ConnectionClosed):
        greedy.socket.send(fragment if fragments == 1 else [fragment] * fragments)

    greedy.is_hung_up_on()
    assert greedy.socket.close_code == 1009
    assert other.ask("Still there?") == "I see."
    other.hang_up()


def test_a_flood_is_told_why_it_is_closed_and_is_not_kept_in_memory(served):
    process, caller = psutil.Process(served.process.pid), Caller(served.url)
    caller.ask("Hello")
    memory_before = process.memory_info().rss

    with suppress(ConnectionClosed):
        for _ in range(2000):
            caller.socket.send(bytes(2 * BYTES_PER_SECOND))

    assert "too fast" in caller.gets("error")["message"]
    caller.is_hung_up_on()
    assert caller.socket.close_code == 4429
    assert process.memory_info().rss - memory_before < 50 * 2**20


def test_a_call_outlives_its_socket_and_ends_on_the_next(served):
    first = Caller(served.url)
    path = first.ask_to_resume()
    first.ask("Hello")
    first.drop()

    second = first.resumed(served.url, path)
    assert second.hears("I see.")
    second.gets("resume")
    served.provider.will_call("end_call")
    assert "Goodbye" in second.ask("That's all")
    assert second.is_hung_up_on() == "goodbye"


def test_a_bad_address_is_told_why_it_is_closed(served):
    with connect(f"ws://127.0.0.1:{served.port}/ws/calls/wrong/", proxy=None) as line:
        assert "not valid" in line.recv(30)
        with pytest.raises(ConnectionClosed):
            line.recv(30)
    assert line.close_code == 4403


def test_audio_over_the_size_limit_reaches_the_caller_whole(served, monkeypatch):
    monkeypatch.setattr("tests.fakes.realtime.response.DELTA_BYTES", 2 * MAX_MESSAGE_BYTES)
    audio = random.Random(0).randbytes(MAX_MESSAGE_BYTES + FRAME_BYTES)
    caller = Caller(served.url)
    caller.ask("Hello")
    served.provider.will(lambda response: response.say("At length", audio=audio))

    caller.type("Tell me all")

    caller.until(lambda: audio in caller.audio)
    caller.hang_up()


def test_the_last_words_arrive_before_a_normal_close(served):
    caller = Caller(served.url)
    caller.ask("Hello")
    served.provider.will_call("end_call")

    assert "Goodbye" in caller.ask("That's all")
    assert caller.is_hung_up_on() == "goodbye"
    assert caller.socket.close_code == 1000


def test_a_draining_server_refuses_sockets_with_503_while_its_calls_finish(tmp_path, name):
    with serving(tmp_path, name) as server:
        caller, waiting = Caller(server.url), post_call(server.url).json()["socket_url"]
        caller.ask("Hello")

        server.process.terminate()

        eventually(lambda: httpx2.get(f"{server.url}/healthz", trust_env=False).status_code == 503)
        with pytest.raises(InvalidStatus, match="503"):
            connect(waiting, proxy=None)
        server.provider.will_call("end_call")
        assert "Goodbye" in caller.ask("That's all")
        assert caller.is_hung_up_on() == "goodbye"
        assert caller.socket.close_code == 1000
        assert server.process.wait(60) == 0
