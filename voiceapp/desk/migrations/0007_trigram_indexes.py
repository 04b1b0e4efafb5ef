"""The indexes behind `voiceapp.desk.text_index`. A database that cannot make one goes without."""

import logging
from typing import Any

from django.db import DatabaseError, migrations, transaction

logger = logging.getLogger(__name__)

TABLES = ("desk_indexedcall", "desk_privacykeys")
ADD = "INSERT INTO {table}_trigrams (rowid, words) VALUES (new.id, new.words);"
REMOVE = (
    "INSERT INTO {table}_trigrams ({table}_trigrams, rowid, words)"
    " VALUES ('delete', old.id, old.words);"
)
MAKE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE {table}_trigrams USING fts5(words, content={table},"
        " content_rowid=id, tokenize='trigram case_sensitive 1', detail=none, columnsize=0)",
        "CREATE TRIGGER {table}_added AFTER INSERT ON {table} BEGIN " + ADD + " END",
        "CREATE TRIGGER {table}_removed AFTER DELETE ON {table} BEGIN " + REMOVE + " END",
        "CREATE TRIGGER {table}_changed AFTER UPDATE OF words ON {table}"
        " BEGIN " + REMOVE + ADD + " END",
        "INSERT INTO {table}_trigrams ({table}_trigrams) VALUES ('rebuild')",
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        "CREATE INDEX {table}_trigrams ON {table} USING gin (words gin_trgm_ops)"
        " WITH (gin_pending_list_limit = 256)",
    ],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER IF EXISTS {table}_added",
        "DROP TRIGGER IF EXISTS {table}_removed",
        "DROP TRIGGER IF EXISTS {table}_changed",
        "DROP TABLE IF EXISTS {table}_trigrams",
    ],
    "postgresql": ["DROP INDEX IF EXISTS {table}_trigrams"],
}


def run(statements: dict[str, list[str]], connection: Any) -> None:
    with transaction.atomic(connection.alias), connection.cursor() as cursor:
        for table in TABLES:
            for statement in statements[connection.vendor]:
                cursor.execute(statement.format(table=table))


def make(apps: Any, editor: Any) -> None:
    try:
        run(MAKE, editor.connection)
    except DatabaseError as error:
        logger.warning("Searches will be slower, as their index could not be made: %s", error)


def drop(apps: Any, editor: Any) -> None:
    run(DROP, editor.connection)


class Migration(migrations.Migration):
    dependencies = [("desk", "0006_search_indexes")]

    operations = [migrations.RunPython(make, drop)]
