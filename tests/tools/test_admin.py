import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import translation

from tests.support.admin import errors_in, submit
from tests.support.waiting import eventually
from tests.tools import files
from tools.models import Document, ToolConfig, ToolRun
from voiceapp.runtime.worker import start_embedded_worker

TOOLS = "/admin/tools/toolconfig/"
SCHEMA = {
    "type": "object",
    "properties": {
        "sku": {"type": "string", "pattern": "^[A-Z]+$"},
        "sizes": {"type": "array", "items": {"type": "integer"}},
    },
    "required": ["sku"],
}


@pytest.fixture
def stock(declare, web):
    return declare(
        type="function",
        name="stock",
        description="Says how many of a product are left",
        parameters=SCHEMA,
        http={"url": f"{web.url}/{{sku}}", "headers": {"X-Api-Key": "k3y-one"}},
        secret="k3y-two",
        reply="{left} left.",
    )


def edit(config):
    return f"{TOOLS}{config.pk}/change/"


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("function", "url"),
        ("mcp", "server_url"),
        ("file_search", "max_num_results"),
        ("web_search", "allowed_domains"),
        ("x_search", "allowed_x_handles"),
    ],
)
def test_each_kind_shows_only_its_own_fields(admin_client, kind, own):
    fields = admin_client.get(f"{TOOLS}add/?kind={kind}").context["adminform"].form.fields

    telling = {"url", "server_url", "max_num_results", "allowed_domains", "allowed_x_handles"}
    assert telling & set(fields) == {own}


def test_a_new_request_joins_the_default_agent_and_a_post_needs_a_yes(admin_client, agent):
    row = {"was": "", "name": "size", "type": "integer", "required": "yes", "choices": "1, 2"}
    row |= {"description": "A size", "ask_en": "Which size?", "ask_fr": ""}
    rows = {f"parameters-{column}": value for column, value in row.items()}

    submit(
        admin_client,
        f"{TOOLS}add/?kind=function",
        name="order",
        method="POST",
        url="https://a.example/",
        **rows,
    )

    config = agent.tools.get(name="order")
    assert (config.changes_things, config.slow) == (True, True)
    size = {
        "type": "integer",
        "enum": [1, 2],
        "description": "A size",
        "x-ask": {"en": "Which size?"},
    }
    assert config.parameters == {
        "type": "object",
        "properties": {"size": size},
        "required": ["size"],
    }


def test_a_python_tool_is_added_by_choosing_it(admin_client, add_tool, agent):
    def ping(context):
        """Checks that the line to the warehouse works."""

    add_tool(ping).delete()
    assert "name=ping" in admin_client.get(f"{TOOLS}add/").text

    submit(admin_client, f"{TOOLS}add/?kind=function&name=ping")

    assert not agent.tools.get(name="ping").slow


def test_saving_an_untouched_form_changes_nothing(admin_client, stock, declare):
    declare(type="x_search", allowed_x_handles=["acme"], from_date="2027-01-01")
    declare(type="web_search", location={"city": "Lyon"})
    declare(type="file_search", collections=["trade"], max_num_results=2)
    before = list(ToolConfig.objects.values())

    for config in ToolConfig.objects.all():
        assert not errors_in(submit(admin_client, edit(config)))

    stock.options["method"] = "GET"
    assert list(ToolConfig.objects.values()) == [
        each | {"options": stock.options} if each["name"] == "stock" else each for each in before
    ]
    assert {each.get_change_message() for each in LogEntry.objects.all()} == {"No fields changed."}


def test_editing_a_row_keeps_what_rows_cannot_show(admin_client, stock):
    submit(admin_client, edit(stock), **{"parameters-description": ["The code", ""]})

    stock.refresh_from_db()
    assert stock.parameters["properties"]["sku"]["pattern"] == "^[A-Z]+$"
    assert stock.parameters["properties"]["sizes"] == SCHEMA["properties"]["sizes"]
    assert LogEntry.objects.get().get_change_message() == "Changed Parameters."


