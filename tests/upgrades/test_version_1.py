"""What commit 3a59a8b stored is whole today. No test here may depend on the date."""

import csv
import gzip
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from hashlib import sha256
from io import StringIO
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from orders.models import Case, DeliveryOption, Order, Shop, Source
from tools.definitions.credentials import credentials
from tools.definitions.declarations import import_declarations
from tools.documents import library
from tools.documents.search import search
from tools.models import Document, ToolConfig, ToolRun
from tools.registry import ToolContext, python_tools
from voiceapp.calls.models import Agent, Call
from voiceapp.calls.scripted.rehearsal import read_rehearsals
from voiceapp.desk.models import AuditEvent, OpeningHours
from voiceapp.desk.roles import Role, role_of
from voiceapp.ready_made import installing
from voiceapp.ready_made.catalogue import ON_REQUEST, shipped_tools

FILES = Path(__file__).with_name("version_1")

pytestmark = pytest.mark.usefixtures("upgraded")


@pytest.fixture
def desk(client):
    client.force_login(
        User.objects.get(username="owner"), "django.contrib.auth.backends.ModelBackend"
    )
    return client


def calls():
    return Call.objects.order_by("started_at")


def exported_orders():
    call_command("export_orders", stdout=(printed := StringIO()))
    return list(csv.DictReader(StringIO(printed.getvalue())))


def test_orders():
    order = Order.objects.get(number="A-1003")
    assert (order.name, order.postcode, order.total) == ("Zoé Martin", "01000", Decimal("71.50"))
    assert order.placed_at == datetime(2026, 12, 28, 10, tzinfo=UTC)
    with (FILES / "orders.csv").open(encoding="utf-8") as file:
        for then, today in zip(csv.DictReader(file), exported_orders(), strict=True):
            assert then.items() <= today.items()


def test_a_lookup_takes_the_stored_proof():
    check_order = python_tools["check_order"].function
    found = check_order(ToolContext(call_id="new"), order_number="1001", postcode="SW1A 1AA")
    assert (found["order_number"], found["status"]) == ("A-1001", "delivered")
    assert "Teapot and 2 units of Thé vert" in found["summary"]


def test_the_shops_settings_and_secrets():
    shop = Shop.default()
    assert not shop.finds_without_number
    assert shop.request_url == "https://shop.example/requests"
    assert shop.request_secret == "request-secret"
    assert Source.objects.get(name="Warehouse").secret == "webhook-secret"
    fields = ("name", "name_by_language", "max_days", "order_by")
    assert list(DeliveryOption.objects.values_list(*fields)) == [
        ("Next day", {"fr": "Le lendemain"}, 1, time(14)),
        ("Standard", {}, 5, None),
    ]
    assert list(OpeningHours.objects.values_list()) == [(0, time(9), time(17, 30))]


def test_requests_and_callbacks(desk):
    first, second, third, _ = calls()
    fields = ("order__number", "kind", "detail", "identity_confirmed", "state", "call_id")
    assert list(
        Case.objects.filter(state="open").exclude(order=None).order_by("pk").values_list(*fields)
    ) == [
        ("A-1002", "cancellation", "", True, "open", str(first.pk)),
        (
            "A-1003",
            "address_change",
            "5 quai Saint-Antoine, 69002 Lyon",
            False,
            "open",
            str(second.pk),
        ),
    ]
    case = Case.objects.get(kind="callback")
    assert (case.kind, case.contact, case.call_id) == ("callback", "+442079460999", str(third.pk))
    inbox = desk.get("/desk/inbox/").text
    for words in ("A-1002", "5 quai Saint-Antoine", "+442079460999"):
        assert words in inbox


def test_a_closed_request_keeps_its_id_owner_and_sending():
    case = Case.objects.get(uid="0b9c6c1e-5d0e-4a53-9d6b-3f1f6f0c8a11")
    assert (case.kind, case.order.number, case.detail) == ("return", "A-1001", "The lid is chipped")
    assert (case.state, case.owner.username, case.run_id) == ("declined", "olive", "run-7")
    assert (case.sending, case.attempts, case.fault) == ("failed", 12, "HTTP 500")
    assert case.created_at == datetime(2026, 12, 31, 9, tzinfo=UTC)
    assert case.closed_at == datetime(2026, 12, 31, 17, tzinfo=UTC)


def test_an_unknown_outcome_that_was_dealt_with_is_not_filed_again(desk):
    assert "Friday" in desk.get("/desk/inbox/", {"show": "closed"}).text
    case = Case.objects.get(kind="outcome_unknown")
    assert (case.state, case.owner.username) == ("done", "olive")
    assert (case.call_id, case.detail) == (str(calls().last().pk), "book_tasting")
    assert case.created_at == datetime(2027, 1, 1, 12, tzinfo=UTC)


def test_permissions_on_requests_hold_for_cases():
    held = User.objects.get(username="olive").get_all_permissions()
    assert held == {"orders.view_case", "orders.change_case"}


def test_calls():
    assert list(calls().values_list("channel", "language", "outcome", "email", "address")) == [
        ("browser", "en", "resolved", "ada@example.com", "127.0.0.1"),
        ("browser", "fr", "answered", "", "127.0.0.1"),
        ("phone", "en", "callback", "", "+15550100"),
        ("browser", "en", "abandoned", "", "127.0.0.1"),
    ]
    assert [call.entries.count() for call in calls()] == [13, 7, 7, 5]
    assert ToolRun.objects.filter(state="done", config__isnull=False).count() == 8


