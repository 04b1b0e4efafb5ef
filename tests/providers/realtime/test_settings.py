import pytest

from tools.definitions.spec import ToolSpec
from voiceapp.providers.base import Setup
from voiceapp.providers.realtime.openai import OpenAIProvider
from voiceapp.providers.realtime.xai import XaiProvider

AGENT = {
    "language": "fr",
    "languages": ("fr", "en"),
    "instructions": "Be brief.",
    "model": "next-model",
    "voice": "sage",
    "silence_ms": 700,
    "key_terms": ["CMD", "Colissimo"],
    "tools": [ToolSpec("check_order", "Look an order up.", {"properties": {}})],
}


def test_xai_is_sent_the_agents_settings(fake_xai, connect):
    _, model = connect(fake_xai, **AGENT)
    assert model.websocket.request.path == "/v1/realtime?model=next-model"
    assert model.session == XaiProvider.preview(Setup(**AGENT))
    assert model.session["voice"] == "sage"
    assert model.session["turn_detection"] == {"type": "server_vad", "silence_duration_ms": 700}
    assert model.session["audio"]["input"]["transcription"] == {
        "model": "grok-transcribe",
        "language_hint": "fr",
        "keyterms": ["CMD", "Colissimo"],
    }
    assert [tool["name"] for tool in model.session["tools"]] == ["check_order"]


def test_xai_is_spared_what_it_would_reject(fake_xai, connect):
    terms = ["x" * 51, *map(str, range(150))]
    _, model = connect(fake_xai, turn_detection="semantic_vad", key_terms=terms)
    assert model.session["turn_detection"] == {"type": "server_vad"}
    assert model.session["audio"]["input"]["transcription"]["keyterms"] == terms[1:101]


@pytest.mark.parametrize(
    ("transcriber", "hints"),
    [
        ("gpt-transcribe", {"languages": ["fr", "en"], "keywords": ["CMD", "Colissimo"]}),
        ("whisper-1", {"language": "fr", "prompt": "CMD, Colissimo"}),
    ],
)
def test_openai_is_sent_the_agents_settings(fake_openai, connect, settings, transcriber, hints):
    settings.OPENAI_TRANSCRIPTION_MODEL = transcriber
    _, model = connect(fake_openai, **AGENT, turn_detection="semantic_vad")
    audio = model.session["audio"]
    assert audio["output"]["voice"] == "sage"
    assert audio["input"]["turn_detection"] == {"type": "semantic_vad"}
    assert audio["input"]["transcription"] == {"model": transcriber, **hints}


def test_openai_is_spared_the_characters_that_it_refuses_in_a_key_term(fake_openai, connect):
    _, model = connect(fake_openai, key_terms=["<Vélo>", "A\r\nB", "<>", "R&D"])
    assert model.session["audio"]["input"]["transcription"]["keywords"] == ["Vélo", "A B", "R&D"]


def test_a_proof_that_may_be_left_out_has_no_format_to_meet(provider, connect):
    proof = {"type": "string", "format": "email", "writeOnly": True}
    day = {"type": "string", "format": "date"}
    parameters = {"properties": {"spare": proof, "email": proof, "day": day}, "required": ["email"]}
    _, model = connect(provider, tools=[ToolSpec("book", "Books.", parameters)])
    assert model.session["tools"][0]["parameters"]["properties"] == {
        "spare": {"type": "string"},
        "email": {"type": "string", "format": "email"},
        "day": day,
    }


def test_an_address_keeps_its_own_query(fake_openai, connect, settings):
    settings.OPENAI_REALTIME_URL += "?version=2&model=local"
    _, model = connect(fake_openai)
    assert model.websocket.request.path == "/v1/realtime?version=2&model=local"


@pytest.mark.parametrize(
    ("url", "key", "words"),
    [
        ("wss://api.openai.com/v1/realtime", "", "Set OPENAI_API_KEY"),
        ("wss://api.openai.com/v1/realtime", "“key”", "Copy it again"),
        ("ws://api.openai.com/v1/realtime", "key", "in clear"),
        ("https://api.openai.com/v1/realtime", "key", "OPENAI_REALTIME_URL must be"),
        ("wss://[", "key", "OPENAI_REALTIME_URL must be"),
    ],
)
def test_a_problem_says_what_to_mend(settings, url, key, words):
    settings.OPENAI_REALTIME_URL, settings.OPENAI_API_KEY = url, key
    assert words in OpenAIProvider.problem(Setup())


def test_a_server_of_ones_own_needs_no_key(settings):
    settings.OPENAI_REALTIME_URL = "ws://127.0.0.1:8765/v1/realtime"
    assert OpenAIProvider.problem(Setup()) == ""


def test_a_function_may_not_take_the_name_of_a_search_that_is_on(fake_xai):
    tools = [ToolSpec("browse_page", "", {})]
    assert XaiProvider.problem(Setup(tools=tools)) == ""
    assert "browse_page" in XaiProvider.problem(
        Setup(tools=tools, hosted_tools=[{"type": "web_search"}])
    )