@pytest.mark.parametrize(
    ("kind", "typed", "error"),
    [
        ("web_search", {"name": "web_search"}, "xAI keeps"),
        ("web_search", {"name": "search_documents"}, "already exists"),
        ("web_search", {"name": "track_parcel"}, "is a Python tool"),
        (
            "web_search",
            {"allowed_domains": "a.example", "excluded_domains": "b.example"},
            "not both",
        ),
        ("x_search", {"allowed_x_handles": "two words"}, "not a handle"),
        ("function", {"name": "a", "url": "https://a.example/{sku}"}, "{sku} is not one"),
        ("function", {"name": "a", "method": "POST", "body": '{"a": {a}}'}, "in quotes"),
        ("function", {"name": "a", "headers": "Accept"}, "a colon"),
    ],
)
def test_saving_checks_limits_and_names(admin_client, kind, typed, error):
    assert error in errors_in(submit(admin_client, f"{TOOLS}add/?kind={kind}", **typed))


def test_saving_warns_of_a_vague_description(admin_client, stock):
    assert "is vague" in submit(admin_client, edit(stock), description="Handles stock").text


def test_no_page_shows_a_credential(admin_client, client, django_user_model, stock):
    viewer = django_user_model.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_toolconfig"))
    client.force_login(viewer)

    for response in (admin_client.get(edit(stock)), client.get(edit(stock))):
        assert response.status_code == 200
        assert "k3y" not in response.text
    assert client.get(f"{TOOLS}{stock.pk}/try/").status_code == 403
    assert client.get(f"{TOOLS}paste/").status_code == 403


def test_a_secret_can_be_replaced_and_removed(admin_client, stock):
    submit(admin_client, edit(stock), new_secret="k3y-new")
    assert ToolConfig.objects.get(pk=stock.pk).secret == "k3y-new"

    submit(admin_client, edit(stock), forget_secret="on")
    assert ToolConfig.objects.get(pk=stock.pk).secret == ""


def test_another_server_needs_the_secret_again(admin_client, stock):
    response = submit(admin_client, edit(stock), url="https://elsewhere.example/")

    assert "give its secret" in errors_in(response)


def test_trying_shows_the_output_its_time_and_the_words(admin_client, stock, web):
    web.answers({"left": 4, "note": "<b>"})

    response = submit(admin_client, f"{TOOLS}{stock.pk}/try/", **{"argument-sku": "BELL"})

    page = BeautifulSoup(response.text, "lxml")
    assert json.loads(page.find(id="output").text) == {"left": 4, "note": "<b>"}
    assert page.blockquote.text == "4 left."
    assert f"after {response.context['ms']} ms" in page.text


def test_trying_a_change_makes_it_only_when_asked_to(admin_client, declare, web):
    config = declare(type="function", name="wipe", http={"method": "DELETE", "url": web.url})

    assert "Shall I go ahead?" in submit(admin_client, f"{TOOLS}{config.pk}/try/").text
    assert not web.requests
    submit(admin_client, f"{TOOLS}{config.pk}/try/", confirmed="on")
    assert len(web.requests) == 1


@pytest.fixture
def post_a_change(declare, web, admin_user):
    """Posts one page's form, each time from a connection of its own."""
    config = declare(type="function", name="wipe", http={"method": "DELETE", "url": web.url})

    def post(page="first"):
        (client := Client()).force_login(admin_user)
        form = {"language": "en", "confirmed": "on", "csrfmiddlewaretoken": page}
        try:
            return BeautifulSoup(client.post(f"{TOOLS}{config.pk}/try/", form).text, "lxml")
        finally:
            connection.close()

    return post


def test_a_double_click_or_a_reload_sends_a_tried_change_once(transactional_db, post_a_change, web):
    web.answers({"success": False, "message": "That day is full", "reason": "SLOT_TAKEN"})

    with ThreadPoolExecutor(3) as pool:
        pages = [*pool.map(post_a_change, ["first"] * 3), post_a_change()]

    assert len(web.requests) == 1
    assert all(page.blockquote.text.endswith("That day is full.") for page in pages)
    assert all("SLOT_TAKEN" in page.find(id="staff-note").text for page in pages)
    assert sum("sent once" in page.text for page in pages) == 3
    assert not pages[0].find(id="id_confirmed").has_attr("checked")
    post_a_change("another")
    assert len({each.headers["Idempotency-Key"] for each in web.requests}) == 2