def test_the_desk_finds_a_call_and_shows_its_timeline(desk):
    first, second, *_ = calls()
    found = desk.get("/desk/calls/", {"words": "Saint-Antoine"}).text
    assert (str(first.pk) in found, str(second.pk) in found) == (False, True)
    page = desk.get(f"/desk/calls/{first.pk}/").text
    for words in ("AI assistant", "Where is order A-1001?", "check_order", "Wednesday 30 December"):
        assert words in page


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_the_recording_downloads(desk):
    sound = b"".join(desk.get(f"/desk/calls/{calls().last().pk}/recording.wav"))
    assert sha256(sound).hexdigest().startswith("b34b9f27c49ee1ef")


def test_daily_figures_outlive_their_calls(desk):
    Call.objects.all().delete()
    day = date(2027, 1, 1)
    sheet = desk.get("/desk/reports/calls.csv", {"first": day, "last": day}).text
    (row,) = csv.DictReader(StringIO(sheet))
    assert (row["date"], row["calls"], row["cost_usd"]) == ("2027-01-01", "4", "0.0624")
    assert [row[name] for name in ("resolved", "answered", "callback", "abandoned")] == ["1"] * 4


def test_a_stored_day_is_shown_as_it_was_and_can_be_corrected(desk):
    day = {"first": date(2027, 1, 1), "last": date(2027, 1, 1)}
    page = desk.get("/desk/reports/", day)
    assert "Answered, then hung up" in page.text
    assert (page.context["total"].calls, page.context["reasons"]) == (4, [])

    desk.post(f"/desk/calls/{calls()[1].pk}/outcome/", {"outcome": "unresolved"})
    outcomes = +desk.get("/desk/reports/", day).context["total"].outcomes
    assert outcomes == dict.fromkeys(["resolved", "unresolved", "callback", "abandoned"], 1)


@pytest.mark.parametrize(("name", "role"), [("owner", Role.ADMIN), ("olive", Role.OPERATOR)])
def test_staff_sign_in_with_their_passwords(client, name, role):
    client.post("/desk/sign-in/", {"username": name, "password": f"{name}-password"})
    page = client.get("/desk/inbox/")
    assert (page.status_code, role_of(page.wsgi_request.user)) == (200, role)


def test_the_audit_log():
    event = AuditEvent.objects.get()
    assert (event.username, event.action, event.call_id) == ("owner", "rehearsal", calls()[0].pk)


def test_the_document_is_searched():
    assert bytes(Document.objects.get().content).startswith(b"# Warranty\n")
    (hit,) = search("How long are gift cards valid?", "en", ["default"], 1)
    assert (hit.source, hit.text) == ("warranty", "Gift cards are valid for eighteen months.")
    assert library.unfinished() == {Document.objects.get(is_demo=False).pk}


def test_the_shops_own_tool_keeps_its_credentials():
    tool = ToolConfig.objects.get(name="check_stock")
    assert tool.options["url"] == "https://shop.example/api/stock/{product}"
    assert credentials(tool) == {
        "secret": "stock-secret",
        "hidden": {"headers-x-api-key": "stock-header-key"},
    }


def test_the_agent_has_todays_tools_but_for_the_owners_choices():
    agent, shipped = Agent.objects.get(), shipped_tools()
    assert (agent.instructions, agent.languages) == ("We sell tea.", ["en", "fr"])
    names = {*shipped, "check_stock"} - {*ON_REQUEST, "list_orders"}
    assert {tool.name for tool in ToolConfig.objects.all()} == names
    assert {tool.name for tool in agent.tools.all()} == names - {"delivery_schedule"}
    assert [tool.name for tool in agent.tools.filter(enabled=False)] == ["request_return"]
    for name in names - {"check_stock", "check_order"}:
        assert ToolConfig.objects.values(*shipped[name]).get(name=name) == shipped[name]


def test_the_edited_tool_takes_a_later_release_around_its_edits(monkeypatch):
    later = shipped_tools()
    later["check_order"]["examples"]["en"] = ["Where is my order?", "Track my package", "A new one"]
    later["check_order"]["reply"] = {"en": "Well. {summary}", "fr": "Bon. {summary}"}
    later["list_orders"]["slow"] = True
    monkeypatch.setattr(installing, "shipped_tools", lambda: later)
    installing.install()

    tool = ToolConfig.objects.get(name="check_order")
    assert tool.examples["en"] == ["Where is my tea?", "Where is my order?", "A new one"]
    assert tool.reply == {"en": "Well. {summary}", "fr": "Voilà. {summary}"}
    assert tool.timeout_s == 8
    assert not ToolConfig.objects.filter(name="list_orders")


def test_the_exported_orders_import():
    before = exported_orders()
    Order.objects.all().delete()
    call_command("import_orders", FILES / "orders.csv", stdout=StringIO())
    assert exported_orders() == before


def test_the_exported_tools_import():
    exported = gzip.decompress((FILES / "tools.json.gz").read_bytes())
    ToolConfig.objects.all().delete()
    tools = {each.config.name: each.config for each in import_declarations(exported)}
    assert list(tools) == [declaration["name"] for declaration in json.loads(exported)]
    assert tools["check_order"].examples["en"][0] == "Where is my tea?"
    assert tools["check_stock"].reply["en"] == "We have {stock} left."
    assert not tools["request_return"].enabled


def test_the_rehearsal_is_read():
    ((rehearsal, _),) = read_rehearsals(FILES / "rehearsal.jsonl")
    assert rehearsal.turns == ["Where is order A-1001?", "Cancel order A-1002", "Yes", "Goodbye"]
    assert rehearsal.expect.tools == ["check_order", "request_cancellation", "end_call"]


def test_its_calls_are_reviewed_for_what_went_wrong(desk):
    assert set(calls().values_list("is_reviewed", flat=True)) == {False}
    assert desk.get("/desk/teaching/").status_code == 200
    assert set(calls().values_list("is_reviewed", flat=True)) == {True}
