"""Which replies show that a change was made, which refuse it, and which leave it open."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools import running
from tools.definitions.declarations import DeclarationError, export_declaration
from tools.definitions.spec import ToolSpec
from tools.definitions.success import conditions
from tools.definitions.toolbox import toolbox_for
from tools.kinds.reasons import fit_to_say
from tools.kinds.verdicts import NotDone, Reply, judge, reply_template
from tools.outbound import OutboundError
from tools.registry import ToolContext

FULL = "That day is full"
REFUSALS = [
    {"success": False, "message": FULL},
    {"Success": "false", "Message": FULL},
    {"ok": 0, "reason": FULL},
    {"succeeded": False, "detail": FULL, "id": 7},
    {"status": "error", "message": FULL},
    {"status": "REJECTED", "rejection_reason": FULL, "id": 7},
    {"status": "sold_out", "msg": FULL},
    {"status": False, "message": FULL},
    {"status": "fail", "data": {"message": FULL}},
    {"statut": 1, "result": "échec", "message": FULL},
    {"booked": False, "reason": FULL},
    {"statut": "refusé", "motif": FULL},
    {"Succès": False, "erreur": FULL},
    {"type": "error", "text": FULL},
    {"Ack": "Failure", "message": FULL},
    {"verdict": "DENIED", "message": FULL},
    {"messages": {"resultCode": "Error", "message": [{"text": FULL, "code": "E00027"}]}},
    {"error": FULL},
    {"error": True, "message": FULL},
    {"error": {"code": "day_full", "message": FULL}},
    {"errorMessage": FULL},
    {"errors": FULL},
    {"errors": [FULL]},
    {"message": "Validation failed", "errors": {"day": [FULL]}},
    {"data": None, "errors": [{"message": FULL}]},
    {"data": {"book": None}, "errors": [{"path": ["book"], "message": FULL}]},
    {"data": {"book": {"booking": None, "userErrors": [{"field": ["day"], "message": FULL}]}}},
    {"data": {"book": {"booking": None, "customerUserErrors": [{"message": FULL}]}}},
    {"data": {"book": {"__typename": "DayFullError", "message": FULL}}},
    {"status": {"code": "FAILED", "message": FULL}},
    {"booking_status": "rejected", "message": FULL},
    {"title": FULL, "status": 409},
    {"type": "about:blank", "title": "Conflict", "status": 409, "detail": FULL},
    {"booking": {"id": 7, "status": "declined", "reason": FULL}},
]
ENVELOPES = [
    lambda body: body,
    lambda body: [body],
    lambda body: {"data": body, "request_id": "a1"},
    lambda body: {"ok": True, "message": "Handled successfully", "result": body},
    lambda body: {"BookResponse": {"response": body}},
]


def verdict(body, status=200, name="book_fitting", changes=True, success=(), reply=""):
    spec = ToolSpec(name, "", {}, changes, reply={"en": reply}, success=conditions(success))
    try:
        judge(Reply(body, status), spec, {"day": "Monday"}, "en")
    except NotDone as error:
        if error.refused:
            return f"refused {fit_to_say(error.reasons)}".strip()
        return "unknown" if error.unsure and changes else "failed"
    return "done"


@pytest.mark.parametrize("body", REFUSALS, ids=str)
def test_a_refusal_is_one_in_any_envelope(body):
    assert [verdict(wrap(body)) for wrap in ENVELOPES] == [f"refused {FULL}."] * len(ENVELOPES)


@pytest.mark.parametrize(
    "body",
    [False, "false", "failed", {"result": False}, {"updated": 0}, {"body": '{"ok": false}'}],
    ids=str,
)
def test_a_refusal_needs_no_reason(body):
    assert verdict(body) == "refused"


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        *[(status, {"message": FULL}, f"refused {FULL}.") for status in (400, 402, 404, 409, 422)],
        (400, {"day": [FULL]}, f"refused {FULL}."),
        (409, FULL, f"refused {FULL}."),
        (409, None, "refused"),
        (422, "<h1>Unprocessable</h1>", "refused"),
        (401, {"message": "Please sign in"}, "failed"),
        (404, {"detail": "Not found."}, "failed"),
        (429, {"message": "Slow down a little"}, "failed"),
        (500, {"message": FULL}, "unknown"),
        (500, {"message": "The calendar timed out"}, "unknown"),
        (202, {"success": True}, "unknown"),
    ],
)
def test_a_status_is_read_with_its_reason(status, body, expected):
    assert verdict(body, status) == expected


@pytest.mark.parametrize(
    "body",
    [
        {"status": "pending"},
        {"success": True, "booking": {"id": 7, "status": "awaiting_approval"}},
        {"success": True, "booking": {"id": 7, "status": "rejected"}},
        {"success": True, "errors": ["No slot was held"]},
        {"data": {"book": None}},
        {"data": {"book": False}},
        {"data": {"book": {"booking": None, "userErrors": []}}},
        {"data": {"book": {"id": 7}}, "errors": [{"message": "No email was sent"}]},
        {"results": [{"success": True}, {"success": False}]},
        {"available": False},
        {"success": None},
        {"data": {}},
        {"booking_id": None, "day": "Monday"},
        {"status": "not_confirmed"},
        {"booking": {"status": "rejected"}, "customer": {"id": 1}},
        {"message": FULL},
        {"message": "Your request is being processed."},
        {"message": "Ce créneau est déjà réservé"},
        {"message": "It wasn't saved", "request_id": "a1"},
        {"message": "Thank you. That slot is taken."},
        {"status": 0, "msg": "Slot full"},
        {"status": "cancelled"},
        {"outcome": "slot_taken"},
        {"outcome": "slot_taken", "next_free": "Friday"},
        {"data": {"book": {"code": 17}}, "meta": {"took": 3}},
        {"result": "slot_taken"},
        {"acknowledged": True, "matchedCount": 0, "modifiedCount": 0},
        {"success": True, "affected_rows": 0},
        "Try another day",
        0,
        -1,
    ],
    ids=str,
)
def test_a_reply_that_shows_neither_leaves_the_outcome_unknown(body):
    assert verdict(body) == "unknown"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("book_fitting", True),
        ("book_fitting", None),
        ("book_fitting", 4812),
        ("book_fitting", {"message": "Booked! An email will be sent."}),
        ("book_fitting", {"errorCode": "0", "errorMessage": "Success"}),
        ("book_fitting", {"error": {"code": 0, "message": "success"}, "data": {"id": 1}}),
        ("book_fitting", {"code": 0, "msg": "ok", "data": None}),
        ("book_fitting", {"message": "Votre essayage est confirmé."}),
        ("book_fitting", {"message": "See you soon", "booking": {"at": "10:00"}}),
        ("book_fitting", {"status": "B", "day": "Monday"}),
        ("book_fitting", {"status": "B", "id": 7}),
        ("book_fitting", {"matchedCount": 1, "modifiedCount": 1, "upsertedCount": 0}),
        ("refund_order", {"id": 7, "type": "full"}),
        ("annuler_commande", {"status": "cancelled"}),
        ("book_fitting", {"success": True, "data": None, "error": None, "errors": []}),
        ("book_fitting", {"id": 7, "error": {"code": 0, "message": ""}, "cancelled": False}),
        ("book_fitting", {"id": 7, "code": 412, "available": False}),
        ("book_fitting", {"data": {"book": {"booking": {"id": 7}, "userErrors": []}}}),
        ("book_fitting", {"summary": "It is booked. It cannot be moved."}),
        ("cancel_order", {"status": "cancelled"}),
        ("cancel_order", {"status": "cancelled", "refund_id": None}),
        ("cancel_order", {"status": "cancelled", "refund": None}),
        ("empty_basket", {"items": []}),
        ("cancel_order", {"id": 7, "status": "cancelled", "payment": {"status": "failed"}}),
        ("decline_quote", {"status": "declined"}),
        ("unsubscribe", {"subscribed": False, "message": "Sorry to see you go."}),
    ],
    ids=str,
)
def test_what_a_change_reports_is_no_refusal(name, body):
    assert verdict(body, name=name) == "done"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"status": "failed"}, "done"),
        ({"status": "pending"}, "done"),
        ({"payment": "p1", "status": "failed", "error": "Card declined"}, "done"),
        ({"data": {"id": "p1", "amount": 3, "success": False}}, "done"),
        ({"available": False, "error": None, "errors": []}, "done"),
        (False, "done"),
        ({"success": False, "message": "No such card"}, "refused No such card."),
        ({"data": {"status": "error", "message": "No such card"}}, "refused No such card."),
        ({"data": {"card": None}, "errors": [{"message": "Database is down"}]}, "failed"),
    ],
    ids=str,
)
def test_a_lookup_may_report_a_failure_without_being_one(body, expected):
    assert verdict(body, changes=False) == expected


@pytest.mark.parametrize(
    ("test", "body", "expected"),
    [
        ("booking.id", {"booking": {"id": 7}}, "done"),
        ("booking.id", {"booking": {"id": ""}}, "unknown"),
        ("booking.id", {"booking": {"id": 7}, "success": False}, "refused"),
        ("code = 0", {"code": 0, "data": None}, "done"),
        ("held = true", {"held": True}, "done"),
        ("state = B, C", {"state": "c"}, "done"),
        ("state = B, C", {"state": "X"}, "unknown"),
        ("status = pending", {"status": "pending"}, "done"),
    ],
)
def test_the_success_test_must_be_met(test, body, expected):
    assert verdict(body, success=[test]) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [({"ref": "A1"}, "done"), ({"ref": ""}, "unknown"), ({"ok": 1}, "unknown"), (None, "unknown")],
)
def test_a_reply_must_have_the_fields_of_its_template(body, expected):
    assert verdict(body, reply="Booked for {day} as {ref}.") == expected


@pytest.mark.parametrize(
    "reason",
    [
        "DAY_FULL",
        "Bad Request",
        'Traceback (most recent call last):\n  File "shop.py"',
        "Call to a member function save() on a booking",
        "<b>That day</b> is full",
        "See https://shop.example/help",
        "Write to shop.example for help",
        "Could not open /var/lib/slots",
        "The key 9f8e7d6c5b4a3210 was refused",
        "Card 4111 1111 1111 1111 was declined",
        "Invalid API key",
        "Very " * 50 + "full",
    ],
)
def test_a_reason_for_a_programmer_is_not_said(reason):
    assert fit_to_say([reason]) == ""


@pytest.mark.parametrize(
    "reason",
    [
        "We close at 5:30 p.m. on 24/12. Please choose another day.",
        "Order CMD-1042 (£12.50) has already shipped!",
        "Ce créneau n’est plus disponible.",
    ],
)
def test_a_plain_reason_is_said(reason):
    assert fit_to_say([reason]) == reason


NAMES = st.sampled_from(["data", "ok", "status", "error", "errors", "message", "id", "booked"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(NAMES, JSON))
def test_nothing_beside_a_false_flag_makes_it_a_success(body):
    assert verdict(body | {"success": False}).startswith("refused")


@pytest.fixture
def book(declare, web):
    def build(**more):
        http = {"method": "POST", "url": web.url, "keep": ["day"]}
        return declare(type="function", name="book", http=http, **more)

    return build


def test_the_whole_reply_is_judged_before_any_field_is_dropped(book, web, use):
    config = book(success="ref")

    web.answers({"day": "Monday", "ref": "A1"})
    assert use(config) == {"day": "Monday"}
    web.answers({"day": "Monday", "ref": "A1", "success": False})
    assert use(config, language="fr")["message"] == "Cela n’a malheureusement pas pu être fait."


@pytest.mark.parametrize("key", ["summary", "message", "note", "answer", "remarque"])
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("We are closed that day, nothing was booked.", "refused"),
        ("Thanks for asking. Your fitting has not been booked.", "refused"),
        ("It wasn't booked.", "refused"),
        ("Sorry, we have no fitter then.", "refused"),
        ("We are closed on Mondays.", "unknown"),
        ("Nous sommes fermés ce jour-là.", "unknown"),
        ("Merci. Rien n’a été réservé.", "unknown"),
        ("Aucun créneau n'a été réservé.", "unknown"),
        ("Your fitting is booked. See you then.", "done"),
    ],
)
def test_a_servers_words_are_read_under_any_key(key, words, expected):
    said = f"refused {words}" if expected == "refused" else expected
    assert verdict({key: words}, reply="Your fitting is booked.") == said


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("book_fitting", {"id": 4, "state": "cancelled"}, "unknown"),
        ("book_fitting", {"booking": {"id": 4, "booking_state": "EXPIRED"}}, "unknown"),
        ("book_fitting", {"id": 4, "cancelled": True}, "unknown"),
        ("reserver", {"id": 4, "etat": "annulé"}, "unknown"),
        ("book_fitting", {"ok": True, "note": "Nothing was booked."}, "unknown"),
        ("book_fitting", {"id": 4, "notes": ["Nothing was booked."]}, "unknown"),
        ("book_fitting", {"note": "Our fitter is away"}, "unknown"),
        ("book_fitting", {"id": 4, "note": "Booked, and no email was sent."}, "done"),
        ("cancel_fitting", {"id": 4, "state": "cancelled"}, "done"),
        ("cancel_fitting", {"id": 4, "state": "booked"}, "unknown"),
        ("cancel_fitting", {"summary": "It is cancelled. Nothing was refunded."}, "done"),
    ],
    ids=str,
)
def test_a_reply_is_read_against_what_the_tool_is_for(name, body, expected):
    assert verdict(body, name=name) == expected


def test_a_template_may_show_that_a_tool_cancels():
    assert verdict({"id": 4, "state": "cancelled"}, name="drop", reply="It is cancelled.") == "done"


@pytest.mark.parametrize(
    ("output", "template"),
    [
        ({"summary": "Our fitter is away that week."}, ""),
        ({"summary": "Booked for Tuesday instead.", "id": 4}, ""),
        ({"summary": "Booked for Monday."}, "It is booked."),
        ({"summary": "Fitting: Jane Doe", "id": 4}, "It is booked."),
        ({"id": 4}, "It is booked."),
    ],
)
def test_a_template_gives_way_to_a_summary_that_it_might_contradict(output, template):
    spec = ToolSpec("book_fitting", "", {}, True, reply={"en": "It is booked."})
    assert reply_template(spec, output, "en") == template


def test_a_summary_is_kept_when_the_reply_has_none_of_the_fields_to_keep(book, web, use):
    web.answers(reply := {"summary": "Our fitter is away that week."})

    assert use(book()) == reply


def test_a_status_of_the_shops_own_is_done_with_other_evidence():
    body = {"status": "B"}
    assert verdict(body) == verdict(body, reply="Booked for {day}.") == "unknown"
    assert verdict(body, 201) == verdict(body, reply="It is {status}.") == "done"


@pytest.mark.parametrize(
    ("text", "status", "code"),
    [(b"OK\n", 200, None), (b"Created", 201, None), (b"<p>Sign in", 200, "outcome_unknown")],
)
def test_a_change_may_answer_with_a_plain_word(book, web, use, text, status, code):
    web.answers(text, status)

    assert use(book()).get("error") == code


def test_staff_get_the_whole_reason_without_credentials(book, web, use):
    web.answers(b"Key s3cret-key failed\0 at postgres://shop:hunter2@db, password=hunter3", 409)

    output = use(book(secret="s3cret-key"))

    assert output["message"] == "I'm afraid that could not be done."
    assert output["staff_note"] == (
        "Key ******** failed at postgres://shop:********@db, password=********"
    )


def test_a_success_test_is_exported_as_it_is_imported(book):
    assert export_declaration(book(success="status=booked"))["success"] == ["status = booked"]
    assert export_declaration(book())["success"] == ["status = booked"]
    assert "success" not in export_declaration(book(success=[]))
    with pytest.raises(DeclarationError, match=r"success: .* is not a field"):
        book(success=["status > 3"])


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ({"success": False, "message": FULL}, "refused"),
        ({"error": FULL}, "refused"),
        ({"error": "day_full", "message": FULL}, "day_full"),
        (False, "refused"),
        ({"status": "pending"}, "outcome_unknown"),
        ({"booking": object()}, "outcome_unknown"),
        ({"success": True, "error": None}, None),
        ("See you on Monday.", None),
        ({"summary": "See you on Monday."}, None),
    ],
)
def test_a_python_tool_is_judged_like_a_server(add_tool, use, answer, code):
    def book(context):
        return answer

    assert use(add_tool(book, changes_things=True)).get("error") == code


@pytest.mark.parametrize(("changes", "code"), [(True, "outcome_unknown"), (False, "failed")])
def test_a_python_tool_that_crashes_may_have_made_its_change(add_tool, use, changes, code):
    def book(context):
        raise KeyError("confirmation")

    assert use(add_tool(book, changes_things=changes))["error"] == code


@pytest.mark.parametrize("error", [KeyError("day"), OutboundError("It broke off.", unsure=True)])
def test_a_read_back_that_crashes_has_changed_nothing(add_tool, error):
    def book(context):
        return "Booked."

    def ask(context):
        raise error

    tool = toolbox_for([add_tool(book, read_back=ask)]).tools["book"]

    assert running.read_back(tool, ToolContext(), {}).code == "failed"