def test_the_form_says_what_success_looks_like(admin_client, stock):
    assert "is not a field" in errors_in(submit(admin_client, edit(stock), success="it went well"))
    assert "names no tool" in errors_in(submit(admin_client, edit(stock), success="status: booked"))

    submit(admin_client, edit(stock), success='{booking.id}\nstatus=="booked",held')
    submit(admin_client, edit(stock))

    stock.refresh_from_db()
    assert stock.success == ["booking.id", "status = booked, held"]


def test_the_list_shows_times_failures_and_trouble(admin_client, stock, declare):
    declare(type="x_search")
    for ms, state in [
        (100, "done"),
        (200, "refused"),
        (300, "done"),
        (4000, "failed"),
        (0, "running"),
    ]:
        ToolRun.objects.create(config=stock, call_id=uuid.uuid4(), duration_ms=ms, state=state)

    page = BeautifulSoup(admin_client.get(TOOLS).text, "lxml")

    rows = {row.a.text: " ".join(row.get_text(" ").split()) for row in page.select("tbody tr")}
    assert rows["stock"].endswith("Over the 3 s budget 200 ms 4000 ms 25% of 4")
    assert "Cannot work yet" in rows["search_x"]


def test_a_server_that_cannot_be_discovered_is_saved_with_the_cause(admin_client, web):
    web.answers({}, 401)

    response = submit(admin_client, f"{TOOLS}add/?kind=mcp", server_url=web.url)

    assert "status 401" in response.text
    assert ToolConfig.objects.filter(kind="mcp").exists()


@pytest.mark.parametrize(
    ("path", "status"),
    [("abc/change/", 302), ("999/try/", 404), ("add/?kind=function&name=end_call", 200)],
)
def test_a_stale_address_changes_nothing(admin_client, path, status):
    before = list(ToolConfig.objects.values())

    assert admin_client.post(TOOLS + path, {"timeout_s": 1}).status_code == status
    assert list(ToolConfig.objects.values()) == before


def test_what_a_server_calls_its_tools_stays_text(admin_client, workshop):
    markup = "<img src=x>"
    workshop.mcp.add_tool(lambda: markup, name=markup, description=markup)

    pages = [submit(admin_client, f"{TOOLS}add/?kind=mcp", server_url=workshop.url)]
    config = ToolConfig.objects.get(kind="mcp")
    config.server_tools.filter(name=markup).update(enabled=True)
    pages.append(submit(admin_client, f"{TOOLS}{config.pk}/try/"))
    pages.append(submit(admin_client, f"{TOOLS}paste/", declarations=json.dumps({"type": markup})))

    assert all("&lt;img" in page.text and markup not in page.text for page in pages)


def test_declarations_can_be_pasted(admin_client, agent):
    assert "not JSON" in submit(admin_client, f"{TOOLS}paste/", declarations="{").text

    submit(admin_client, f"{TOOLS}paste/", declarations='{"type": "web_search"}')

    assert agent.tools.filter(kind="web_search").exists()


def test_uploads_are_indexed_by_the_worker_or_say_why_not(admin_client, server, embedder):
    start_embedded_worker()
    uploads = [SimpleUploadedFile("rules.pdf", files.pdf()), SimpleUploadedFile("cut.docx", b"PK")]

    submit(admin_client, "/admin/tools/document/add/", uploads=uploads)

    eventually(lambda: not Document.objects.filter(state="pending").exists())
    assert "It is damaged" in admin_client.get("/admin/tools/document/").text
    document = f"/admin/tools/document/{Document.objects.get(state='ready').pk}"
    assert "45 days" in admin_client.get(f"{document}/change/").text
    admin_client.post(f"{document}/delete/", {"post": "yes"})
    assert Document.objects.count() == 1


def test_a_file_of_another_kind_is_refused_at_once(admin_client):
    upload = SimpleUploadedFile("rules.odt", b"text")

    assert (
        "rules.odt: Only"
        in submit(admin_client, "/admin/tools/document/add/", uploads=[upload]).text
    )
    assert not Document.objects.exists()


def test_the_admin_speaks_french(admin_client):
    with translation.override("en"):  # a request leaves its language active
        page = admin_client.get(f"{TOOLS}add/?kind=function", headers={"Accept-Language": "fr"})

    assert "Ajouter un paramètre" in page.text
