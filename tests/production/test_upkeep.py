"""Settings, monitoring, backups and keys."""

import json
import logging
import subprocess
import sys
import tarfile

import pytest
from cryptography.fernet import Fernet

from tests.fakes.realtime import FakeProvider, voice
from tests.support.caller import Caller
from tests.support.programs import Installation, Program, find, free_port
from voiceapp.runtime.logs import CallFilter, PrivateFormatter, current_call

STORE = "from tools.models import ToolConfig as T; T.objects.update(secret='hunter2')"
READ = "from tools.models import ToolConfig as T; print(T.objects.first().secret)"


def stored_secret(installation):
    return installation.run("shell", "--no-imports", "-c", READ).stdout.strip()


@pytest.fixture
def used(installation):
    """An installation with orders, documents and a secret."""
    installation.run("load_demo")
    installation.run("shell", "-c", STORE)
    return installation


def test_a_backup_unpacks_as_a_whole_installation(used, tmp_path):
    (tmp_path / "data/uploads/recordings").mkdir(parents=True)
    (tmp_path / "data/uploads/recordings/call.wav").write_bytes(b"audio")
    used.run("backup", archive := tmp_path / "backup.tar.gz")
    with tarfile.open(archive) as backup:
        backup.extractall(tmp_path / "restored", filter="data")
    restored = Installation(tmp_path / "restored")

    exports = [each.run("export_orders", "--format", "json").stdout for each in (used, restored)]
    assert exports[0] == exports[1]
    assert json.loads(exports[1])
    assert stored_secret(restored) == "hunter2"
    assert (tmp_path / "restored/uploads/recordings/call.wav").read_bytes() == b"audio"
    assert archive.stat().st_mode & 0o077 == 0
    assert "File exists" in used.run("backup", archive, check=False).stderr


def test_postgres_is_restored_from_its_own_dump(site, tmp_path):
    site.run("load_demo")
    site.run("shell", "-c", STORE)
    orders = site.run("export_orders").stdout
    dump = [find("pg_dump"), "--format", "custom", "--file", tmp_path / "dump", site.postgres.url]
    subprocess.run(dump, check=True)

    site.sql("CREATE DATABASE restored")
    url = site.env["DATABASE_URL"] = site.postgres.url.removesuffix("postgres") + "restored"
    subprocess.run([find("pg_restore"), "--dbname", url, tmp_path / "dump"], check=True)

    assert site.run("export_orders").stdout == orders
    assert stored_secret(site) == "hunter2"


def test_the_encryption_key_can_be_replaced(used, tmp_path):
    old, new = (tmp_path / "data/keys/encryption").read_text(), Fernet.generate_key().decode()

    used.env["VOICEAPP_ENCRYPTION_KEY"] = new
    assert "stored under another encryption key" in used.run("export_tools").stderr
    used.env["VOICEAPP_ENCRYPTION_KEY"] = f"{new},{old}"
    used.run("reencrypt")
    used.env["VOICEAPP_ENCRYPTION_KEY"] = new
    assert stored_secret(used) == "hunter2"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("VOICEAPP_MAX_CALLS", "many"),
        ("VOICEAPP_PROVIDER", "grok"),
        ("VOICEAPP_RETENTION_DAYS", "-1"),
        ("VOICEAPP_MAX_IDLE_SECONDS", "0"),
        ("VOICEAPP_ENCRYPTION_KEY", "abc"),
        ("VOICEAPP_TIME_ZONE", "Paris"),
    ],
)
def test_a_bad_setting_is_named(installation, name, value):
    installation.env[name] = value

    assert installation.run("check", check=False).stderr.startswith(f"{name} cannot be used")


def test_no_change_to_a_model_lacks_its_migration(installation):
    assert "No changes" in installation.run("makemigrations", "--check", "--dry-run").stdout


def test_calls_work_under_a_plain_asgi_server(installation):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "voiceapp.asgi:application", "--port", str(port)]
    installation.run("migrate")
    with (
        FakeProvider("xai") as provider,
        Program(command, port, env=installation.env | provider.environ),
    ):
        caller = Caller(f"http://127.0.0.1:{port}")
        caller.socket.send(b"\1\2" * 480)
        provider.will_call("end_call")

        assert "Goodbye" in caller.ask("That's all")
        assert provider.connection().audio == b"\1\2" * 480
        caller.until(lambda: voice("Thank you for calling. Goodbye.") in caller.audio)
        assert caller.is_hung_up_on() == "goodbye"


def test_a_healthy_server_says_so(client, db):
    assert client.get("/healthz").json() == {"accepting": True, "database": True, "disk": True}


def test_metrics_are_for_the_holder_of_the_token(client, settings, fake_xai, dial):
    dial().ask("Hello")
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404

    settings.METRICS_TOKEN = "scraper"
    assert client.get("/metrics", headers={"Authorization": "Bearer no"}).status_code == 404
    metrics = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    assert "voiceapp_live_calls 1.0" in metrics


def test_a_log_line_names_the_call_but_does_not_quote_the_exception(caplog):
    caplog.handler.addFilter(CallFilter())
    caplog.handler.setFormatter(PrivateFormatter("call=%(call)s %(message)s"))
    before, postcode = current_call.set("c1"), "75011"
    try:
        raise KeyError(postcode)
    except KeyError:
        record = logging.makeLogRecord({"msg": "A tool raised", "exc_info": sys.exc_info()})
        caplog.handler.handle(record)
    current_call.reset(before)

    assert caplog.text.startswith("call=c1 A tool raised")
    assert caplog.text.endswith("KeyError\n")


def test_a_log_line_names_each_exception_of_a_group():
    group = ExceptionGroup("tasks", [KeyError("75011"), ValueError("75011")])

    text = PrivateFormatter().formatException((ExceptionGroup, group, None))

    assert text.split() == ["ExceptionGroup", "KeyError", "ValueError"]
