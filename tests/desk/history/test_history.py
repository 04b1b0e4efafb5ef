import json
from datetime import timedelta
from uuid import uuid4

import httpx2
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.cases.filing import file_case
from tests.support.desk import signed_in
from tools.signals import sweeping
from voiceapp.calls.scripted.rehearsal import read_rehearsals
from voiceapp.desk import inbox
from voiceapp.desk.history import search, timeline
from voiceapp.desk.models import AuditEvent

MARKUP = '"><img src=x onerror=alert(1)>'


def found(client, **query):
    return [caller.call for caller, _ in client.get("/desk/calls/", query).context["rows"]]


@pytest.mark.parametrize(
    "words",
    [
        "CMD-1042",
        "cmd 1042",
        "#1042",
        "ANA@example.com",
        "lopez",
        "théière cassee",
        "THEIERE colis",
        "07700 900123",
        "ZX-99",
    ],
)
def test_a_call_is_found_by_order_customer_phone_or_words(staff, add_call, add_order, words):
    add_call("Where is my parcel?", order=add_order("CMD-2000", "bo@example.com"))
    wanted = add_call(
        "Ma théière est cassée",
        {"kind": "agent", "text": "Votre colis est parti."},
        {"name": "warranty", "arguments": {"serial": "zx99"}},
        order=add_order(name="Ana López"),
        channel="phone",
        address="+447700900123",
    )
    assert found(staff, words=words) == [wanted]


@settings(derandomize=True, max_examples=200)
@given(st.text())
def test_any_text_is_found_by_its_own_words(text):
    indexed = " ".join(search.words_in(text))
    assert all(word in indexed for each in text.split() for word in search.words_in(each))
    assert not set(indexed) & set("%_\\\0")


def test_calls_are_filtered_by_outcome_and_day(staff, add_call):
    old, abandoned = add_call(days_ago=3), add_call(outcome="abandoned")
    add_call(state="agent")
    day = timezone.localdate(old.started_at)
    assert found(staff) == [abandoned, old]
    assert found(staff, outcome="abandoned") == [abandoned]
    assert found(staff, first=day, last=day) == [old]


def test_paging_misses_no_call_and_repeats_none(staff, add_call):
    calls = [add_call(days_ago=days) for days in range(45)]
    assert found(staff) + found(staff, page=2) == calls
    assert found(staff, page="x") == found(staff, page=0) == calls[:40]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"first": "soon"}, "valid date"),
        ({"last": "9999-12-31"}, "less than or equal"),
        ({"first": "2027-02-01", "last": "2027-01-01"}, "comes after"),
        ({"words": "x" * 201}, "at most 200"),
        ({"words": "\0"}, "Null characters"),
    ],
)
def test_a_bad_search_says_what_is_wrong(staff, query, message):
    assert message in staff.get("/desk/calls/", query).text


def test_one_timeline_holds_words_tool_runs_and_waits_in_order(staff, add_call):
    call = add_call(
        "Where is it?",
        {"name": "check_order", "output": {"carrier": "DHL"}, "duration_ms": 42},
        {"kind": "wait", "duration_ms": 6100},
        {"kind": "agent", "text": "It is on its way."},
    )
    page = staff.get(f"/desk/calls/{call.pk}/").text
    parts = ["Where is it?", "42\xa0ms", "DHL", "6.1\xa0s", "on its way"]
    assert sorted(parts, key=page.index) == parts


def test_a_link_to_an_erased_call_says_what_became_of_it(staff):
    response = staff.get(f"/desk/calls/{uuid4()}/")
    assert (response.status_code, "erased" in response.text) == (404, True)


def test_the_summary_gives_the_request_and_each_tools_last_word(add_call):
    call = add_call(
        "My teapot has not come",
        {"name": "check_order", "output": {"error": "proof", "message": "Your postcode?"}},
        "••••",
        {"name": "check_order", "output": {"summary": "It is late."}},
        "Get me a person",
        {"name": "transfer_to_operator", "arguments": {"reason": "Late teapot"}},
    )
    assert timeline.summarise(timeline.rows_of(call)) == timeline.Summary(
        "Late teapot", ["My teapot has not come", "Get me a person"], ["It is late."]
    )


def test_markup_stays_text_on_every_page(staff, add_call, add_order, operator):
    order = add_order(name=MARKUP)
    operator.first_name = MARKUP
    operator.save()
    kinds = ("caller", "agent", "operator", "hint", "notice", "unanswered")
    moments = [{"kind": kind, "text": MARKUP} for kind in kinds]
    run = {"name": MARKUP, "arguments": {MARKUP: MARKUP}, "output": {"summary": MARKUP}}
    past = add_call(*moments, run | {"state": "unknown"}, order=order, failure=MARKUP)
    live = add_call(*moments, run, order=order, state="operator", operator=operator)
    file_case(
        "return",
        order=order,
        detail=MARKUP,
        words=MARKUP,
        items=[MARKUP],
        contact=MARKUP,
        call_id=str(past.pk),
    )

    for url in (f"?call={live.pk}", f"calls/{past.pk}/", "calls/", "inbox/", "reports/", "team/"):
        page = staff.get(f"/desk/{url}").text
        assert "&lt;img src=x" in page, url
        assert "<img src=x" not in page, url


