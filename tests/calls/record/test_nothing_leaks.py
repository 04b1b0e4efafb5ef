"""Secrets are planted in whole calls, then looked for in every place that they could reach."""

import json
import logging
import re
import tarfile
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper

from orders.models import Case, Shop
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tests.support.desk import colleague, signed_in
from tests.support.waiting import eventually
from tests.tools.servers import WebServer
from tools.masking import MASK
from tools.models import ToolRun
from tools.registry import ToolContext, parameter
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.timeline import Timeline
from voiceapp.calls.record.timeline_writer import writer
from voiceapp.calls.tasks import sweep
from voiceapp.desk.roles import Role
from voiceapp.runtime import database
from voiceapp.runtime.logs import PrivateFormatter

CARD = "4556 7375 8689 9855"
PLANTED = re.compile(r"4556 ?7375|8689 ?9855|CVV 582|ZE3 ?9JX|zelda@|3714 ?496")


@pytest.fixture
def web(settings):
    server = WebServer()
    settings.ALLOWED_PRIVATE_HOSTS = [server.host]
    yield server
    server.stop()


def ended(caller):
    caller.hang_up()
    return eventually(Call.objects.filter(pk=caller.id, state="ended").first)


def database_files():
    """As bytes, with the log and the free pages. PostgreSQL's are not ours to read."""
    if connection.vendor != "sqlite":
        return str([*Entry.objects.values(), *ToolRun.objects.values()])
    file = Path(connection.settings_dict["NAME"])
    return "".join(each.read_text("latin-1") for each in file.parent.glob(f"{file.name}*"))


def test_planted_secrets_are_nowhere_to_be_found(fake_xai, dial, web, caplog, tmp_path):
    save_orders(Shop.default(), [OrderRecord("CMD-1043", status="processing", postcode="90210")])
    Shop.objects.update(request_url=web.url)
    caller = dial()
    caller.ask("I want a person, my postcode is ZE3 9JX")
    fake_xai.will_call("check_order", order_number="45567375", postcode="ZE3 9JX")
    for turn in ("4556 7375", "8689 9855", "CVV 582"):
        caller.ask(turn)
        writer.flush().result()
    fake_xai.will_call("check_order", order_number="86899855", postcode="90210")
    assert "payment card" in caller.ask("Where is it?")
    control.hint(caller.id, f"She is zelda@example.com, and pays with {CARD}")
    fake_xai.will_call("search_documents", query=f"Can I pay with {CARD}, CVV 582?")
    caller.ask("Can I pay with it?")
    fake_xai.will_call("request_callback", phone="371449635398431")
    assert "payment card" in caller.ask("Call me on 3714 496353 98431")
    change = {"order_number": "1043", "postcode": "90210"}
    change["new_address"] = f"12 Hill Lane, York YO1 7HH, card {CARD}, CVV 582"
    for turn in ("Send it elsewhere", "Yes"):
        fake_xai.will_call("request_address_change", **change)
        caller.ask(turn)
    fake_xai.will_say(f"I have noted {CARD}.")
    caller.ask("Did you get my card?")
    call = ended(caller)

    address = f"12 Hill Lane, York YO1 7HH, card {MASK}, CVV {MASK}"
    assert Case.objects.get().detail == address
    assert json.loads(eventually(lambda: web.requests)[0].body)["detail"] == address
    assert not Case.objects.filter(kind="callback").exists()
    call_command("backup", tmp_path / "backup.tar.gz")
    with tarfile.open(tmp_path / "backup.tar.gz") as archive:
        backup = [archive.extractfile(each).read() for each in archive if each.isfile()]
    staff = signed_in(colleague("admin", Role.ADMIN))
    paths = ("calls/", "inbox/", f"calls/{call.pk}/", f"calls/{call.pk}/rehearsal.jsonl")
    pages = [staff.get(f"/desk/{path}", follow=True) for path in paths]
    assert [page.status_code for page in pages] == [200] * 4
    places = [database_files(), str(backup), caplog.text, *(page.text for page in pages)]
    assert [PLANTED.findall(place) for place in places] == [[]] * len(places)
    assert str(call.pk) in staff.get("/desk/calls/", {"q": "1043"}).text


def test_a_callback_keeps_its_number_and_is_found_by_it(fake_xai, dial):
    caller = dial()
    for turn in ("Call me on 07700 900123", "Yes"):
        fake_xai.will_call("request_callback", phone="07700 900123")
        caller.ask(turn)
    call = ended(caller)

    assert Case.objects.get().contact == "07700900123"
    assert "900123" not in str([*Entry.objects.values(), *ToolRun.objects.values()])
    staff = signed_in(colleague("admin", Role.ADMIN))
    assert str(call.pk) in staff.get("/desk/calls/", {"q": "07700900123"}).text


@pytest.mark.parametrize("slow", [False, True])
@pytest.mark.parametrize(
    ("about", "given", "received"),
    [
        ("The loyalty card's number", "4556737586899855", ["4556737586899855"]),
        ("The order's 16 digits", CARD, [CARD]),
        ("The order's number", "9556737586899854", ["9556737586899854"]),
        ("The order's number", CARD, []),
        ("A note", f"Charge {CARD} please", [f"Charge {MASK} please"]),
    ],
)
def test_a_tool_gets_a_long_number_but_no_card(
    fake_xai, dial, add_tool, slow, about, given, received
):
    got = []

    def look_up(context: ToolContext, value: Annotated[str, parameter(about)]) -> dict:
        got.append(value)
        return {"summary": "Found."}

    add_tool(look_up, slow=slow)
    fake_xai.will_call("look_up", value=given)

    assert ("Found" in dial().ask("Look it up")) == bool(received)
    assert got == received


def test_one_bad_row_loses_nothing_else(transactional_db, agent):
    first, second = (Timeline(Call.objects.create(agent=agent)) for _ in range(2))
    first.write("caller", "Before")
    first.write("wait", "", duration_ms=-1)
    first.write("caller", "After \0\ud800")
    second.write("caller", "Another call")
    writer.flush().result()

    assert set(Entry.objects.values_list("text", flat=True)) == {
        "Before",
        "After ?",
        "Another call",
    }


def test_a_timeline_outlasts_a_long_outage_of_the_database(transactional_db, agent, monkeypatch):
    timeline = Timeline(Call.objects.create(agent=agent))

    def refuse(*_):
        raise OperationalError("connection refused")

    monkeypatch.setattr(database, "RETRY_FOR_S", 0.01)
    with monkeypatch.context() as outage:
        outage.setattr(CursorWrapper, "execute", refuse)
        timeline.write("caller", "Where is it?")
        writer.flush().result()

    assert eventually(Entry.objects.first).text == "Where is it?"


def test_the_sweep_leaves_no_trace_of_what_was_deleted(transactional_db, agent):
    words = uuid4().hex
    Call.objects.create(agent=agent).entries.create(key="1", kind="caller", text=words)
    assert words in database_files()
    Call.objects.all().delete()
    sweep()

    assert words not in database_files()


def test_a_card_in_a_log_line_is_masked(caplog):
    caplog.handler.setFormatter(PrivateFormatter("%(message)s"))
    logging.getLogger("voiceapp").warning("Refused: %s", CARD)

    assert caplog.text == f"Refused: {MASK}\n"
