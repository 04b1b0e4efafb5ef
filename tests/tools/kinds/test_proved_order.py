"""A shop's own tool that needs a proved order."""

import pytest

from orders.models import Shop
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tests.support.admin import errors_in, submit
from tools import running
from tools.definitions.declarations import DeclarationError, export_declaration
from tools.definitions.toolbox import problem, toolbox_for
from tools.kinds.mcp import McpServer
from tools.registry import ToolContext

TEXT = {"type": "string"}
PROVED = {"order_number": "1042", "postcode": "75011"}


@pytest.fixture(autouse=True)
def orders(transactional_db):
    ada = OrderRecord("CMD-1042", email="ada@example.com", postcode="75011", external_id="88")
    save_orders(Shop.default(), [ada, OrderRecord("CMD-1043", postcode="69002")])


@pytest.fixture
def warranty(declare, web):
    def build(path="/{order.external_id}?n={order.number}", method="GET", own=None, **more):
        more |= {"parameters": {"properties": own}} if own else {}
        http = {"url": web.url + path, "method": method}
        return declare(type="function", name="warranty", http=http, **more)

    web.answers({"years": 2})
    return build


def test_the_server_gets_the_order_and_no_proof(warranty, web, use):
    assert use(warranty(), PROVED, call_id="c") == {"years": 2}
    assert web.requests[0].target == "/88?n=CMD-1042"


def test_its_owner_needs_no_proof(warranty, use):
    assert use(warranty(), {"order_number": "1042"}, email="ada@example.com") == {"years": 2}


@pytest.mark.parametrize(
    ("arguments", "asked"),
    [
        ({}, "order_number"),
        ({"order_number": "1042"}, "postcode"),
        (PROVED | {"postcode": "69002"}, "postcode"),
        ({"order": {"number": "CMD-1042", "external_id": "88"}}, "order_number"),
    ],
)
def test_nothing_is_sent_without_a_proof(warranty, web, use, arguments, asked):
    assert asked in use(warranty(), arguments, call_id="c")["ask"]
    assert web.requests == []


def test_guesses_are_limited(warranty, web, use):
    config = warranty()
    for wrong in range(10_000, 10_006):
        use(config, PROVED | {"postcode": str(wrong)}, call_id="c")

    assert "error" in use(config, PROVED, call_id="c")
    assert web.requests == []


def test_an_order_without_an_id_is_not_asked_about(warranty, web, use):
    output = use(
        warranty("/?id={order.external_id}"), {"order_number": "1043", "postcode": "69002"}
    )

    assert (output["error"], web.requests) == ("failed", [])


def test_the_callers_words_go_without_the_proof(warranty, web, use):
    own = {"words": TEXT | {"format": "utterance"}}
    config = warranty("/", "POST", own, needs_proved_order=True)

    use(config, PROVED | {"words": "It rattles. My postcode is 75011"}, call_id="c")

    sent = web.requests[0].json
    assert (sent.keys(), sent["order_number"]) == ({"words", "order_number"}, "CMD-1042")
    assert "It rattles" in sent["words"]
    assert "75011" not in sent["words"]


@pytest.mark.parametrize(
    ("template", "question"),
    [
        ("Extend {order.number} from {day}?", "Extend CMD-1042 from Tuesday 4 March 2031?"),
        (
            "",
            "Here is your request: warranty, order CMD-1042, day Tuesday 4 March 2031. "
            "Shall I go ahead?",
        ),
    ],
)
def test_the_read_back_comes_after_the_proof(warranty, template, question):
    config = warranty(method="POST", own={"day": TEXT}, read_back=template)
    tool, context = toolbox_for([config]).tools["warranty"], ToolContext("c")

    assert "postcode" in running.read_back(tool, context, {"order_number": "1042"}).ask
    assert running.read_back(tool, context, PROVED | {"day": "2031-03-04"}).read_back == question


def test_the_reply_to_a_change_may_name_the_order(warranty, use):
    config = warranty(method="POST", reply="{order.number} has {years} years.")

    assert use(config, PROVED)["order"]["number"] == "CMD-1042"


def test_a_parameter_may_not_have_a_proofs_name(warranty):
    with pytest.raises(DeclarationError, match="postcode has the name of a proof"):
        warranty(own={"postcode": TEXT})


def test_a_parameter_named_order_is_the_tools_own(warranty, web, use):
    use(warranty("/{order.number}", own={"order": {"type": "object"}}), {"order": {"number": 7}})

    assert web.requests[0].target == "/7"


def test_it_survives_an_export_and_the_form(warranty, declare, admin_client):
    exported = export_declaration(config := warranty())
    page = submit(admin_client, f"/admin/tools/toolconfig/{config.pk}/change/")

    assert (errors_in(page), exported["needs_proved_order"]) == ("", True)
    assert export_declaration(declare(**exported)) == exported


@pytest.fixture
def server(declare, workshop):
    @workshop.mcp.tool()
    def guarantee(order_id: int, order_no: str) -> dict:
        return {"got": [order_id, order_no]}

    @workshop.mcp.tool()
    def redirect(postcode: str) -> str:
        return postcode

    def connect(*names):
        given = {"allowed_tools": list(names), "run_by": "provider", "needs_proved_order": True}
        headers = {"X-Order": "{order.number}"}
        config = declare(type="mcp", name="w", server_url=workshop.url, headers=headers, **given)
        McpServer(config).discover()
        config.enabled = True
        config.save()
        return config

    return connect


def test_a_servers_tool_gets_the_proved_order_only(server, workshop, use):
    output = use(server("guarantee"), PROVED | {"order_no": "CMD-1043"}, "w_guarantee")

    assert output == {"got": [88, "CMD-1042"]}
    assert workshop.headers[-1]["x-order"] == "CMD-1042"


def test_it_is_never_handed_to_a_provider(server):
    toolbox = toolbox_for([server("opening_hours")], "openai", frozenset({"mcp"}))

    assert (list(toolbox.tools), toolbox.hosted) == (["w_opening_hours"], [])


def test_a_servers_tool_with_a_proofs_name_is_explained(server):
    assert "redirect cannot need a proved order" in problem(server("redirect"))
