"""The indexes behind the history's search and the search for a customer's data."""

from uuid import uuid4

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.cases.filing import file_case
from orders.cases.handling import add_note, change_case
from orders.models import Case, Customer, Order
from tools.models import ToolRun
from tools.signals import sweeping
from voiceapp.calls.models import Call
from voiceapp.desk import text_index
from voiceapp.desk.history import search
from voiceapp.desk.models import PrivacyKeys
from voiceapp.desk.privacy import index, keys, matches
from voiceapp.desk.privacy.mentions import Clue
from voiceapp.desk.privacy.selection import Selection, token_of


def listed(query):
    return {match.item for each in matches.find(query).by_kind.values() for match in each}


def to_read(model, *mention):
    return set(model.objects.filter(pk__in=index.to_read(model, keys.for_mention(mention))))


def indexed_bytes():
    """SQLite's trigrams as they are stored. PostgreSQL drops a deleted row's when it vacuums."""
    if connection.vendor != "sqlite":
        return b""
    with connection.cursor() as cursor:
        tables = ("desk_indexedcall_trigrams_data", "desk_privacykeys_trigrams_data")
        blocks = [cursor.execute(f"SELECT block FROM {each}").fetchall() for each in tables]
    return b"".join(block for rows in blocks for (block,) in rows)


def test_a_search_that_finds_nothing_reads_no_call(add_call):
    add_call("Where is my parcel?")
    search.index_all()
    found = search.find("nowhere")
    if connection.vendor == "sqlite":
        with CaptureQueriesContext(connection) as queries:
            assert not found
        assert not queries
    else:
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_seqscan = off")
        assert "desk_indexedcall_trigrams" in found.order_by().explain()


@pytest.mark.parametrize("words", ["parcel", "y"])
def test_a_common_or_very_short_word_finds_every_call(add_call, monkeypatch, words):
    monkeypatch.setattr(text_index, "COMMON", 2)
    calls = [add_call("My parcel", days_ago=days) for days in range(3)]
    add_call("Hello")
    search.index_all()
    assert [row.call for row in search.find(words)] == calls


def test_only_the_calls_that_may_mention_someone_are_read(add_call):
    said, _other = add_call("order ten forty-two"), add_call("order 10425, on 02079461042")
    live = add_call("Hello", state="agent")
    unsettled = add_call({"name": "book", "state": "unknown"})
    index.update()
    assert to_read(Call, Clue.ORDER, "CMD-1042") == {said, live, unsettled}


def test_what_changes_after_it_was_indexed_is_found_at_once(add_order, operator):
    order = add_order(name="Ana Roy")
    noted, closed, _other = (file_case("question", run_id=str(uuid4())) for _ in range(3))
    index.update()
    assert not to_read(Case, Clue.NAME, "Zoë Lund")

    add_order(name="Zoë Lund")
    add_note(noted, "This is Zoe Lund", operator)
    change_case(closed, by=operator, state="done", outcome="Sent to Zoë Lund")
    for _ in range(2):
        assert listed("Zoe Lund") == {order, order.customer, noted, closed}
        index.update()
    assert not PrivacyKeys.objects.filter(is_stale=True)


def test_a_new_case_does_not_hide_older_ones_that_wait_to_be_indexed(db):
    [older] = Case.objects.bulk_create([Case(kind="question", name="Ana Roy")])
    file_case("question")
    assert listed("Ana Roy") == {older}


def test_a_customer_with_very_many_orders_is_found(add_call, add_order, monkeypatch):
    monkeypatch.setattr(index, "MOST_ALTERNATIVES", 2)
    orders = [add_order(f"A-{number}") for number in range(101, 106)]
    calls = [add_call(f"Where is {order}?") for order in orders]
    index.update()
    assert listed("ana@example.com") == {orders[0].customer, *orders, *calls}


def test_erasure_leaves_nothing_in_the_indexes(add_call, add_order):
    order = add_order(name="Щукина")
    kept = add_order("CMD-7", name="Bo Lund")
    call = add_call("Это Щукина", {"name": "crm", "output": {"name": "Щукина"}})
    case = file_case("question", name="Щукина")
    sweeping.send(None)
    assert ("ина".encode()[2:] in indexed_bytes()) == (connection.vendor == "sqlite")

    Selection(map(token_of, [order.customer, order, call, case])).erase()
    assert (Order.objects.get(), Customer.objects.get().name) == (kept, "")
    assert not ToolRun.objects.exists()
    assert "щукина" not in str(list(PrivacyKeys.objects.values_list("words")))
    assert "ина".encode()[2:] not in indexed_bytes()


def test_retention_leaves_nothing_in_the_indexes(add_call, settings, monkeypatch):
    monkeypatch.setattr("voiceapp.desk.receivers.PURGE_EVERY_S", 0)
    cache.delete("text_index_purged")
    add_call("Это Щукина", days_ago=10)
    sweeping.send(None)
    settings.RETENTION_DAYS = 5
    sweeping.send(None)
    assert not PrivacyKeys.objects.exists()
    assert "ина".encode()[2:] not in indexed_bytes()
