import io
import json
import socket

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tools.definitions.declarations import DeclarationError, import_declarations
from tools.kinds.mcp import McpServer
from tools.models import ToolConfig
from voiceapp.calls.models import Agent

SCHEMA = {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]}
STOCK = {
    "type": "function",
    "name": "check_stock",
    "description": "Says how many of a product are left",
    "parameters": SCHEMA,
}
URL = "https://shop.example/stock/{sku}"
SERVER = {"type": "mcp", "server_url": "https://tools.example/sse", "server_label": "Our très own"}
FIVE_KINDS = [
    STOCK,
    SERVER,
    {"type": "file_search", "vector_store_ids": ["vs_1"], "max_num_results": 10},
    {"type": "web_search"},
    {"type": "x_search", "allowed_x_handles": ["our_shop"]},
]


@pytest.fixture
def bare_agent(db):
    return Agent.objects.create(name="Bare", slug="bare")


@pytest.fixture
def load(bare_agent, tmp_path):
    def import_tools(declarations, agent="bare", encoding="utf-8"):
        (path := tmp_path / "tools.json").write_text(json.dumps(declarations), encoding)
        call_command("import_tools", path, agent=agent, stdout=(said := io.StringIO()))
        return said.getvalue()

    return import_tools


def export(agent="bare", **options):
    call_command("export_tools", agent=agent, stdout=(said := io.StringIO()), **options)
    return json.loads(said.getvalue())


