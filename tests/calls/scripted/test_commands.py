"""`call` and `rehearse`."""

import json
import wave

import numpy as np
import pytest
import soundfile
from django.core.management import CommandError, call_command

from tests.fakes.realtime import voice
from tools.registry import ToolContext
from voiceapp.calls.models import Call

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def run(fake_xai, add_tool, capsys):
    def who_am_i(context: ToolContext) -> dict:
        return {"summary": f"You are {context.email}."}

    add_tool(who_am_i, slow=True)

    def command(*arguments):
        call_command(*map(str, arguments))
        return capsys.readouterr().out

    return command


def test_a_call_is_printed_as_one_line_and_saved_as_audio(run, fake_xai, tmp_path):
    fake_xai.will_call("who_am_i")
    out = tmp_path / "heard.wav"

    printed = json.loads(
        run("call", "--json", "--as", "Ada@example.com", "--out", out, "Who?", "Oh")
    )

    first, second = printed["turns"]
    assert (first["heard"], first["chosen_tool"]) == ("Who?", "who_am_i")
    assert first["tools"][0]["output"] == {"summary": "You are ada@example.com."}
    assert 0 <= first["first_audio_ms"] < first["answer_ms"]  # the holding phrase came first
    assert (second["said"], second["chosen_tool"], second["tools"]) == ("I see.", None, [])
    assert Call.objects.get(pk=printed["call"]).state == "ended"
    with wave.open(str(out)) as file:
        assert file.readframes(file.getnframes()).endswith(voice("I see."))


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (44100, 2)])
def test_a_wav_of_any_usual_rate_is_played(run, fake_xai, tmp_path, rate, channels):
    fake_xai.hears = "Hello there"
    tone = 0.5 * np.sin(np.arange(rate // 2) * 2 * np.pi * 300 / rate)
    soundfile.write(tmp_path / "turn.WAV", np.column_stack([tone] * channels), rate)

    assert "You:   Hello there\nAgent: I see." in run("call", tmp_path / "turn.WAV")


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"RIFFxx", "not a valid WAV")]
)
def test_a_broken_wav_is_named_before_any_call_is_made(run, tmp_path, content, cause):
    if content:
        (tmp_path / "turn.wav").write_bytes(content)

    with pytest.raises(CommandError, match=cause):
        run("call", "Hello", tmp_path / "turn.wav")
    assert not Call.objects.exists()


def test_files_past_the_limits_are_refused(run, tmp_path):
    soundfile.write(tmp_path / "long.wav", np.zeros(121 * 8000), 8000)
    (tmp_path / "large.jsonl").write_text("\n" * 6 * 2**20)

    with pytest.raises(CommandError, match="at most 120 seconds"):
        run("call", tmp_path / "long.wav")
    with pytest.raises(CommandError, match="over 5 MB"):
        run("rehearse", tmp_path / "large.jsonl")


def rehearsals(tmp_path, *lines):
    (path := tmp_path / "calls.jsonl").write_text(
        "\r\n\r\n".join(map(json.dumps, lines)), "utf-8-sig"
    )
    return path


def test_a_rehearsal_passes_or_says_what_went_wrong(run, fake_xai, tmp_path, capsys):
    fake_xai.will_call("who_am_i")
    expect = {"tools": ["who_am_i"], "says": "you are ADA", "never_says": ["I see"]}
    line = {"as": "ada@example.com", "turns": ["Who?"], "expect": expect}

    with pytest.raises(CommandError, match="1 of 2 calls failed") as failure:
        run("rehearse", rehearsals(tmp_path, line | {"name": "good"}, line | {"name": "bad"}))

    printed = capsys.readouterr().out
    assert failure.value.returncode == 1
    assert "ok    good\nFAIL  bad\n      It did not use who_am_i." in printed
    assert "It said “I see”." in printed
    assert all(Call.objects.values_list("is_rehearsal", flat=True))


def test_a_rehearsal_changes_nothing(run, fake_xai, add_tool, tmp_path):
    def wipe(context: ToolContext) -> dict:
        raise AssertionError

    add_tool(wipe, changes_things=True)
    fake_xai.will_call("wipe")
    fake_xai.will_call("wipe")
    line = {"turns": ["Wipe it", "Yes"], "expect": {"says": ["go ahead", "nothing was changed"]}}

    assert "1 of 1 calls passed" in run("rehearse", rehearsals(tmp_path, line))


def test_a_rehearsal_adds_nothing_to_a_real_case(run, fake_xai, tmp_path):
    fake_xai.will_call("add_to_request", words="Don't cancel it after all", order_number="1043")
    line = {"turns": ["Don't cancel 1043"], "expect": {"says": ["nothing was changed"]}}

    assert "1 of 1 calls passed" in run("rehearse", rehearsals(tmp_path, line))


def test_a_bad_line_is_named_before_any_call_is_made(run, tmp_path):
    path = rehearsals(tmp_path, {"turns": ["Hello"]}, {"turns": ["Hello"], "expect": {"say": "x"}})

    with pytest.raises(CommandError, match=r"line 3: expect\.say"):
        run("rehearse", path)
    assert not Call.objects.exists()
