import threading

from tools.models import ToolConfig
from tools.registry import ToolContext
from voiceapp.calls.live import heartbeat
from voiceapp.calls.models import Call


def test_a_heartbeat_in_flight_does_not_undo_a_transfer(fake_xai, add_tool, dial, monkeypatch):
    def put_through(context: ToolContext) -> dict:
        return {"summary": "Hold on.", "to": "queue"}

    ToolConfig.objects.filter(name="transfer_to_operator").delete()
    add_tool(put_through, role="person")
    beats, may_end = threading.Semaphore(0), threading.Event()
    beat = heartbeat.Heartbeat._beat

    def slow_beat(*arguments):
        read = beat(*arguments)
        beats.release()
        may_end.wait(30)
        return read

    monkeypatch.setattr(heartbeat, "HEARTBEAT_S", 0.05)
    monkeypatch.setattr(heartbeat.Heartbeat, "_beat", slow_beat)
    fake_xai.will_call("put_through")
    caller = dial()
    assert beats.acquire(timeout=30)

    caller.type("A person, please")
    caller.gets("state", state="queued")
    may_end.set()
    assert beats.acquire(timeout=30)
    caller.send("sync")
    caller.gets("error")

    assert [m["state"] for m in caller.messages if m["type"] == "state"] == ["agent", "queued"]
    assert Call.objects.get().state == "queued"
