"""Real programs on loopback, started by the tests that need them.

`python -m tests.support.programs COMMAND...` runs a command with a PostgreSQL of its own.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]


def find(*names):
    """The program's path, or skip the test."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = os.pathsep.join([*debian, os.environ["PATH"], "/usr/sbin"])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


def free_port():
    """A port for a program that takes seconds to start, while other tests open sockets.

    It is left in TIME_WAIT: for a minute the system gives it only to a server that asks by number.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return probe.getsockname()[1]


class Program:
    """Started on entry and ended on exit. In between it can be stopped and started again."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, port=None, **options):
        self.command, self.port, self.options = command, port, options
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.process.kill()
            if "PYTEST_CURRENT_TEST" in os.environ:
                print(self.log[-3000:])  # shown if the test fails

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=self._log, stderr=subprocess.STDOUT, **self.options
        )
        eventually(lambda: self.process.poll() is not None or self.is_ready(), 300)
        assert self.process.poll() is None, self.log

    def stop(self, how=None):
        self.process.send_signal(how or self.stop_signal)
        return self.process.wait(60)

    def is_ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class Redis(Program):
    def __init__(self):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        super().__init__(
            [find("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port
        )


class Postgres(Program):
    stop_signal = signal.SIGINT  # without waiting for clients

    def __init__(self):
        initdb, port = Path(find("initdb")), free_port()
        self._folder = tempfile.TemporaryDirectory(prefix="voiceapp-postgres-")
        data = self._folder.name
        options = {"cwd": data}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(data, "nobody")
            options["user"] = "nobody"
        create = [initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale=C.UTF-8"], check=True, capture_output=True, **options)
        self.url = f"postgres://postgres@127.0.0.1:{port}/postgres"
        serve = [initdb.with_name("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(port)]
        super().__init__([*serve, "-k", "", "-c", "fsync=off"], port, **options)

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False

    def save_as(self, template):
        self._administer(f"CREATE DATABASE {template} TEMPLATE postgres")

    def reset(self, template="template0"):
        """Make the database at `url` a copy of a saved one, or else empty."""
        if self.process.poll() is not None:
            self.start()
        self._administer("DROP DATABASE postgres WITH (FORCE)")
        self._administer(f"CREATE DATABASE postgres TEMPLATE {template}")

    def _administer(self, statement):
        with psycopg.connect(self.url, dbname="template1", autocommit=True) as connection:
            connection.execute(statement)


class Installation:
    """The product in processes of its own, as an installer would run it."""

    def __init__(self, folder, **variables):
        ours = ("VOICEAPP_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "XAI_", "OPENAI_", "TWILIO_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"VOICEAPP_DATA_DIR": str(folder), "PYTHONPATH": str(ROOT)}
        self.env |= {"VOICEAPP_CALLS_PER_MINUTE_PER_IP": "10000", **variables}

    def run(self, *arguments, check=True):
        command = [sys.executable, "-m", "voiceapp", *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    def server(self, *arguments, command="serve"):
        port = free_port()
        line = [sys.executable, "-m", "voiceapp", command, "--port", str(port), *arguments]
        server = Program(line, port, env=self.env)
        server.url, server.stop_signal = f"http://127.0.0.1:{port}", signal.SIGINT
        return server

    def worker(self, *arguments):
        return self._celery("[queues]", "worker", *arguments)

    def beat(self):
        return self._celery("maxinterval", "beat")

    def _celery(self, ready_when, *arguments):
        line = [sys.executable, "-um", "celery", "-A", "voiceapp", *arguments]
        program = Program(line, env=self.env | {"C_FORCE_ROOT": "1"})
        program.is_ready = lambda: ready_when in program.log
        program.stop_signal = signal.SIGKILL
        return program


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url}))
