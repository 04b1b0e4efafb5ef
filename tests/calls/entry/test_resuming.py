"""A call that outlives its socket."""

from contextlib import suppress

import pytest
from websockets import ConnectionClosed

from tests.support.waiting import eventually
from voiceapp.calls.entry import line
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Entry
from voiceapp.demo.loading import load


def end_reason():
    return eventually(Call.objects.filter(state="ended").first).end_reason


def is_refused(caller):
    caller.is_hung_up_on()
    return caller.socket.close_code == 4403 and not caller.captions("line", "caller", "agent")


def test_a_call_goes_on_with_its_captions_and_its_proofs(fake_xai, dial, server):
    load()
    first = dial()
    path = first.ask_to_resume()
    fake_xai.will_call("check_order", order_number="CMD-1042", postcode="75011")
    status = first.ask("Where is CMD-1042? 75011")
    first.drop()

    second = first.resumed(server.url, path)
    second.gets("resume")
    assert second.captions("caller", "agent") == ["Where is CMD-1042? 75011", status]
    fake_xai.will_call("check_order", order_number="CMD-1042")
    assert "shipped" in second.ask("And now?")
    assert Call.objects.count() == 1


def test_an_address_works_once_and_cannot_be_made_up(dial, server):
    first = dial()
    path = first.ask_to_resume()
    assert is_refused(first.resumed(server.url, path.replace(":", "x:", 1)))
    assert is_refused(first.resumed(server.url, f"/ws/resume/{first.id}/"))

    second = first.resumed(server.url, path)
    assert second.gets("resume")["path"] != path
    assert is_refused(first.resumed(server.url, path))
    assert second.ask("Still there?") == "I see."


def test_a_socket_that_seems_alive_gives_way_to_the_new_one(dial, server):
    first = dial()
    second = first.resumed(server.url, first.ask_to_resume())

    assert first.is_hung_up_on() is None
    second.gets("resume")
    assert second.ask("Still there?") == "I see."


def test_a_hang_up_ends_the_call_without_a_wait(dial, server, monkeypatch):
    monkeypatch.setattr(line, "COME_BACK_WITHIN_S", 3600)
    caller = dial()
    path = caller.ask_to_resume()
    caller.send("hang_up")

    assert end_reason() == "caller_left"
    assert is_refused(caller.resumed(server.url, path))


def test_a_caller_who_does_not_come_back_has_left(dial, server, monkeypatch):
    monkeypatch.setattr(line, "COME_BACK_WITHIN_S", 0.1)
    caller = dial()
    path = caller.ask_to_resume()
    caller.drop()

    assert end_reason() == "caller_left"
    assert is_refused(caller.resumed(server.url, path))
    assert not line.lines_by_key


def test_a_client_that_did_not_ask_gets_no_new_message_and_ends_by_closing(dial, monkeypatch):
    monkeypatch.setattr(line, "COME_BACK_WITHIN_S", 3600)
    caller = dial()
    caller.ask("Hello")
    caller.drop()

    assert end_reason() == "caller_left"
    assert not {"resume", "pong"} & {message["type"] for message in caller.messages}


def test_an_operator_keeps_the_caller_and_is_told_of_the_gap(dial, server, admin_user):
    first = dial()
    path = first.ask_to_resume()
    control.take_over(first.id, admin_user)
    first.gets("state", state="operator")
    first.drop()
    notices = Entry.objects.filter(kind="notice").values_list("text", flat=True)
    eventually(lambda: "The caller's line dropped." in notices.all())
    control.say(first.id, admin_user, "Are you with me?")

    second = first.resumed(server.url, path)
    assert second.gets("state")["state"] == "operator"
    assert second.hears("Are you with me?", speaker="operator")
    eventually(lambda: "The caller is back." in notices.all())


def test_a_caller_who_leaves_the_page_and_stays_away_is_noted(dial, monkeypatch):
    monkeypatch.setattr(line, "PAGE_LOADS_WITHIN_S", 0)
    caller = dial()
    caller.ask_to_resume()

    caller.send("leaving_page")

    eventually(Entry.objects.filter(kind="notice", text="The caller has left the page.").exists)


@pytest.mark.parametrize(("marks", "again"), [("never", True), ("at once", False)])
def test_an_answer_that_was_not_played_is_sent_again(fake_xai, dial, server, marks, again):
    first = dial(marks=marks)
    path = first.ask_to_resume()
    fake_xai.will(lambda response: response.say("At length", audio=b"AB" * 60_000))
    first.ask("Tell me")
    first.gets("mark")
    first.send("ping")
    first.gets("pong")

    second = first.resumed(server.url, path)
    second.send("ping")
    second.gets("pong")
    assert (b"AB" * 60_000 in second.audio) is again


def test_a_new_socket_does_not_renew_the_limits(dial, server):
    first = dial()
    path = first.ask_to_resume()
    for _ in range(line.MAX_BAD_FRAMES - 1):
        first.socket.send("{")
        first.gets("error")

    second = first.resumed(server.url, path)
    with suppress(ConnectionClosed):
        second.socket.send("{")
    assert end_reason() == "broke_limit"
