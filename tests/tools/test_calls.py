"""Tools as callers meet them, on the built-in engine and on both hosted providers."""

import pytest

from orders.models import Case
from tests.support.waiting import eventually
from tests.tools import files
from tests.tools.servers import WebServer
from tools.documents import library
from tools.kinds.mcp import McpServer
from tools.models import ToolRun
from voiceapp.calls.agents.warmup import fetch_models, profiles
from voiceapp.desk import inbox


@pytest.fixture
def engine(server, agent):
    assert not fetch_models(profiles(agent)[0])


@pytest.fixture
def manager(server, chromium, admin_user):
    """A browser signed in to the admin, which must raise no error and ask no other host."""
    page, faults = chromium().new_page(base_url=server.url), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
    page.goto("/admin/tools/toolconfig/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("password")
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/toolconfig/")
    yield page
    assert not faults


def save(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).click()


def test_a_manager_adds_tools_and_the_next_call_uses_them(
    fake_xai, fake_openai, settings, engine, manager, web, workshop, dial, agent
):
    web.answers({"left": 7, "cost_price": 2})
    manager.goto("/admin/tools/toolconfig/add/")
    manager.get_by_role("link", name="HTTP request").click()
    manager.locator("#id_name").fill("check_stock")
    manager.get_by_label("Description").fill("Says how many of a product are in stock.")
    manager.get_by_role("button", name="Add a parameter").click()
    row = manager.get_by_role("group", name="Parameter")
    row.get_by_label("Name").fill("product")
    row.get_by_label("Choices").fill("bells, pumps")
    manager.get_by_role("textbox", name="Address").fill(f"{web.url}/stock/{{product}}")
    manager.get_by_label("Fields of the reply to keep").fill("left")
    manager.locator("#id_examples_en").fill("Is this in stock?\nHow many do you have left?")
    manager.locator("#id_reply_en").fill("We have {left} {product} left.")
    save(manager)

    manager.goto("/admin/tools/toolconfig/add/")
    manager.get_by_role("link", name="MCP server").click()
    manager.locator("#id_name").fill("workshop")
    manager.get_by_role("textbox", name="Address").fill(workshop.url)
    save(manager)
    for switch in manager.get_by_label("Offered to the agent").filter(visible=True).all():
        switch.check()
    save(manager)

    settings.PROVIDER = "builtin"
    caller = dial()
    assert "We have 7 pumps left." in caller.ask("Do you have pumps in stock?")
    assert "nine to six" in caller.ask("When is the bicycle repair workshop open?")
    for settings.PROVIDER, model in (("xai", fake_xai), ("openai", fake_openai)):
        model.will_call("check_stock", product="bells")
        model.will_call("workshop_opening_hours")
        web.answers({"left": 3})
        caller = dial()
        caller.ask("Do you have bells in stock?")
        assert "nine to six" in caller.ask("When is the workshop open?")
    assert [each.target for each in web.requests] == ["/stock/pumps", *["/stock/bells"] * 2]
    outputs = ToolRun.objects.filter(name="check_stock").order_by("started_at")
    assert [each.output for each in outputs] == [{"left": 7}, {"left": 3}, {"left": 3}]


def test_a_policy_question_is_answered_from_an_uploaded_pdf(engine, manager, dial):
    manager.goto("/admin/tools/document/add/")
    pdf = {"name": "shop_rules.pdf", "mimeType": "application/pdf", "buffer": files.pdf()}
    manager.locator("#id_uploads").set_input_files([pdf])
    with manager.expect_navigation():
        manager.get_by_role("button", name="Upload documents").click()
    eventually(lambda: library.Document.objects.filter(state="ready", claimed_at=None).exists())

    answer = dial().ask("What is your return policy?")

    assert answer.startswith("You can return any unused item within 45")


@pytest.mark.parametrize(
    ("misbehave", "admission"),
    [
        (lambda web: web.answers(b"", 503), "didn't work"),
        (lambda web: web.answers(b"<html>"), "didn't work"),
        (lambda web: web.answers(bytes(50_000_000)), "didn't work"),
        (WebServer.hangs, "didn't work"),
        (lambda web: web.answers([]), "couldn't find"),
        (lambda web: web.answers({"lockers": ["Leeds"], "has_more": True}), "more results"),
        (lambda web: web.answers([f"Locker {n}" for n in range(40)]), "40"),
    ],
    ids=["status", "not JSON", "50 MB", "hang", "empty", "paged", "forty"],
)
def test_a_poor_reply_is_admitted_aloud(engine, declare, web, dial, misbehave, admission):
    misbehave(web)
    question = "Where are your parcel lockers?"
    timeout_s = 1 if misbehave is WebServer.hangs else 60
    declare(
        type="function",
        name="lockers",
        http={"url": web.url},
        examples=[question],
        timeout_s=timeout_s,
    )

    assert admission in dial().ask(question)


@pytest.fixture
def bookings(server, declare, workshop):
    config = declare(
        type="mcp", name="shop", server_url=workshop.url, allowed_tools=["book_repair"]
    )
    McpServer(config).discover()
    config.enabled = True
    config.save()
    config.server_tools.update(read_back={"en": "Shall I book {day}?"})
    return workshop


def test_a_servers_change_is_made_after_the_callers_yes(provider, bookings, dial):
    provider.will_call("shop_book_repair", day="Monday")
    provider.will_call("shop_book_repair", day="Monday")
    caller = dial()

    assert caller.ask("Book me in for Monday") == "Shall I book Monday?"
    assert not bookings.booked
    assert caller.ask("Yes") == "Your repair is booked for Monday."
    assert bookings.booked == ["Monday"]


def test_a_dead_server_is_admitted_aloud(provider, bookings, dial):
    provider.will_call("shop_book_repair", day="Monday")
    provider.will_call("shop_book_repair", day="Monday")
    bookings.stop()
    caller = dial()

    caller.ask("Book me in for Monday")
    caller.type("Yes")

    assert caller.hears("didn't work", speaker="line")


@pytest.fixture
def fitting(server, declare, web):
    return declare(
        type="function",
        name="book_fitting",
        http={"method": "POST", "url": web.url},
        examples=["Book me a fitting"],
        read_back="Shall I book a fitting?",
        reply="Your fitting is booked, as number {number}.",
    )


def test_the_engine_gives_the_shops_reason_for_a_refusal(engine, fitting, web, dial, admin_client):
    web.answers({"success": False, "message": "That day is full", "number": 7})
    (caller := dial()).ask("Book me a fitting")

    assert caller.ask("Yes").startswith("I'm afraid that could not be done. That day is full.")
    page = admin_client.get(f"/admin/tools/toolconfig/{fitting.pk}/change/")
    assert "<q>That day is full</q>" in page.text


def test_a_change_with_no_evidence_goes_to_staff_and_is_not_repeated(engine, fitting, web, dial):
    (caller := dial()).ask("Book me a fitting")

    assert caller.ask("Yes").startswith("I can't tell whether that went through.")
    assert caller.ask("Book me a fitting").startswith("I can't tell")
    assert len(web.requests) == 1
    inbox.collect_unknown_outcomes()
    assert "lacks number" in ToolRun.objects.get(pk=Case.objects.first().run_id).output["detail"]


def test_a_model_is_not_handed_what_only_staff_may_see(provider, fitting, web, dial):
    web.answers({"error": "SQLSTATE[23000] in slots_pkey"}, 409)
    provider.will_call("book_fitting")
    provider.will_call("book_fitting")
    (caller := dial()).ask("Book me a fitting")
    caller.type("Yes")

    assert caller.hears("afraid", speaker="line") == "I'm afraid that could not be done."
    model = provider.connection()
    provider.wait_for(lambda: "refused" in str(model.received))
    assert "slots_pkey" not in str(model.received)
    assert "slots_pkey" in ToolRun.objects.get(state="refused").output["staff_note"]
