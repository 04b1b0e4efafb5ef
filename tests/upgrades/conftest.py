"""The installation in `version_1/`, upgraded by today's commands, on each kind of database."""

import sqlite3
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import dj_database_url
import pytest
from django.conf import global_settings
from django.contrib.contenttypes.models import ContentType
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler
from django.test import override_settings

from tests.support.programs import Installation, Postgres

BACKUP = Path(__file__).with_name("version_1") / "backup.tar.gz"
WORK = Path(__file__).with_name("version_1_work.sql")


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def _upgraded(request, tmp_path_factory, django_db_blocker):
    folder = tmp_path_factory.mktemp("version_1")
    with tarfile.open(BACKUP) as archive:
        archive.extractall(folder, filter="data")
    embedded = folder / "voiceapp.sqlite3"
    with closing(sqlite3.connect(embedded)) as database:
        database.executescript(WORK.read_text())
    with ExitStack() as stack:
        if request.param == "sqlite":
            url, command = f"sqlite:///{embedded}", "export_orders"  # any command upgrades it
            installation = Installation(folder)
        else:
            url, command = stack.enter_context(Postgres()).url, "migrate"
            installation = Installation(folder, DATABASE_URL=url)
            with django_db_blocker.unblock(), _database(url):
                _copy_to_postgres(embedded)
        with ThreadPoolExecutor() as pool:  # as when a server and a worker start together
            list(pool.map(installation.run, [command] * 2))
        yield folder, url


@pytest.fixture
def upgraded(_upgraded, django_db_blocker):
    """This process uses the upgraded database, keys and files. What a test writes is undone."""
    folder, url = _upgraded
    its_settings = override_settings(
        MEDIA_ROOT=folder / "uploads",
        SECRET_KEY=(folder / "keys" / "secret").read_text().strip(),
        ENCRYPTION_KEYS=(folder / "keys" / "encryption").read_text().split(),
        PASSWORD_HASHERS=global_settings.PASSWORD_HASHERS,
    )
    with its_settings, django_db_blocker.unblock(), _database(url), transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def _database(url):
    usual = connections["default"]
    connections["default"] = ConnectionHandler({"default": dj_database_url.parse(url)})["default"]
    ContentType.objects.clear_cache()
    try:
        yield
    finally:
        connection.close()
        connections["default"] = usual
        ContentType.objects.clear_cache()


def _copy_to_postgres(embedded):
    """Make the tables that the SQLite file's own migrations make, and fill them with its rows."""
    with closing(sqlite3.connect(embedded)) as source:
        latest = source.execute("SELECT app, max(name) FROM django_migrations GROUP BY app")
        MigrationExecutor(connection).migrate(latest.fetchall())
        with transaction.atomic(), connection.cursor() as target:
            for table in set(connection.introspection.table_names()) - {"django_migrations"}:
                rows = source.execute(f"SELECT * FROM {table}")
                columns = [f'"{column[0]}"' for column in rows.description]
                with target.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
                for sequence in connection.introspection.get_sequences(target, table):
                    target.execute(
                        f"SELECT setval(%s, max({sequence['column']})) FROM {table}",
                        [sequence["name"]],
                    )
