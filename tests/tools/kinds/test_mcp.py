import pytest
from mcp.server.mcpserver.exceptions import ToolError

from tests.support.programs import Installation
from tests.tools.servers import Workshop
from tools.definitions.toolbox import toolbox_for
from tools.kinds.mcp import McpServer
from tools.kinds.mcp_client import MAX_TOOLS
from tools.outbound import OutboundError

ALL = ["book_repair", "opening_hours", "spare_parts"]
HOSTS_MCP = frozenset({"mcp"})


@pytest.fixture
def connect(declare):
    def discover(server, **more):
        given = {"server_label": "Bike shop", "allowed_tools": ALL, **more}
        config = declare(type="mcp", server_url=server.url, **given)
        McpServer(config).discover()
        config.enabled = True
        config.save()
        return config

    return discover


@pytest.mark.parametrize(
    ("transport", "path"), [("http", "/mcp"), ("sse", "/sse"), ("sse", "/x"), ("http", "/sse")]
)
def test_a_tool_runs_over_whichever_transport_the_server_has(connect, start, use, transport, path):
    config = connect(start(Workshop(transport, path)))

    output = use(config, tool="bike_shop_opening_hours")

    assert output == {"summary": "The workshop is open from nine to six."}


def test_only_ticked_tools_are_offered(connect, workshop):
    config = connect(workshop, allowed_tools=["opening_hours"])

    assert [each.name for each in config.server_tools.all()] == ALL
    assert list(toolbox_for([config]).tools) == ["bike_shop_opening_hours"]


def test_a_tool_not_marked_read_only_needs_a_yes(connect, workshop):
    tools = toolbox_for([connect(workshop)]).tools

    assert [name for name in tools if tools[name].spec.changes_things] == ["bike_shop_book_repair"]


def test_discovering_again_keeps_choices_and_follows_the_server(connect, workshop):
    config = connect(workshop)
    config.server_tools.filter(name="book_repair").update(enabled=False, description="Ours")
    workshop.mcp.remove_tool("spare_parts")
    workshop.mcp.remove_tool("opening_hours")
    workshop.mcp.add_tool(lambda: "Changed", name="opening_hours")  # no longer read-only

    McpServer(config).discover()

    rows = config.server_tools.values_list("name", "enabled", "changes_things")
    assert list(rows) == [("book_repair", False, True), ("opening_hours", True, True)]
    assert config.server_tools.first().description == "Ours"


def test_declaring_a_server_again_keeps_what_was_discovered(connect, declare, start, use):
    connect(server := start(Workshop("sse", "/x")))

    config = declare(type="mcp", name="bike_shop", server_url=server.url, allowed_tools=ALL[1:2])

    assert list(toolbox_for([config]).tools) == ["bike_shop_opening_hours"]
    assert "summary" in use(config, tool="bike_shop_opening_hours")


def test_another_servers_tools_must_be_discovered_afresh(connect, declare, workshop):
    connect(workshop)

    config = declare(type="mcp", name="bike_shop", server_url="https://other.example/mcp")

    assert not config.enabled
    assert not config.server_tools.exists()


def test_a_name_that_providers_would_refuse_is_mended(connect, workshop, use):
    workshop.mcp.add_tool(lambda: "Pong", name=(name := "status.ping." + "x" * 70))
    config = connect(workshop, allowed_tools=[name])

    (offered,) = toolbox_for([config]).tools

    assert offered.startswith("bike_shop_status_ping_")
    assert len(offered) == 64
    assert use(config, tool=offered) == {"summary": "Pong"}


def test_a_server_with_too_many_tools_is_refused(connect, workshop):
    for number in range(MAX_TOOLS + 1 - len(ALL)):
        workshop.mcp.add_tool(lambda: "Pong", name=f"ping_{number}")

    with pytest.raises(OutboundError, match="more than 200 tools"):
        connect(workshop)


def test_a_name_too_long_to_store_is_left_out_with_the_reason(connect, workshop):
    config = connect(workshop)
    workshop.mcp.add_tool(lambda: "Pong", name="x" * 129)

    (reason,) = McpServer(config).discover()

    assert "128 characters" in reason
    assert [each.name for each in config.server_tools.all()] == ALL


def test_the_sdk_is_loaded_ahead_only_for_a_shop_that_needs_it(tmp_path):
    script = """
import sys
from tools.models import ToolConfig
from tools.signals import sweeping
server = ToolConfig.objects.create(name="shop", kind="mcp")
for ticked in (False, True):
    server.server_tools.create(name=ticked, enabled=ticked)
    sweeping.send(None)
    print("mcp" in sys.modules)
"""
    (installation := Installation(tmp_path)).run("migrate")

    assert installation.run("shell", "-v0", "-c", script).stdout.split() == ["False", "True"]


def test_a_key_in_the_address_stays_out_of_the_log(declare, web, caplog):
    caplog.set_level("DEBUG")
    web.answers(b"", 302, Location="/moved/s3cret-key")
    config = declare(type="mcp", server_url=f"{web.url}/mcp?key=s3cret-key")

    with pytest.raises(OutboundError) as refusal:
        McpServer(config).discover()

    assert "s3cret-key" not in f"{caplog.text} {refusal.value}"