def test_no_page_makes_more_queries_for_more_calls(staff, add_call, add_order):
    def add_some():
        order = add_order()
        for fields in ({}, {"days_ago": 5}, {"state": "queued"}):
            call = add_call("Hello there", {"name": "x", "state": "unknown"}, order=order, **fields)
            inbox.file_callback(call, "07700900123")
            file_case("return", order=order, detail=str(call.pk), call_id=str(call.pk))
        sweeping.send(None)

    def queries():
        with CaptureQueriesContext(connection) as made:
            for url in ("", "calls/", "inbox/", "reports/", "audit/", "team/", "hours/"):
                assert staff.get(f"/desk/{url}").status_code == 200
        return len(made)

    add_some()
    few = queries()
    for _ in range(3):
        add_some()
    assert queries() == few


def test_a_recording_can_be_sought_in_and_its_playing_is_logged_once(server, staff, add_call):
    call = add_call(recorded=True)
    cookies = {"sessionid": staff.cookies["sessionid"].value}
    with httpx2.Client(cookies=cookies, trust_env=False) as browser:
        url = f"{server.url}/desk/calls/{call.pk}/recording.wav"
        whole, part = browser.get(url), browser.get(url, headers={"Range": "bytes=100-199"})
    with call.recording.open() as file:
        assert whole.content == file.read()
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    assert AuditEvent.objects.get().action == "recording"


def test_an_operator_is_offered_neither_recording_nor_download(operator, add_call):
    call = add_call("Where is my order?", recorded=True)
    page = signed_in(operator).get(f"/desk/calls/{call.pk}/").text
    assert "recording.wav" not in page
    assert "rehearsal.jsonl" not in page


def test_a_call_downloads_as_a_line_that_rehearse_reads(staff, add_call, add_order, tmp_path):
    call = add_call(
        "Où est la commande 1042 ?",
        {"name": "check_order", "state": "refused"},
        "••••.",
        {"name": "check_order"},
        "notes.wav",
        {"kind": "operator", "text": "Bonjour"},
        "Said to the operator",
        language="fr",
        order=add_order(),
    )
    file = tmp_path / "call.jsonl"
    file.write_bytes(staff.get(f"/desk/calls/{call.pk}/rehearsal.jsonl").content)
    assert len(read_rehearsals(file)) == 1
    assert json.loads(file.read_bytes()) == {
        "name": f"Call {call.pk}",
        "lang": "fr",
        "as": "ana@example.com",
        "turns": ["Où est la commande 1042 ?", "notes.wav."],
        "expect": {"tools": ["check_order"]},
    }


@pytest.mark.parametrize("stored", ["+33 6 12 34 56 78", "06.12.34.56.78", "+33 (0)6 12345678"])
@pytest.mark.parametrize(
    "typed", ["+33 6 12 34 56 78", "0033612345678", "06 12 34 56 78", "parcel +33612345678"]
)
def test_a_phone_number_is_found_however_it_is_written(staff, add_call, add_order, stored, typed):
    proved = add_call("My parcel", order=add_order(phone=stored))
    rung_back = add_call("My parcel")
    inbox.file_callback(rung_back, stored)
    add_call("My parcel", channel="phone", address="+33612345679")
    add_call("My parcel is 3356 or 1278, or else 3406")
    assert found(staff, words=typed) == [rung_back, proved]


def test_a_caller_is_named_by_what_they_left_for_staff(staff, add_call):
    inbox.file_callback(add_call(), "07700900123")
    file_case("question", name="Ana López", contact="a@example.com", call_id=str(add_call().pk))
    rows = staff.get("/desk/calls/").context["rows"]
    assert [caller.name for caller, _ in rows] == ["Ana López", "07700900123"]


@pytest.mark.parametrize(
    ("reply", "fields", "never_says"),
    [
        ("Sorry. I didn't get that.", {"outcome": "unresolved"}, ["I didn't get that."]),
        ("Sorry. I didn't get that.", {"outcome": "with_staff"}, ["I didn't get that."]),
        ("We ship fast.", {"outcome": "unresolved", "revision": "corrected"}, ["We ship fast."]),
        ("What is the postcode?", {"outcome": "unresolved"}, []),
    ],
)
def test_a_bad_calls_rehearsal_does_not_expect_the_bad_result(
    staff, add_call, reply, fields, never_says
):
    said = {"kind": "agent", "text": reply}
    call = add_call("Do you ship to Peru?", {"name": "delivery_schedule"}, said, **fields)
    line = json.loads(staff.get(f"/desk/calls/{call.pk}/rehearsal.jsonl").content)
    assert line["expect"] == {"never_says": never_says}


def test_the_timeline_says_which_operator_did_what(staff, add_call):
    words = [("hint", "Be brief"), ("operator", "Hello"), ("operator", "Me again")]
    call = add_call(*({"kind": kind, "text": text} for kind, text in words))
    actions = [(0, "cy", "hint"), (0.5, "al", "take_over"), (1.2, "al", "hand_back")]
    for after_s, username, action in [*actions, (1.5, "bo", "take_over")]:
        at = call.started_at + timedelta(seconds=after_s)
        AuditEvent.objects.create(call_id=call.pk, at=at, username=username, action=action)
    page = staff.get(f"/desk/calls/{call.pk}/")
    assert [(row.by, row.text) for row in page.context["timeline"]] == [
        ("cy", "Be brief"),
        ("", "Took a call · al"),
        ("al", "Hello"),
        ("", "Handed a call back · al"),
        ("", "Took a call · bo"),
        ("bo", "Me again"),
    ]
    assert "not heard by the caller · cy" in page.text
