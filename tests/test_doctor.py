import re
from datetime import timedelta
from io import StringIO

import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.support.programs import free_port
from tests.support.waiting import eventually
from tools.definitions.toolbox import toolbox_for
from tools.models import ToolConfig, ToolRun
from voiceapp.calls.models import Call
from voiceapp.doctor import installation as checks
from voiceapp.doctor import live

pytestmark = pytest.mark.django_db


def doctor(*arguments):
    """What it prints. It must fail if, and only if, it found a fault."""
    printed, failed = StringIO(), False
    try:
        call_command("doctor", *arguments, stdout=printed, no_color=True)
    except CommandError:
        failed = True
    assert failed == bool(lines("fault", printed.getvalue()))
    return printed.getvalue()


def lines(level, report):
    return "\n".join(re.findall(rf"^{level} +(.*)", report, re.MULTILINE))


def test_a_sound_installation_has_no_finding_and_no_provider_is_contacted(provider, admin_user):
    ToolConfig.objects.filter(kind="file_search").update(enabled=False)
    report = doctor()
    assert (lines("fault", report), lines("warning", report)) == ("", "")
    assert provider.handshakes == 0


@pytest.mark.parametrize(
    ("changes", "level", "remedy"),
    [
        ({"PROVIDER": "openai"}, "fault", "Set OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "unused"}, "warning", "VOICEAPP_PROVIDER=openai"),
        ({"OPENAI_API_URL": "http://models.example/v1"}, "warning", "Use https://"),
        ({"OPENAI_REALTIME_URL": "wss://["}, "fault", "OPENAI_REALTIME_URL is not an address"),
        ({"PUBLIC_URL": "http://shop.example"}, "fault", "must begin with https://"),
        ({"PUBLIC_URL": "https://shop.example"}, "fault", "VOICEAPP_TRUSTED_PROXIES"),
        ({"DEBUG": True}, "warning", "Unset VOICEAPP_DEBUG"),
        ({"TWILIO_AUTH_TOKEN": "token"}, "fault", "Set VOICEAPP_PUBLIC_URL"),
        ({"IDENTITY_KEYS": ["short"]}, "fault", "VOICEAPP_IDENTITY_KEY could be guessed"),
        ({"ENCRYPTION_KEYS": ["short"]}, "fault", "32 bytes in base64"),
        ({}, "warning", "createsuperuser"),
        ({}, "warning", "no documents yet"),
    ],
)
def test_a_finding_says_how_to_mend_it(fake_xai, settings, changes, level, remedy):
    for name, value in changes.items():
        setattr(settings, name, value)
    assert remedy in lines(level, doctor())


def test_a_data_directory_that_cannot_be_written_to_is_a_fault(fake_xai, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "gone"
    assert "VOICEAPP_DATA_DIR" in lines("fault", doctor())


def test_the_fallback_is_checked_too(fake_xai, agent):
    agent.fallback_provider = "openai"
    agent.save()
    assert "Set OPENAI_API_KEY" in lines("fault", doctor())


def test_a_tool_that_cannot_work_is_named(fake_xai, agent):
    agent.tools.add(ToolConfig.objects.create(name="forgotten"))
    assert "forgotten" in lines("fault", doctor())


def test_a_secret_stored_under_a_lost_key_is_a_fault(fake_xai, settings):
    ToolConfig.objects.create(name="carrier", secret="hunter2")
    settings.ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert "another encryption key" in lines("fault", doctor())


def test_missing_models_say_how_to_fetch_them(installation, tmp_path):
    installation.env |= {"HF_HUB_CACHE": str(tmp_path), "VOICEAPP_MODELS_DIR": str(tmp_path)}
    installation.run("migrate")
    done = installation.run("doctor", check=False)
    assert done.returncode == 1
    assert "fetch_models" in lines("fault", done.stdout)
    assert "not their meaning" in lines("warning", done.stdout)


def test_a_database_that_is_not_migrated_is_a_fault(installation, postgres):
    installation.env["DATABASE_URL"] = postgres.url
    installation.run("check")
    assert "voiceapp migrate" in lines("fault", installation.run("doctor", check=False).stdout)


def test_services_that_are_down_are_named_without_their_passwords(installation):
    installation.run("check")
    nowhere = f"shop:hunter2@127.0.0.1:{free_port()}"
    installation.env |= {
        "DATABASE_URL": f"postgres://{nowhere}/a",
        "REDIS_URL": f"redis://{nowhere}",
    }
    done = installation.run("doctor", check=False)
    assert "Check DATABASE_URL" in done.stdout
    assert "Check REDIS_URL" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_each_queue_needs_a_worker(installation, redis, fake_xai):
    installation.env |= {"REDIS_URL": redis.url, **fake_xai.environ}
    installation.run("migrate")
    with installation.worker("--queues", "tools", "--loglevel", "info") as worker:
        eventually(lambda: " ready." in worker.log)
        report = installation.run("doctor", check=False).stdout
    assert "A worker takes the tools queue" in lines("ok", report)
    assert "No worker takes the background queue" in lines("fault", report)


def test_calls_that_nobody_closes_show_that_beat_is_not_running(agent, settings):
    settings.REDIS_URL = "redis://127.0.0.1"
    assert not list(checks.sweep())
    an_hour_ago = timezone.now() - timedelta(hours=1)
    Call.objects.create(agent=agent, state=Call.State.AGENT, seen_at=an_hour_ago)
    assert "celery -A voiceapp beat" in next(checks.sweep()).text


def test_live_holds_an_exchange_with_a_tool_call(provider, agent):
    provider.will_call("line_test")
    report = doctor("--live")

    assert "called line_test" in lines("ok", report)
    assert 'spoke the result: "The line is working."' in lines("ok", report)
    assert "said a fixed phrase" in lines("ok", report)
    assert not lines("fault", report)
    offered = {tool["name"] for tool in provider.connection().session["tools"]}
    assert offered == {"line_test", *toolbox_for(agent.tools.all()).tools}


def test_live_tries_a_provider_that_has_a_key_but_no_agent_yet(fake_openai, fake_xai):
    fake_xai.will_call("line_test")
    fake_openai.will_call("line_test")
    assert "OpenAI Realtime spoke the result" in doctor("--live")


def test_live_runs_no_real_tool(fake_xai):
    fake_xai.will_call("request_callback", phone="+447700900123")
    doctor("--live")
    assert list(fake_xai.connection().outputs.values()) == [live.RESULT.json]
    assert not ToolRun.objects.exists()


def test_live_reports_a_refused_key(provider):
    provider.key = "another-key"
    assert "refused the key" in lines("fault", doctor("--live"))


def test_live_reports_a_model_that_calls_no_tool(provider):
    assert 'called no tool, and said "I see."' in lines("fault", doctor("--live"))


def test_live_says_what_it_waited_for_in_vain(fake_xai, monkeypatch):
    monkeypatch.setattr(live, "TIMEOUT_S", 1)
    fake_xai.accepts_settings = False
    assert "did not accept the agent's settings" in lines("fault", doctor("--live"))