def test_credentials_and_the_verified_caller_reach_the_server(connect, workshop, use):
    config = connect(workshop, authorization="Bearer t0ken", headers={"X-For": "{caller.email}"})

    use(config, tool="bike_shop_opening_hours", email="ada@example.com")

    assert workshop.headers[-1]["authorization"] == "Bearer t0ken"
    assert workshop.headers[-1]["x-for"] == "ada@example.com"


def test_forty_results_become_a_few_and_a_count(connect, workshop, use):
    output = use(connect(workshop), {"count": 40}, "bike_shop_spare_parts")

    assert (len(output["results"]), output["results_total"]) == (5, 40)


@pytest.mark.parametrize(("count", "code"), [(0, "no_answer"), (-1, "failed"), (60_000, "failed")])
def test_an_empty_failed_or_huge_result_is_admitted(connect, workshop, use, count, code):
    output = use(connect(workshop, timeout_s=60), {"count": count}, "bike_shop_spare_parts")

    assert output["error"] == code
    assert "svc_parts" not in str(output)


@pytest.mark.parametrize(
    ("answer", "said", "noted"),
    [
        (ToolError("That day is full"), " That day is full.", "That day is full"),
        (ToolError("KeyError('day') t0ken-1"), "", "KeyError('day') ********"),
        ('{"success": false, "reason": "We are shut"}', " We are shut.", "We are shut"),
        ({"ok": False, "reason": "We are shut"}, " We are shut.", "We are shut"),
        ("Error: we are shut", " We are shut.", "Error: we are shut"),
        (False, "", None),
    ],
)
def test_a_refusal_keeps_its_reason_in_any_form(connect, workshop, use, answer, said, noted):
    def reserve():
        if isinstance(answer, Exception):
            raise answer
        return answer

    reserve.__annotations__["return"] = dict[str, object] if type(answer) is dict else type(answer)
    workshop.mcp.add_tool(reserve, structured_output=isinstance(answer, dict | bool))
    config = connect(workshop, allowed_tools=["reserve"], authorization="t0ken-1")

    output = use(config, tool="bike_shop_reserve")

    assert output["error"] == "refused"
    assert output["message"] == f"I'm afraid that could not be done.{said}"
    assert output.get("staff_note") == noted


@pytest.mark.parametrize(("tested", "code"), [("book_repair", "outcome_unknown"), ("other", None)])
def test_a_success_test_can_be_for_one_tool(connect, workshop, use, tested, code):
    config = connect(workshop, success=f"{tested}: booking.id")

    assert use(config, {"day": "Monday"}, "bike_shop_book_repair").get("error") == code


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_change_on_a_dead_server_has_plainly_failed(connect, start, use, transport):
    config = connect(server := start(Workshop(transport)))
    server.stop()

    assert use(config, {"day": "Monday"}, "bike_shop_book_repair")["error"] == "failed"


def test_a_change_that_hangs_has_an_unknown_outcome(connect, workshop, use):
    config = connect(workshop)
    config.timeout_s = 3
    config.save()

    assert use(config, {"day": "never"}, "bike_shop_book_repair")["error"] == "outcome_unknown"
    assert workshop.booked == ["never"]


def test_a_change_that_crashes_on_the_server_has_an_unknown_outcome(connect, workshop, use):
    def reserve() -> str:
        raise KeyError("confirmation")

    workshop.mcp.add_tool(reserve)
    config = connect(workshop, allowed_tools=["reserve"])

    assert use(config, tool="bike_shop_reserve")["error"] == "outcome_unknown"


def test_a_private_server_must_be_listed(connect, workshop, settings):
    settings.ALLOWED_PRIVATE_HOSTS = []

    with pytest.raises(OutboundError, match="private"):
        connect(workshop)


def test_a_server_that_refuses_the_key_says_so(connect, web):
    web.answers({}, 401)

    with pytest.raises(OutboundError, match="401"):
        connect(web)


def test_we_run_the_tools_unless_told_otherwise(connect, workshop):
    assert not toolbox_for([connect(workshop)], "xai", HOSTS_MCP).hosted


@pytest.mark.parametrize(
    ("name", "particular"),
    [
        ("xai", {"authorization": "Bearer t0ken"}),
        ("openai", {"authorization": "t0ken", "require_approval": "never"}),
    ],
)
def test_a_provider_is_handed_only_what_changes_nothing(connect, workshop, name, particular):
    config = connect(workshop, run_by="provider", authorization="t0ken")

    toolbox = toolbox_for([config], name, HOSTS_MCP)

    common = {"type": "mcp", "server_url": workshop.url, "server_label": "bike-shop"}
    assert toolbox.hosted == [common | {"allowed_tools": ALL[1:]} | particular]
    assert list(toolbox.tools) == ["bike_shop_book_repair"]


def test_a_provider_is_handed_nothing_that_needs_a_verified_caller(connect, workshop):
    config = connect(workshop, run_by="provider", needs_verified_caller=True)

    toolbox = toolbox_for([config], "xai", HOSTS_MCP)

    assert (toolbox.hosted, len(toolbox.tools)) == ([], 3)
