"""A shop's own follow-ups: declared, edited in the admin, and answered from the result."""

import pytest

from tests.support.admin import errors_in, submit
from tools.definitions.declarations import DeclarationError, export_declaration
from tools.kinds.mcp import McpServer
from tools.models import ToolConfig
from tools.results import from_json

PRICE = {
    "examples": {"en": ["How much is it?"], "fr": ["Combien ça coûte ?"]},
    "reply": {"en": "{item} costs {price}.", "fr": "{item} coûte {price}."},
}
BACK = {"examples": ["When is it back?"], "reply": "On {due}."}
NOT_KNOWN = "I'm afraid I don't have that information."
SIZE = {"type": "string", "enum": ["small", "large"]}


@pytest.fixture
def stock(declare, web):
    def build(**more):
        given = {
            "parameters": {"properties": {"item": {"type": "string"}, "size": SIZE}},
            "http": {"url": web.url},
            "follow_ups": {"price": PRICE, "back": BACK},
        }
        return declare(type="function", name="stock", **given | more)

    return build


def edit(config):
    return f"/admin/tools/toolconfig/{config.pk}/change/"


@pytest.mark.parametrize(
    ("language", "facts"),
    [
        ("en", {"price": "Bell costs 9.5.", "back": "On Tuesday 4 March 2031."}),
        ("fr", {"price": "Bell coûte 9,5.", "back": "On mardi 4 mars 2031."}),
    ],
)
def test_facts_are_filled_from_the_result(stock, web, use, language, facts):
    web.answers({"price": 9.5, "due": "2031-03-04"})

    assert use(stock(), {"item": "Bell"}, language=language)["facts"] == facts


@pytest.mark.parametrize("reply", [{}, {"due": None}, {"due": ""}, {"due": []}])
def test_a_missing_field_is_not_known(stock, web, use, reply):
    web.answers({"price": 0} | reply)

    assert use(stock(), {"item": "Bell"})["facts"] == {"price": "Bell costs 0.", "back": NOT_KNOWN}


def test_a_servers_data_is_no_fact_or_offer(stock, web, use):
    web.answers({"facts": {"price": "Free."}, "offer": "end_call", "offer_question": "Shall I?"})

    result = from_json(use(stock(follow_ups={})))

    assert (result.facts, result.offer, result.offer_question) == ({}, "", "")
    assert result.json["reported_facts"] == {"price": "Free."}


def test_they_export_as_they_were_declared(stock):
    exported = export_declaration(stock(choice_examples={"small": ["A tiny one"]}))

    assert exported["follow_ups"] == {"price": PRICE, "back": BACK}
    assert exported["choice_examples"] == {"small": ["A tiny one"]}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"follow_ups": {"price": ["How much?"]}}, "“price” must be an object"),
        ({"follow_ups": {"price": {"examples": ["How much?"]}}}, "has questions but no answer"),
        ({"follow_ups": {"a?b": BACK}}, "cannot name a follow-up"),
        ({"choice_examples": {"huge": ["A big one"]}}, "“huge” is not a choice"),
    ],
)
def test_a_bad_declaration_is_explained(stock, given, reason):
    with pytest.raises(DeclarationError, match=reason):
        stock(**given)


def row(prefix, name="price", question="How much?\r\nIs it dear?", answer="{price} euros."):
    cells = {"name": name, "follow_ups_en": question, "fact_replies_en": answer}
    cells |= {"follow_ups_fr": "", "fact_replies_fr": ""}
    return {f"{prefix}follow_ups-{column}": text for column, text in cells.items()}


def test_the_form_replaces_the_rows(stock, admin_client):
    submit(admin_client, edit(config := stock()), **row(""))

    config.refresh_from_db()
    assert config.follow_ups == {"en": {"price": ["How much?", "Is it dear?"]}}
    assert config.fact_replies == {"en": {"price": "{price} euros."}}


@pytest.mark.parametrize(
    ("cells", "reason"), [({"name": ""}, "a name of its own"), ({"answer": ""}, "no answer (en)")]
)
def test_the_form_explains_a_bad_row_and_keeps_it(stock, admin_client, cells, reason):
    page = submit(admin_client, edit(stock()), **row("", **cells))

    assert reason in errors_in(page)
    assert "Is it dear?" in page.text


def test_a_servers_tool_has_its_own(declare, workshop, admin_client, use):
    config = declare(type="mcp", name="w", server_url=workshop.url, allowed_tools=["spare_parts"])
    McpServer(config).discover()

    typed = row("server_tools-2-", "first", answer="It is {results.0.part}.")
    submit(admin_client, edit(config), enabled="on", **typed)

    assert use(config, {"count": 2}, "w_spare_parts")["facts"] == {"first": "It is spoke 0."}


def test_a_ready_made_tools_rows_show_and_survive_a_save(agent, admin_client, stock):
    stock(choice_examples={"small": ["A tiny one"]})
    tools = ToolConfig.objects.exclude(follow_ups={}, choice_examples={})
    before = list(tools.values("name", "follow_ups", "fact_replies", "choice_examples"))

    for config in tools:
        assert errors_in(submit(admin_client, edit(config))) == ""

    assert list(tools.values(*before[0])) == before
    assert 'value="carrier"' in admin_client.get(edit(tools.get(name="check_order"))).text
