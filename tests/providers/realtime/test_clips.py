import asyncio

import pytest

from tests.fakes.realtime import voice
from voiceapp.providers.base import ProviderError, Setup
from voiceapp.providers.catalogue import provider_named
from voiceapp.providers.realtime.openai import OpenAIProvider

LINE = "One moment, I am checking."


async def test_a_line_is_rendered_away_from_any_call(provider):
    audio = await provider_named(provider.dialect).render(Setup(), LINE)
    assert audio == voice(LINE)
    assert (provider.clips, provider.connections) == ([LINE], [])


@pytest.mark.parametrize(("max_calls", "spare"), [(9, 1), (18, 2)])
async def test_clips_use_only_the_connections_that_calls_leave(
    fake_xai, settings, monkeypatch, max_calls, spare
):
    settings.XAI_MAX_CALLS = max_calls
    xai, open_now, at_once = provider_named("xai"), set(), []
    run = xai.run

    async def counted(client):
        open_now.add(client)
        at_once.append(len(open_now))
        await run(client)
        open_now.remove(client)

    monkeypatch.setattr(xai, "run", counted)
    lines = [f"Line {n}." for n in range(4)]

    clips = await asyncio.gather(*(xai.render(Setup(), line) for line in lines))

    assert clips == [voice(line) for line in lines]
    assert max(at_once) == spare


async def test_a_line_that_the_model_rewords_is_taken_again(fake_openai):
    fake_openai.misreadings.append("Of course, take your time!")
    assert await OpenAIProvider.render(Setup(), LINE) == voice(LINE)


async def test_a_model_that_always_rewords_gives_its_closest_take(fake_openai, caplog):
    fake_openai.misreadings += ["Of course!", "One moment please, checking.", "Take your time."]
    assert await OpenAIProvider.render(Setup(), LINE) == voice("One moment please, checking.")
    assert "word for word" in caplog.text


async def test_a_read_back_that_is_nearly_right_is_no_clip(fake_openai):
    question = "You would like to cancel order 1043. Shall I pass that request on?"
    fake_openai.misreadings += [question.replace("would", "would not")] * 3
    with pytest.raises(ProviderError, match="word for word"):
        await OpenAIProvider.render(Setup(), question, exact=True)

    assert await OpenAIProvider.render(Setup(), question, exact=True) == voice(question)


async def test_a_silent_take_is_no_clip(provider):
    provider.clip_seconds = 0
    with pytest.raises(ProviderError, match="did not finish"):
        await provider_named(provider.dialect).render(Setup(), LINE)


async def test_a_refusal_to_render_gives_its_cause(provider):
    provider.refusal = (402, "")
    with pytest.raises(ProviderError, match="no credit"):
        await provider_named(provider.dialect).render(Setup(), LINE)


def test_each_model_and_voice_has_clips_of_its_own():
    setups = [Setup(), Setup(voice="cedar"), Setup(model="next-model")]
    assert len({OpenAIProvider.voice_id(setup) for setup in setups}) == 3
