"""A data directory that is missing, full, or already has a server."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing, contextmanager
from io import StringIO

import httpx2
import pytest
from django.core.management import CommandError, call_command

from tests.fakes.realtime import FakeProvider
from tests.support.programs import Installation
from voiceapp.doctor import installation as checks
from voiceapp.runtime import data_directory, disk


@pytest.mark.parametrize("command", ["backup saved.tar.gz", "doctor", "export_orders", "reencrypt"])
@pytest.mark.parametrize("database", ["", "postgres://127.0.0.1/shop"])
def test_a_mistyped_data_directory_is_not_made(
    installation, tmp_path, monkeypatch, command, database
):
    monkeypatch.chdir(tmp_path)
    installation.env["DATABASE_URL"] = database

    done = installation.run(*command.split(), check=False)

    assert (done.returncode, done.stdout) == (1, "")
    assert f"There is no installation in {tmp_path / 'data'}" in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "printed"), [("doctor", "No fault"), ("export_tools", "end_call")]
)
def test_a_set_up_can_be_looked_at_in_an_empty_folder(installation, tmp_path, command, printed):
    (folder := tmp_path / "data").mkdir()
    installation.env |= {"VOICEAPP_PROVIDER": "xai", "XAI_API_KEY": "a-key"}

    done = installation.run(command)

    assert printed in done.stdout
    assert f"There is no installation in {folder}" in done.stderr
    assert list(folder.iterdir()) == []


def test_a_provider_can_be_tried_before_anything_is_installed(installation, tmp_path):
    with FakeProvider("xai") as provider:
        installation.env |= provider.environ
        provider.will_call("line_test")
        assert "spoke the result" in installation.run("doctor", "--live").stdout
    assert list(tmp_path.iterdir()) == []


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def uploads(settings, tmp_path, db):
    settings.MEDIA_ROOT = tmp_path / "uploads"
    settings.MEDIA_ROOT.mkdir()
    return settings.MEDIA_ROOT


def back_up(file):
    call_command("backup", file, stdout=StringIO(), stderr=StringIO())


def test_a_backup_that_runs_out_of_room_leaves_no_file(uploads, tmp_path):
    (uploads / "call.wav").write_bytes(os.urandom(3_000_000))

    with pytest.raises(CommandError, match="nothing was saved"), files_limited_to(2_000_000):
        back_up(tmp_path / "backup.tar.gz")

    assert list(tmp_path.iterdir()) == [uploads]


def test_a_backup_follows_links_and_leaves_itself_out(uploads, tmp_path):
    (elsewhere := tmp_path / "other-disk").mkdir()
    (elsewhere / "call.wav").write_bytes(b"audio")
    (uploads / "recordings").symlink_to(elsewhere)

    back_up(uploads / "backup.tar.gz")

    with tarfile.open(uploads / "backup.tar.gz") as archive:
        assert archive.extractfile("uploads/recordings/call.wav").read() == b"audio"
        assert not [name for name in archive.getnames() if "backup" in name]


def test_a_damaged_database_is_not_passed_off_as_a_backup(installation, tmp_path):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(file := tmp_path / "data/voiceapp.sqlite3")) as database:
        database.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (1)")
    file.write_bytes(file.read_bytes()[:4096] + b"\xff" * 4096)

    done = installation.run("backup", tmp_path / "backup.tar.gz", check=False)

    assert "nothing was saved" in done.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "data"]


def test_a_full_disk_is_a_fault_and_is_unhealthy(client, db, settings, monkeypatch):
    monkeypatch.setattr(disk, "FULL_BELOW_BYTES", shutil.disk_usage(settings.DATA_DIR).total + 1)

    health, (finding,) = client.get("/healthz"), checks.data_directory()

    assert (health.status_code, health.json()["disk"]) == (503, False)
    assert (finding.level, "is full" in finding.text) == ("fault", True)


def test_a_limit_on_the_size_of_files_counts_as_a_full_disk():
    with files_limited_to(500_000):
        problem = disk.disk_problem()
    assert "ulimit -f" in problem


def test_a_second_server_is_refused_until_the_first_is_killed(installation):
    with FakeProvider("xai") as provider:
        installation.env |= provider.environ
        with installation.server() as first:
            for command in ("serve", "demo"):
                done = installation.run(command, "--port", "0", check=False)
                assert "Another server is already running" in done.stderr
            assert json.loads(installation.run("export_orders", "--format", "json").stdout) == []
            first.stop(signal.SIGKILL)
            first.start()


def test_output_that_nobody_reads_ends_quietly(installation):
    installation.run("migrate")
    unread, output = os.pipe()
    os.close(unread)
    command = [sys.executable, "-m", "voiceapp", "export_orders"]

    done = subprocess.run(command, env=installation.env, stdout=output, stderr=subprocess.PIPE)
    os.close(output)

    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


def test_a_new_installation_is_reported_once_and_its_damage_needs_a_backup(installation, tmp_path):
    made = f"A new installation was made in {tmp_path / 'data'}."
    assert installation.run("migrate").stderr.count(made) == 1
    assert made not in installation.run("check").stderr

    os.truncate(tmp_path / "data/voiceapp.sqlite3", 10_000)
    advice = installation.run("doctor", check=False).stdout

    assert "restore a backup" in advice
    assert "DATABASE_URL" not in advice


def test_a_database_that_is_deleted_under_a_server_is_reported(installation, tmp_path):
    with FakeProvider("xai") as provider:
        installation.env |= provider.environ
        with installation.server() as server:
            for file in tmp_path.glob("data/voiceapp.sqlite3*"):
                file.unlink()
            with closing(sqlite3.connect(tmp_path / "data/voiceapp.sqlite3")) as remade:
                remade.execute("PRAGMA journal_mode=WAL")  # as the server's next connection does

            health = httpx2.get(f"{server.url}/healthz", trust_env=False)
            assert (health.status_code, health.json()["database"]) == (503, False)
            for command in (["doctor"], ["backup", tmp_path / "backup.tar.gz"]):
                done = installation.run(*command, check=False)
                assert (done.returncode, "restore a backup" in done.stderr) == (1, True)
    assert not (tmp_path / "backup.tar.gz").exists()


def test_the_default_directory_is_not_new_once_it_has_been_used(monkeypatch, tmp_path):
    monkeypatch.delenv("VOICEAPP_DATA_DIR", raising=False)
    monkeypatch.setattr(data_directory, "location", lambda: tmp_path)
    assert data_directory.is_new()

    (tmp_path / "uploads").mkdir()
    assert not data_directory.is_new()


def test_doctor_finds_damage_in_a_table_that_it_does_not_query(installation, tmp_path):
    installation.run("migrate")
    with closing(sqlite3.connect(file := tmp_path / "data/voiceapp.sqlite3")) as database:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = database.execute(query, ["orders_order"]).fetchone()
    with file.open("r+b") as pages:
        pages.seek((page - 1) * size)
        pages.write(bytes(size))

    done = installation.run("doctor", check=False)

    assert (done.returncode, f"{file} is damaged" in done.stdout) == (1, True)


def test_a_command_that_needs_no_model_imports_no_models_runtime(tmp_path):
    installation = Installation(tmp_path, PYTHONPROFILEIMPORTTIME="1")

    imported = set(installation.run("check").stderr.split())

    assert "django" in imported
    assert not imported & {"scipy", "onnxruntime", "ctranslate2", "piper", "faster_whisper"}


def test_a_shops_own_packages_in_the_working_directory_are_not_taken_for_ours(tmp_path):
    for name in "orders", "tools":
        (tmp_path / f"{name}.py").write_text("raise SystemExit('not ours')")
    command = [sys.executable, "-P", "-m", "voiceapp", "check"]  # as its script runs it

    done = subprocess.run(command, env=Installation(tmp_path / "data").env, cwd=tmp_path)

    assert done.returncode == 0
