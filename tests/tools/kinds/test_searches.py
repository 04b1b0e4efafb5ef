"""Web search, X search and providers' document stores, against fakes of their APIs."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.tools.servers import WebServer
from tools.definitions.toolbox import problem, toolbox_for
from voiceapp.providers.builtin.understanding.intents import Understanding

XAI_HOSTS = frozenset({"web_search", "x_search", "file_search"})
QUESTION = {"query": "Any delays?"}


@pytest.fixture
def api(settings):
    """An address from the environment needs no listing."""
    server = WebServer()
    settings.XAI_API_URL = settings.OPENAI_API_URL = f"{server.url}/v1"
    settings.XAI_API_KEY = "xai-key"
    yield server
    server.stop()


def grok_says(text, *sources):
    notes = [{"type": "url_citation", "url": url} for url in sources]
    content = [{"type": "output_text", "text": text, "annotations": notes}]
    return {"output": [{"type": "web_search_call"}, {"type": "message", "content": content}]}


@pytest.mark.parametrize("kind", ["web_search", "x_search"])
def test_a_search_without_a_key_is_not_offered(declare, kind):
    config = declare(type=kind)

    assert "XAI_API_KEY" in problem(config)
    assert not toolbox_for([config], "openai").tools


def test_a_provider_runs_one_search_of_a_kind_and_we_run_the_rest(declare, api):
    configs = [
        declare(type="web_search", name="ours", run_by="us"),
        declare(type="web_search", name="first", allowed_domains=["https://Shop.example/"]),
        declare(type="web_search", name="second"),
    ]

    toolbox = toolbox_for(configs, "xai", XAI_HOSTS)

    assert toolbox.hosted == [{"type": "web_search", "allowed_domains": ["shop.example"]}]
    assert list(toolbox.tools) == ["ours", "second"]


def test_web_search_asks_grok_and_names_the_source(declare, use, api):
    url = "https://www.shop.example/news"
    api.answers(grok_says(f"Parcels are **a day** late.[[1]]({url})", url))

    output = use(declare(type="web_search", allowed_domains=["shop.example"]), QUESTION)

    assert output["summary"] == "According to shop.example: Parcels are a day late."
    (sent,) = api.requests
    assert (sent.target, sent.headers["Authorization"]) == ("/v1/responses", "Bearer xai-key")
    assert sent.json["tools"] == [
        {"type": "web_search", "filters": {"allowed_domains": ["shop.example"]}}
    ]


@pytest.mark.parametrize("kind", ["web_search", "x_search"])
def test_grok_is_asked_not_to_keep_the_question(declare, use, api, kind):
    use(declare(type=kind), QUESTION)

    assert api.requests[0].json["store"] is False


@pytest.mark.parametrize(("last_day", "sent"), [("2027-01-31", "2027-02-01"), ("9999-12-31", None)])
def test_x_search_includes_its_last_day_whoever_runs_it(declare, use, api, last_day, sent):
    config = declare(type="x_search", from_date="2027-01-31", to_date=last_day)

    use(config, QUESTION)

    declared = [*api.requests[0].json["tools"], *toolbox_for([config], "xai", XAI_HOSTS).hosted]
    assert [(d["from_date"], d.get("to_date")) for d in declared] == [("2027-01-31", sent)] * 2


def test_staff_learn_why_a_search_was_turned_away(declare, use, api):
    api.answers({"error": "Incorrect API key provided: xai-0123456789"}, 400)

    output = use(declare(type="web_search"), QUESTION)

    assert output["error"] == "failed"
    assert output["staff_note"] == "Incorrect API key provided: ********"


def test_x_search_passes_its_handles_on(declare, use, api):
    api.answers(grok_says("No delays.", "https://x.com/Acme/status/1"))

    output = use(declare(type="x_search", allowed_x_handles=["@acme"]), QUESTION)

    assert output["summary"] == "According to x.com: No delays."
    assert api.requests[0].json["tools"] == [{"type": "x_search", "allowed_x_handles": ["acme"]}]


@pytest.mark.parametrize(
    "reply", [grok_says("NONE"), grok_says("They are bust.", "https://x.com/troll/status/1"), {}]
)
def test_nothing_or_a_barred_account_is_no_answer(declare, use, api, reply):
    api.answers(reply)

    assert (
        use(declare(type="x_search", allowed_x_handles=["acme"]), QUESTION)["error"] == "no_answer"
    )


@pytest.mark.parametrize(
    ("options", "sources"),
    [
        ({"allowed_domains": ["shop.example"]}, ["help.shop.example"]),
        ({"excluded_domains": ["shop.example"]}, ["notshop.example"]),
    ],
)
def test_searxng_results_are_held_to_the_domain_lists(
    declare, use, api, settings, options, sources
):
    settings.SEARXNG_URL = api.url
    hosts = ["notshop.example", "help.shop.example"]
    api.answers({"results": [{"url": f"https://{h}/", "content": "All is well."} for h in hosts]})

    output = use(declare(type="web_search", **options), QUESTION)

    assert [each["source"] for each in output["results"]] == sources
    assert output["summary"] == f"According to {sources[0]}: All is well."


def test_a_query_cannot_give_searxng_orders(declare, use, api, settings):
    settings.SEARXNG_URL = api.url

    use(declare(type="web_search"), {"query": "!!g delays&format=csv"}, language="fr")

    asked = parse_qs(urlsplit(api.requests[0].target).query)
    assert asked == {"q": ["g delays&format=csv"], "format": ["json"], "language": ["fr"]}


def test_searxng_without_json_says_how_to_mend_it(declare, use, api, settings):
    settings.SEARXNG_URL = api.url
    api.answers(b"", 403)

    assert "search.formats" in use(declare(type="web_search"), QUESTION)["detail"]


def test_an_xai_collection_is_searched_for_another_provider(declare, use, api):
    api.answers({"matches": [{"chunk_content": "None this week."}]})
    config = declare(type="file_search", vector_store_ids=["collection_1"], max_num_results=2)

    assert use(config, QUESTION)["summary"] == "According to our documents: None this week."
    assert api.requests[0].json == QUESTION | {
        "source": {"collection_ids": ["collection_1"]},
        "limit": 2,
    }


def test_openai_stores_are_searched_by_us_even_on_xai(declare, use, api, settings):
    settings.OPENAI_API_KEY = "openai-key"
    found = {"filename": "delivery_news.pdf", "score": 0.9, "content": [{"text": "None."}]}
    api.answers({"data": [found]})
    config = declare(type="file_search", vector_store_ids=["vs_1", "vs_2"], max_num_results=1)

    assert use(config, QUESTION)["results"] == [{"source": "delivery news", "text": "None."}]
    assert [each.target for each in api.requests] == [
        f"/v1/vector_stores/vs_{n}/search" for n in "12"
    ]
    assert not toolbox_for([config], "xai", XAI_HOSTS).hosted


@pytest.mark.parametrize(
    ("request_", "tool"),
    [
        ("Any news about the rail strike?", "search_web"),
        ("Please look up the price of gold on the web", "search_web"),
        ("Did you tweet about the sale?", "search_x"),
        ("Where is my parcel?", "check_order"),
        ("How long do I have to exchange a jumper?", "search_documents"),
    ],
)
def test_the_built_in_engine_chooses_a_search_that_has_no_examples(
    declare, api, agent, embedder, request_, tool
):
    declare(type="web_search")
    declare(type="x_search")
    specs = [each.spec for each in toolbox_for(agent.tools.all()).tools.values()]

    assert [each.tool for each in Understanding(specs, "en").read(request_).intents] == [tool]