def test_the_five_kinds_come_back_as_they_went_in_with_no_network(load, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")

    load(FIVE_KINDS)
    load(FIVE_KINDS)

    assert export() == FIVE_KINDS


def test_our_own_keys_come_back_too(load):
    declaration = STOCK | {
        "http": {"method": "POST", "url": URL, "keep": ["left"]},
        "changes_things": False,
        "slow": False,
        "timeout_s": 4,
        "examples": ["Any left?"],
        "reply": {"fr": "Il en reste {left}."},
    }

    load(declaration)

    assert export() == [declaration]


def test_the_ready_made_tools_survive_a_round_trip(load):
    before = list(ToolConfig.objects.values("name", "enabled", "slow", "examples", "reply"))

    load(exported := export(agent=None))

    assert export() == exported
    assert list(ToolConfig.objects.values(*before[0])) == before


def test_what_cannot_work_yet_is_switched_off_with_the_reason(load):
    said = load([STOCK, SERVER])

    assert "check_stock: added, switched off. It is bound to nothing" in said
    assert "our_tres_own: added, switched off. It offers no tool yet" in said


def test_binding_a_function_later_switches_it_on_and_makes_it_slow(load):
    load(STOCK)
    load(STOCK | {"http": {"url": URL}})

    config = ToolConfig.objects.get(name="check_stock")
    assert (config.enabled, config.slow, config.changes_things) == (True, True, False)


def test_a_request_that_is_not_a_get_changes_things(declare):
    declare(**STOCK, http={"url": URL})

    assert declare(**STOCK, http={"method": "DELETE", "url": URL}).changes_things


def test_declaring_again_keeps_what_staff_set(declare):
    declare(**STOCK, http={"url": URL}, start_phrase="Let me count.", secret="s3cret")
    ToolConfig.objects.filter(name="check_stock").update(enabled=False)

    config = declare(**STOCK)

    assert (config.options, config.secret, config.enabled) == ({"url": URL}, "s3cret", False)
    assert config.start_phrase["en"] == "Let me count."


def test_a_python_tool_keeps_its_own_parameters(load, bare_agent):
    bare_agent.tools.add(ToolConfig.objects.get(name="check_order"))
    load(STOCK | {"name": "check_order"})

    (sent,) = export(provider="openai")
    assert sent["description"] == STOCK["description"]
    names = ["words", "order_number", "postcode", "phone_digits", "email", "total", "phone"]
    assert list(sent["parameters"]["properties"]) == names


def test_each_provider_is_sent_what_it_can_use(load, settings):
    load(FIVE_KINDS)
    settings.XAI_API_KEY = "a-key"

    assert export(provider="xai") == FIVE_KINDS[2:]
    assert [each["name"] for each in export(provider="openai")] == ["search_web", "search_x"]


def test_without_an_agent_tools_join_the_default_one(load, agent):
    load({"type": "web_search"}, agent=None)

    assert agent.tools.filter(kind="web_search").exists()


def test_a_nameless_declaration_never_alters_another_agents_tool(load, agent):
    load({"type": "x_search", "allowed_x_handles": ["ours"]}, agent=None)

    load({"type": "x_search", "allowed_x_handles": ["theirs"]})
    load({"type": "x_search", "allowed_x_handles": ["changed"]})

    assert agent.tools.get(kind="x_search").options == {"allowed_x_handles": ["ours"]}
    assert [each["allowed_x_handles"] for each in export()] == [["changed"]]


@pytest.mark.parametrize(
    "wrapped",
    [
        {"type": "function", "function": STOCK | {"strict": True}},
        {"tools": [STOCK]},
        {"type": "session.update", "session": {"voice": "eve", "tools": [STOCK]}},
    ],
)
def test_other_spellings_are_understood(load, wrapped):
    load(wrapped, encoding="utf-16")

    assert export() == [STOCK]


def test_credentials_are_encrypted_and_reach_no_export(load, workshop):
    headers = {"X-Api-Key": "k3y-one", "X-Shop": "north"}
    http = {
        "method": "POST",
        "url": f"{URL}/k3y0123456789abcdef?token=k3y-two",
        "body": {"password": "k3y-three"},
    }
    server = {"server_url": f"{workshop.url}?key=k3y-four", "authorization": "k3y-five"}
    hosted = {"headers": headers, "run_by": "provider", "allowed_tools": ["opening_hours"]}
    load([STOCK | {"http": http | {"headers": headers}}, SERVER | server | hosted])
    McpServer(ToolConfig.objects.get(kind="mcp")).discover()
    ToolConfig.objects.update(enabled=True)

    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM tools_toolconfig")
        views = [cursor.fetchall(), export(), export(provider="xai"), export(provider="openai")]

    assert all("north" in str(view) and "k3y" not in str(view) for view in views)


def test_an_export_keeps_its_credentials_here_and_asks_for_them_elsewhere(load):
    load(STOCK | {"http": {"url": URL, "headers": {"X-Api-Key": "k3y-one"}}})

    assert load(exported := export()) == "check_stock: updated.\n"
    ToolConfig.objects.filter(name="check_stock").delete()
    assert "{hidden.headers-x-api-key} has no value" in load(exported)


def test_credentials_do_not_follow_a_tool_to_another_server(load):
    load(STOCK | {"http": {"url": URL}, "secret": "s3cret"})

    with pytest.raises(CommandError, match="give its secret"):
        load(STOCK | {"http": {"url": "https://elsewhere.example/"}})


def nested(levels):
    return {"type": "object", "properties": {"a": nested(levels - 1)}} if levels else {}


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ({"type": "code_interpreter"}, "type: It must be one of"),
        ({"type": "function"}, "needs a name"),
        (STOCK | {"name": "check stock"}, "name: "),
        (STOCK | {"name": "web_search"}, "xAI keeps the name"),
        (STOCK | {"name": "search_documents"}, "Another tool has this name"),
        (STOCK | {"name": "check_order", "http": {"url": URL}}, "is a Python tool"),
        (STOCK | {"change_things": True}, "change_things: This key is not known"),
        (STOCK | {"changes_things": "no"}, "wrong type"),
        (STOCK | {"timeout_s": 500}, "120"),
        (STOCK | {"description": "a" * 2001}, "2000"),
        (STOCK | {"examples": {"de": ["Hallo"]}}, "de is not a language"),
        (STOCK | {"read_back": "Order {colour}?"}, "{colour} is not one"),
        (STOCK | {"parameters": {"properties": {"a": {"type": "text"}}}}, "$.properties.a.type"),
        (STOCK | {"parameters": {"required": ["a"]}}, "a is not described"),
        (STOCK | {"parameters": nested(11)}, "20 levels"),
        (STOCK | {"parameters": {"title": "a" * 20_000}}, "20000 characters"),
        (STOCK | {"http": {"url": "file:///etc/hosts"}}, "starts with https"),
        (STOCK | {"http": {"url": "https://{sku}.example/"}}, "cannot be filled in"),
        (STOCK | {"http": {"url": f"{URL}/{{colour}}"}}, "{colour} is not one"),
        (STOCK | {"http": {"url": URL, "body": {"a": 1}}}, "GET request has no body"),
        (STOCK | {"http": {"url": URL, "headers": {"Host": "a"}}}, "name of a header"),
        (SERVER | {"command": "npx"}, "command: This key is not known"),
        (
            {"type": "web_search", "allowed_domains": [f"{n}.example" for n in "abcdef"]},
            "at most 5",
        ),
        (
            {"type": "web_search", "allowed_domains": ["a.b"], "excluded_domains": ["c.d"]},
            "not both",
        ),
        ({"type": "x_search", "allowed_x_handles": [f"h{n}" for n in range(21)]}, "at most 20"),
        ({"type": "x_search", "from_date": "2027-02-01", "to_date": "2027-01-01"}, "before"),
        ({"type": "x_search", "from_date": "01/02/2027"}, "valid date"),
        ({"type": "file_search", "max_num_results": 51}, "50"),
    ],
)
def test_a_faulty_declaration_is_named_and_nothing_is_saved(load, declaration, cause):
    with pytest.raises(CommandError, match="Declaration 2") as refusal:
        load([{"type": "web_search"}, declaration])

    assert cause in str(refusal.value)
    assert not ToolConfig.objects.filter(kind="web_search")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"type": "web_search",}', "line 1 column"),
        ("[" * 100_000, "not JSON"),
        ('{"type": "web_search", "timeout_s": NaN}', "not JSON"),
        ('"web_search"', "one declaration"),
        (json.dumps([{"type": "web_search"}] * 201), "up to 200"),
        (" " * 1_000_001, "1 MB"),
    ],
    ids=range(6),
)
def test_a_faulty_file_is_refused(db, text, cause):
    with pytest.raises(DeclarationError, match=cause):
        import_declarations(text)


