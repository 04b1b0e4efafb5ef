"""Real processes die, and callers are answered, apologised to or cleanly cut off."""

import signal
import socket
import time
from contextlib import suppress

import httpx2
import psutil
import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.client import ClientProtocol
from websockets.sync.client import connect
from websockets.uri import parse_uri

from tests.support.caller import FRAME_BYTES, post_call
from tests.support.waiting import eventually

SERVERS = ["daphne", "uvicorn"]
CHANGES = "SELECT state FROM tools_toolrun WHERE changes_things"
CALLS = "SELECT state, end_reason FROM calls_call ORDER BY started_at"


def health(server):
    return httpx2.get(f"{server.url}/healthz", trust_env=False, timeout=30)


def test_a_change_whose_worker_is_killed_is_reported_unknown_and_not_repeated(site):
    site.sql("UPDATE tools_toolconfig SET timeout_s = 5")
    worker = site.start(site.worker())
    caller = site.dial(site.start(site.server()))
    site.confirm_booking(caller)
    site.runs_of("booked")

    worker.stop(signal.SIGKILL)
    site.start(site.worker())

    assert caller.hears("can't tell whether that went through")
    site.provider.will_call("book")
    caller.type("Yes, try again")
    assert caller.hears("can't tell")
    assert site.sql(CHANGES) == [("unknown",)]
    assert len(site.runs_of("booked")) == 1


def test_a_change_that_no_worker_takes_is_called_off_and_admitted(site):
    site.sql("UPDATE tools_toolconfig SET timeout_s = 1")
    caller = site.dial(site.start(site.server()))
    site.confirm_booking(caller)

    assert caller.hears("didn't work")
    assert site.sql(CHANGES) == [("failed",)]


def test_a_call_outlives_a_restart_of_redis(site):
    site.start(site.worker())
    caller = site.dial(server := site.start(site.server()))
    site.confirm_booking(caller)
    site.runs_of("booked")

    site.redis.stop(signal.SIGKILL)
    assert health(server).json()["redis"] is False
    site.let_tools_finish()
    assert caller.hears("Booked.")  # from its row, as no message could come
    assert site.dial(server).ask("Hello") == "I see."

    site.redis.start()
    site.provider.will_call("look")
    assert caller.ask("Where is it?") == "Found it."
    assert len(site.runs_of("booked")) == 1


def test_a_call_and_its_record_outlive_a_restart_of_postgres(site):
    site.start(site.worker())
    caller = site.dial(server := site.start(site.server()))
    site.confirm_booking(caller)
    site.runs_of("booked")

    site.postgres.stop()
    site.let_tools_finish()
    assert caller.hears("Booked.")
    assert caller.ask("Said in the dark") == "I see."
    assert post_call(server.url).status_code == 503
    caller.hang_up()
    site.postgres.start()

    eventually(lambda: site.sql(CALLS) == [("ended", "caller_left")], 60)
    assert ("Said in the dark",) in site.sql("SELECT text FROM calls_entry")
    eventually(lambda: site.sql(CHANGES) == [("done",)])
    assert len(site.runs_of("booked")) == 1
    assert site.dial(server).ask("Hello") == "I see."


@pytest.mark.parametrize("name", SERVERS)
def test_a_server_that_is_asked_to_stop_lets_its_calls_finish(site, name):
    site.env["VOICEAPP_DRAIN_SECONDS"] = "4"
    server = site.start(site.server("--server", name))
    brief, talkative = site.dial(server), site.dial(server)

    server.process.terminate()

    eventually(lambda: health(server).status_code == 503)
    assert post_call(server.url).status_code == 503
    with pytest.raises(InvalidStatus, match="503"):
        connect(brief.socket_url, proxy=None)
    site.provider.will_call("end_call")
    assert "Goodbye" in brief.ask("That's all")
    assert talkative.hears("call again")
    assert server.process.wait(60) == 0
    assert site.sql(CALLS) == [("ended", "goodbye"), ("ended", "restart")]


def test_a_worker_with_forty_runs_of_a_hung_tool_starts_another(site):
    site.start(site.worker("--queues", "tools"))
    server = site.start(site.server())
    site.provider.will(lambda response: [response.call("look") for _ in range(40)])
    site.dial(server).type("Look everywhere")
    eventually(lambda: len(site.runs_of("looked")) == 40)

    site.confirm_booking(caller := site.dial(server))

    site.runs_of("booked")
    site.let_tools_finish()
    assert caller.hears("Booked.")


def test_a_killed_server_loses_no_change_and_leaves_no_call_live(site):
    site.start(site.worker())
    caller = site.dial(server := site.start(site.server()))
    site.confirm_booking(caller)
    site.runs_of("booked")

    server.stop(signal.SIGKILL)
    site.let_tools_finish()
    caller.is_hung_up_on()
    site.sql("UPDATE calls_call SET seen_at = seen_at - interval '15 seconds'")
    site.start(site.beat())

    eventually(lambda: site.sql(CALLS) == [("ended", "server_lost")], 60)
    eventually(lambda: site.sql(CHANGES) == [("done",)])


@pytest.mark.parametrize("name", SERVERS)
@pytest.mark.parametrize("answers_s", [0.2, 20], ids=["by a ping", "by the limit on sending"])
def test_a_client_that_talks_but_never_reads_is_dropped(site, name, answers_s):
    server = site.start(site.server("--server", name))
    uri = parse_uri(post_call(server.url).json()["socket_url"])
    protocol, process = ClientProtocol(uri), psutil.Process(server.process.pid)
    protocol.send_request(protocol.connect())
    with socket.create_connection((uri.host, uri.port)) as line:
        line.sendall(b"".join(protocol.data_to_send()))
        while not protocol.events_received():
            protocol.receive_data(line.recv(1))
        model, memory_before = site.provider.connection(), process.memory_info().rss

        def is_dropped():
            with suppress(Exception):
                protocol.send_binary(bytes(FRAME_BYTES))
                line.sendall(b"".join(protocol.data_to_send()))
                with model.turn("Go on") as response:
                    response.say("On and on", seconds=answers_s)
                time.sleep(0.2)
            assert process.memory_info().rss - memory_before < 100 * 2**20
            return site.sql(CALLS)[0][0] == "ended"

        eventually(is_dropped, 90)


@pytest.mark.parametrize("name", SERVERS)
def test_a_frame_of_over_a_mebibyte_ends_its_own_call_and_no_other(site, name):
    server = site.start(site.server("--server", name))
    greedy, other = site.dial(server), site.dial(server)

    with suppress(ConnectionClosed):
        greedy.socket.send(bytes(2**20 + 2))

    greedy.is_hung_up_on()
    assert other.ask("Still there?") == "I see."
