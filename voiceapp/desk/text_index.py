"""Finding the rows whose `words` hold some strings, by the database's own index of trigrams.

PostgreSQL uses its index unasked. SQLite's is a table beside the model's, which triggers keep up
to date: a migration that remakes the model's table must make them again. Without an index, or for
a string of under three characters, the answer is the same and every row is read.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_
from typing import TypeVar

from django.db import connection
from django.db.models import Model, Q, QuerySet

M = TypeVar("M", bound=Model)
Strings = Collection[str]  # a row must hold them all

COMMON = 500  # rows. With more matches than this, reading in order soon fills a page
PAGES_A_MERGE = 200  # so that live calls never wait long to write
_SUFFIX = "_trigrams"


def holding(rows: QuerySet[M], alternatives: Sequence[Strings]) -> QuerySet[M]:
    each_one = (Q(*(Q(words__contains=each) for each in strings)) for strings in alternatives)
    rows = rows.filter(reduce(or_, each_one))
    ids = _likely_ids(rows.model._meta.db_table + _SUFFIX, alternatives)
    return rows if ids is None else rows.filter(pk__in=ids)


def purge_deleted() -> None:
    """SQLite keeps a deleted row's trigrams until it merges the parts of its index."""
    for table in _sqlite_indexes():
        pages = -PAGES_A_MERGE  # a negative number starts a merge of all the parts
        while _merge(table, pages):
            pages = PAGES_A_MERGE


def _likely_ids(table: str, alternatives: Sequence[Strings]) -> list[int] | None:
    """None if SQLite's index is no help."""
    queries = [" AND ".join(_quoted_trigrams(strings)) for strings in alternatives]
    if not all(queries) or table not in _sqlite_indexes():
        return None
    with connection.cursor() as cursor:
        statement = f"SELECT rowid FROM {table} WHERE {table} MATCH %s LIMIT {COMMON}"
        ids = [id for (id,) in cursor.execute(statement, [" OR ".join(queries)])]
    return ids if len(ids) < COMMON else None


def _quoted_trigrams(strings: Strings) -> set[str]:
    trigrams = (each[at : at + 3] for each in strings for at in range(len(each) - 2))
    return {'"' + trigram.replace('"', '""') + '"' for trigram in trigrams}


def _sqlite_indexes() -> list[str]:
    if connection.vendor != "sqlite":
        return []
    return [name for name in connection.introspection.table_names() if name.endswith(_SUFFIX)]


def _merge(table: str, pages: int) -> bool:
    """Whether there was anything to do. The command itself counts as one change."""
    before = connection.connection.total_changes
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', %s)", [pages])
    return bool(connection.connection.total_changes - before > 1)