def test_an_unknown_agent_is_named(load):
    with pytest.raises(CommandError, match="no agent sales"):
        load(STOCK, agent="sales")


@pytest.mark.parametrize(
    ("description", "warning"),
    [("Handles stock", "is vague"), ("Says how many of a product are still left", "almost alike")],
)
def test_a_poor_description_brings_a_warning(load, description, warning):
    load(STOCK | {"http": {"url": URL}})

    assert warning in load(STOCK | {"name": "other", "description": description})


KEYS = """type name description parameters http url method body headers examples reply server_url
    server_label allowed_tools location from_date max_num_results timeout_s function properties"""
keys = st.sampled_from(KEYS.split())
texts = st.sampled_from(["", "a", "mcp", "POST", URL, "http://[", "\0", "\ud800", "{x}"])
junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=4,
)


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=400,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sampled_from(FIVE_KINDS), keys, junk)
def test_any_declaration_is_saved_or_clearly_refused(db, sound, key, value):
    try:
        (imported,) = import_declarations(json.dumps(sound | {key: value}))
    except DeclarationError as refusal:
        assert str(refusal)
    else:
        assert imported.config.pk


@pytest.mark.parametrize("between", ["\n", ",\n"])
def test_declarations_may_simply_follow_one_another(db, between):
    imported = import_declarations(between.join(json.dumps(each, indent=2) for each in FIVE_KINDS))

    assert [each.config.kind for each in imported] == [each["type"] for each in FIVE_KINDS]
