import pytest

from tests.fakes.chat import end, words
from voiceapp.calls.agents import warmup
from voiceapp.calls.agents.profile import profile_for
from voiceapp.conversation.events import TroubleNoted
from voiceapp.doctor.agents import models_and_services
from voiceapp.providers.builtin.llm.chat_policy import chat_problem

DROPS = "does not pass it the tools"


@pytest.mark.parametrize("counts_tokens", [True, False])
async def test_a_server_that_drops_the_tools_is_not_used(model, start, counts_tokens):
    model.drops_tools, model.counts_tokens = True, counts_tokens
    talk = start(check_order=[{"summary": "Being packed."}])

    assert await talk.say("Where is order 1042?") == "Being packed."
    [trouble] = [each.text for each in talk.events if isinstance(each, TroubleNoted)]
    assert DROPS in trouble
    assert DROPS in await chat_problem(talk.setup)
    assert (len(model.checks), model.requests) == (2, [])


@pytest.mark.parametrize("lacking", ["calls_tools", "counts_tokens"])
async def test_a_call_or_a_longer_prompt_shows_that_tools_are_passed(model, start, lacking):
    setattr(model, lacking, False)

    assert await chat_problem(start().setup) == ""


async def test_the_prompt_is_warmed_once_before_the_first_reply(model, start):
    talk = start()
    await chat_problem(talk.setup)
    _, warming = model.checks
    model.will_send(*words("Hello there."), *end())

    await talk.say("Hi")

    [request] = model.requests
    assert (request["messages"][0], request["tools"]) == (warming["messages"][0], warming["tools"])
    assert len(model.checks) == 2


@pytest.mark.parametrize(
    ("unknown", "sent"),
    [
        (set(), {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}),
        ({"chat_template_kwargs"}, {"reasoning_effort": "none"}),
        ({"reasoning_effort"}, {"chat_template_kwargs": {"enable_thinking": False}}),
        ({"reasoning_effort", "chat_template_kwargs", "stream_options"}, {}),
    ],
)
async def test_reasoning_is_turned_off_in_each_way_that_the_server_takes(
    model, start, unknown, sent
):
    model.unknown_fields = unknown
    model.will_send(*words("Hello there."), *end())

    assert await start().say("Hi") == "Hello there."
    assert sent.items() <= model.requests[0].items()


async def test_a_mistyped_address_leaves_the_call_to_the_rules(start, settings):
    settings.LLM_URL = "http://127.0.0.1:port/v1"
    talk = start(check_order=[{"summary": "Being packed."}])

    assert await talk.say("Where is order 1042?") == "Being packed."
    assert "VOICEAPP_LLM_URL" in await chat_problem(talk.setup)


def test_staff_are_told_before_anyone_calls(model, agent, english, caplog):
    model.drops_tools = True

    warmup.check_services(profile_for(agent, "builtin", "en"))

    assert DROPS in caplog.text
    findings = models_and_services(live=False)
    assert [each.level for each in findings if DROPS in each.text] == ["fault"]
