"""Saving a form or pasting a declaration loses nothing that staff did not ask to change."""

import json

import pytest
from bs4 import BeautifulSoup

from tests.support.admin import errors_in, submit
from tools.definitions.declarations import DeclarationError
from tools.models import ToolConfig
from voiceapp.calls.agents.tool_import import import_for
from voiceapp.calls.models import Agent
from voiceapp.ready_made.models import ShippedTool

TOOLS = "/admin/tools/toolconfig/"
URL = "https://shop.example/book"
BOOK = {"type": "function", "name": "book", "http": {"url": URL}}
SERVER = {"type": "mcp", "server_url": "https://tools.example/mcp", "server_label": "shop"}


@pytest.fixture
def other(agent):
    return Agent.objects.create(name="Other", slug="other")


def paste(agent, declaration):
    return import_for(agent, json.dumps(declaration))[0].config


def values(response, selector):
    return [box["value"] for box in BeautifulSoup(response.text, "lxml").select(selector)]


def test_a_typed_secret_outlasts_an_error_elsewhere_in_the_form(admin_client):
    add = f"{TOOLS}add/?kind=function"
    refused = submit(admin_client, add, name="book", url="nowhere", new_secret="s3cret-one")
    kept = values(refused, "[name=new_secret_kept]")

    submit(admin_client, add, name="book", url=URL, new_secret_kept=kept)

    assert "s3cret-one" not in refused.text
    assert ToolConfig.objects.get(name="book").secret == "s3cret-one"


def test_a_tracking_key_outlasts_an_error_in_the_address(admin_client):
    add = "/admin/orders/trackingservice/add/"
    refused = submit(admin_client, add, new_key="s3cret-one", url="not an address")
    kept = values(refused, "[name=new_key_kept]")

    again = submit(admin_client, add, new_key_kept=kept, url="still not one")

    assert "s3cret-one" not in refused.text
    assert again.context["adminform"].form.cleaned_data["new_key"] == "s3cret-one"


@pytest.mark.parametrize(
    ("name", "value", "is_hidden"),
    [
        ("session", "morning", False),
        ("session_type", "Après-midi", False),
        ("session", "2027-01-05", False),
        ("signature", "not required", False),
        ("sort_key", "price", False),
        ("session", "x7Kp2mQ9", True),
        ("session", "xKpQmZrT", True),
        ("session_id", "morning", True),
        ("api_key", "morning", True),
        ("password", "morning", True),
    ],
)
def test_an_ordinary_value_is_not_taken_for_a_credential(agent, name, value, is_hidden):
    config = paste(agent, BOOK | {"http": {"url": URL, "method": "POST", "body": {name: value}}})

    assert (config.options["body"][name] != value) == is_hidden


def test_a_session_header_is_a_credential_whatever_it_holds(agent):
    config = paste(agent, BOOK | {"http": {"url": URL, "headers": {"X-Session": "morning"}}})

    assert "morning" not in str(config.options)


@pytest.mark.parametrize(
    ("bare", "options"),
    [
        ({"type": "x_search"}, {"allowed_x_handles": ["ours"], "from_date": "2027-01-01"}),
        ({"type": "web_search"}, {"allowed_domains": ["a.example"], "location": {"city": "Lyon"}}),
        ({"type": "file_search"}, {"collections": ["trade"], "max_num_results": 2}),
        (SERVER, {"headers": {"X-Api-Key": "k3y-one"}, "run_by": "provider"}),
    ],
)
def test_pasting_again_keeps_the_options_that_are_left_out(agent, bare, options):
    first = paste(agent, bare | options)

    again = paste(agent, bare)

    assert (again.pk, again.options, again.hidden) == (first.pk, first.options, first.hidden)


def test_a_list_is_cleared_or_replaced_by_its_opposite_when_asked(agent):
    search = {"type": "web_search"}
    paste(agent, search | {"allowed_domains": ["a.example"]})

    barred = {"excluded_domains": ["b.example"]}
    assert paste(agent, search | barred).options == barred
    assert paste(agent, search | {"excluded_domains": []}).options == {}


def test_pasting_a_shared_search_again_adds_no_unrestricted_one(agent, other):
    first = paste(agent, {"type": "x_search", "allowed_x_handles": ["ours"]})
    other.tools.add(first)

    assert paste(other, {"type": "x_search"}) == first


@pytest.mark.parametrize(
    "change", [{"http": {"url": f"{URL}/2"}}, {"description": "Another"}, {"secret": "s3cret"}]
)
def test_a_function_for_one_agent_never_rewrites_another_agents(agent, other, change):
    paste(agent, BOOK)
    before = list(ToolConfig.objects.values())

    with pytest.raises(DeclarationError, match="Another agent has a different tool"):
        paste(other, BOOK | change)

    assert list(ToolConfig.objects.values()) == before


def test_the_same_function_is_shared_and_a_reworded_search_is_not(agent, other):
    search = {"type": "web_search"}

    assert paste(agent, BOOK) == paste(other, BOOK)
    assert paste(agent, search) != paste(other, search | {"description": "Finds news"})


def asking(question):
    return BOOK | {"parameters": {"properties": {"day": {"type": "string", "x-ask": question}}}}


def test_one_question_serves_every_language(admin_client, agent):
    url = f"{TOOLS}{paste(agent, asking('Which?')).pk}/change/"

    assert "Which?" in values(admin_client.get(url), "[name=parameters-ask_fr][value]")
    assert not errors_in(submit(admin_client, url))


@pytest.mark.parametrize("question", [["Which?"], 3, {"en": ["Which?"]}])
def test_a_question_that_is_no_text_is_refused(agent, question):
    with pytest.raises(DeclarationError, match=r"day\.x-ask"):
        paste(agent, asking(question))


@pytest.mark.parametrize(
    ("kind", "name"), [("function", "check_order"), ("file_search", "search_documents")]
)
def test_a_ready_made_tool_that_is_added_back_has_its_wording(admin_client, agent, kind, name):
    shipped = ToolConfig.objects.get(name=name)
    shipped.delete()

    submit(admin_client, f"{TOOLS}add/?kind={kind}&name={name}", examples_fr="Où ça ?")

    config = ShippedTool.objects.get(name=name).config
    assert config.examples == shipped.examples | {"fr": ["Où ça ?"]}
    assert (config.reply, config.follow_ups) == (shipped.reply, shipped.follow_ups)
