"""What each tool reads back, and the case that it then files. The sentences are model-written."""

import pytest

from orders.cases.filing import file_case
from orders.models import Case
from orders.store.records import LineRecord

QUESTION = " Shall I pass that request on?"
TEAPOT, MUG, APRON = "Blue teapot", "Mug", "Linen apron"


def agree(caller, name, **arguments):
    """The read-back without its question, and what a yes to it files."""
    read_back = caller.read_back(name, **arguments)["read_back"]
    assert caller.run(name, **arguments)["status"] == "passed_on"
    return read_back.removesuffix(QUESTION), Case.objects.latest("pk")


@pytest.mark.parametrize("name", ["request_cancellation", "request_order_edit"])
@pytest.mark.parametrize(
    ("words", "named", "items"),
    [
        ("Cancel the apron", APRON, [APRON]),
        ("Remove one of the mugs", "1 Mug", [MUG]),
        ("Cancel everything except the mugs", f"{TEAPOT} and {APRON}", [TEAPOT, APRON]),
    ],
)
def test_cancelling_some_items_is_an_edit(ada, unshipped, name, words, named, items):
    wish, case = agree(ada, name, words=words)

    assert wish == f"You would like to remove {named} from order CMD-1042, and keep the rest."
    assert (case.kind, case.items, case.words) == ("order_edit", items, words)


@pytest.mark.parametrize(
    "words",
    [
        "Please remove one item, I still want the rest",
        "Cancel part of it",
        "Cancel my teapot order",
        "Cancel it but keep the teapot",
        "Can you change it to a large?",
    ],
)
def test_a_whole_cancellation_is_not_read_back_for_part_of_an_order(ada, unshipped, words):
    answer = ada.read_back("request_cancellation", words=words)

    assert answer["message"] == "Which items do you mean: Blue teapot, Mug or Linen apron?"


@pytest.mark.parametrize(
    "arguments",
    [
        {"words": "Cancel it, I ordered it by mistake"},
        {"words": "Cancel one of my orders"},
        {"words": "Cancel my teapot order", "items": "all of it"},
    ],
)
def test_a_whole_order_is_cancelled_when_that_is_meant(ada, unshipped, arguments):
    wish, case = agree(ada, "request_cancellation", **arguments)

    assert (wish, case.kind) == ("You would like to cancel order CMD-1042.", "cancellation")


@pytest.mark.parametrize(
    ("words", "wish"),
    [
        ("Change the apron to a large", "change Linen apron to a large, in order CMD-1042."),
        ("Can you add a tea towel to my order?", "add a tea towel to order CMD-1042."),
        ("Leave it with my neighbour", "for order CMD-1042 is: Leave it with my neighbour."),
    ],
)
def test_an_edit_is_read_back_with_what_is_wanted(ada, unshipped, words, wish):
    read_back, case = agree(ada, "request_order_edit", words=words)

    assert read_back.endswith(wish)
    assert (case.kind, case.detail) == ("order_edit", read_back)


def test_a_return_asks_which_items_and_files_those(ada, deliver):
    deliver()
    assert ada.read_back("request_return", reason="I want a refund")["ask"] == ["items"]

    wish, case = agree(ada, "request_return", reason="I want a refund", items="the last one")

    assert wish == "You would like a return or refund for Linen apron, from order CMD-1042."
    assert case.items == [APRON]


@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        ("The apron's too small, can I swap it?", "exchange"),
        ("Has my refund been paid?", "payment"),
        ("I was charged twice and want a refund", "payment"),
        ("Can you send me an invoice?", "invoice"),
        ("It never arrived, I want my money back", "delivery_problem"),
        ("I want to return the apron, when will I get my refund?", "return"),
    ],
)
def test_a_return_gives_way_to_what_the_caller_spoke_of(ada, deliver, reason, kind):
    deliver()

    assert agree(ada, "request_return", reason=reason)[1].kind == kind


def test_withdrawing_a_return_files_no_other(ada, deliver):
    deliver()

    answer = ada.read_back("request_return", reason="I want to cancel my return")

    assert answer["offer"] == "leave_message"


@pytest.mark.parametrize(
    ("days_ago", "name", "words", "kind"),
    [
        (2, "request_cancellation", {"words": "Cancel the apron"}, "return"),
        (2, "request_order_edit", {"words": "Change the apron to a large"}, "exchange"),
        (2, "request_order_edit", {"words": "It came late, swap the apron"}, "exchange"),
        (2, "request_cancellation", {"words": "It never came, cancel it"}, "delivery_problem"),
        (2, "request_address_change", {"words": "I have moved"}, "question"),
        (90, "request_return", {"reason": "Take back the teapot, it leaks"}, "item_problem"),
        (90, "request_exchange", {"words": "Swap the apron"}, "question"),
    ],
)
def test_what_cannot_be_done_ends_in_an_offer_that_works(ada, deliver, days_ago, name, words, kind):
    order = deliver(days_ago)
    refusal = ada.read_back(name, **words)

    _, case = agree(ada, refusal["offer"], **refusal["offer_arguments"])

    assert (case.kind, case.order, case.words) == (kind, order, *words.values())


def test_a_parcel_that_is_not_yet_due_gets_its_date_first(ada, ship):
    ship(3)

    wish, _ = agree(ada, "report_problem", kind="delivery_problem", words="It hasn't come")

    assert wish.startswith("I'm sorry about that. Your parcel is expected on ")


def test_an_injury_is_urgent_and_keeps_no_proof_or_card(stranger, deliver):
    deliver()
    words = "The teapot burnt my hand. It's SW1A 1AA, card 4111 1111 1111 1111"
    proof = {"order_number": "1042", "postcode": "SW1A 1AA"}

    _, case = agree(stranger, "report_problem", kind="item_problem", words=words, **proof)

    assert (case.items, case.urgent) == ([TEAPOT], True)
    assert case.words == "The teapot burnt my hand. It's ••••, card ••••"


def test_a_second_report_joins_the_first_unless_it_is_about_another_item(ada, calling, deliver):
    deliver()
    earlier = calling("an-earlier-call", email="ada@example.com")
    earlier.run("report_problem", kind="item_problem", words="The teapot is cracked")

    again = ada.read_back("report_problem", kind="item_problem", words="My teapot is broken")
    other = ada.read_back("report_problem", kind="item_problem", words="The apron is torn")

    assert again["read_back"].endswith("Shall I add this call to that request?")
    assert other["read_back"].endswith("Shall I pass that request on?")

    receipt = ada.run("report_problem", kind="item_problem", words="My teapot is broken")
    ada.run("add_to_request", words="It leaks too")

    assert "added this call to your earlier request" in receipt["summary"]
    case = Case.objects.get()
    assert case.words == "The teapot is cracked"
    assert [(event.call_id, event.text) for event in case.events.all()] == [
        ("adas-call", "My teapot is broken. It leaks too")
    ]


def test_a_second_report_in_one_call_adds_its_words_to_the_first(ada, deliver):
    deliver()
    agree(ada, "report_problem", kind="item_problem", words="The teapot is cracked")
    agree(ada, "report_problem", kind="item_problem", words="The teapot leaks too")

    assert Case.objects.get().words == "The teapot is cracked. The teapot leaks too"


def test_a_look_up_before_the_yes_does_not_swap_an_order_found_by_its_item(ada, add_order):
    add_order("1")
    add_order("2", lines=(LineRecord("Pan"),))
    ada.read_back("request_cancellation", words="Cancel the teapot")
    ada.check("2")

    assert ada.run("request_cancellation", words="Cancel the teapot")["order_number"] == "1"


def test_a_problem_with_no_number_reads_the_same_whether_or_not_an_order_is_found(calling, ship):
    order = ship(-3)
    asked = {"kind": "delivery_problem", "email": "ada@example.com"}

    right, wrong = (
        calling(postcode).run("report_problem", postcode=postcode, **asked)
        for postcode in ("SW1A 1AA", "N1 9GU")
    )

    assert right == wrong
    filed = Case.objects.order_by("pk").values_list("order", "contact")
    assert list(filed) == [(order.pk, "ada@example.com"), (None, "ada@example.com")]


def test_a_caller_who_fails_the_proof_can_leave_a_message(stranger, unshipped):
    stranger.check("1042", postcode="N1 9GU")
    words = "Order 1042 has not come"
    assert stranger.read_back("leave_message", words=words)["ask"] == ["contact"]

    wish, case = agree(stranger, "leave_message", words=words, contact="it's 07700 900456")

    assert wish.endswith("Our team can reach you on 07700900456.")
    assert (case.kind, case.order, case.words) == ("question", None, words)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "The boots are great but the zip on the jacket's bust"),
        ("en", "The boots look fine, the jacket doesn't"),
        ("en", "The boots came on their own. When does the jacket get here?"),
        ("en", "The boots arrived yesterday, where is the jacket?"),
        ("en", "The jacket arrived yesterday"),
        ("fr", "La tente ça va, mais la lampe ne s'allume pas."),
        ("fr", "La tente, ça va, mais la lampe est cassée"),
        ("fr", "La tente est arrivée hier, où est la lampe ?"),
        ("fr", "La lampe, ça va pas"),
    ],
)
def test_an_item_that_is_fine_or_has_come_is_left_out(calling, add_order, language, words):
    fine, faulty = {"en": ("Boots", "Jacket"), "fr": ("Tente", "Lampe")}[language]
    add_order(status="delivered", lines=(LineRecord(fine), LineRecord(faulty)))
    caller = calling(email="ada@example.com", language=language)

    assert agree(caller, "report_problem", kind="item_problem", words=words)[1].items == [faulty]


@pytest.mark.parametrize("kind", ["payment", "delivery_problem"])
@pytest.mark.parametrize("status", ["returned", "cancelled", "delivered"])
def test_a_missing_refund_is_about_the_order_that_awaits_one(ada, add_order, kind, status):
    owed = add_order("1", status=status)
    add_order("2", status="delivered")
    if status == "delivered":
        file_case("return", order=owed)
    words = "You've had it for weeks and I've not seen a penny"

    _, case = agree(ada, "report_problem", kind=kind, words=words)

    assert (case.kind, case.order) == ("payment", owed)


@pytest.mark.parametrize(
    "words",
    [
        "Please drop the apron and send everything else",
        "I added an apron by accident",
        "Change the apron to a large",
    ],
)
def test_an_edit_to_an_unshipped_order_is_no_item_problem(ada, unshipped, words):
    _, case = agree(ada, "report_problem", kind="item_problem", words=words)

    assert (case.kind, case.items) == ("order_edit", [APRON])


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "The driver says he left it in the porch, but we have no porch"),
        ("fr", "Le livreur dit l'avoir laissé au gardien, sauf qu'on n'a pas de gardien."),
    ],
)
def test_a_delivery_that_never_came_is_no_edit(calling, deliver, language, words):
    deliver()
    caller = calling(email="ada@example.com", language=language)

    assert agree(caller, "request_order_edit", words=words)[1].kind == "delivery_problem"


def test_a_late_parcel_with_no_number_asks_for_the_postcode(stranger, unshipped):
    answer = stranger.read_back("report_problem", kind="delivery_problem", email="bo@example.com")

    assert answer["ask"] == ["postcode"]


def test_what_was_read_back_is_filed_though_the_lines_have_changed(ada, unshipped):
    ada.read_back("request_cancellation", words="Cancel the apron")
    unshipped.lines.exclude(title=APRON).delete()

    ada.run("request_cancellation", words="Cancel the apron")

    assert list(Case.objects.values_list("kind", "items")) == [("order_edit", [APRON])]


def test_a_data_request_is_urgent(ada):
    wish, case = agree(ada, "request_data", words="Please delete my account")

    assert wish.startswith("You would like your personal data erased.")
    assert (case.kind, case.urgent, case.contact) == ("data_request", True, "ada@example.com")


def test_an_exchange_is_read_back_in_french(calling, add_order):
    add_order(status="shipped", placed_at=None, lines=(LineRecord("Tablier"), LineRecord("Bol")))
    caller = calling(email="ada@example.com", language="fr")

    answer = caller.read_back("request_exchange", words="Échangez le tablier contre un grand")

    assert answer["read_back"].startswith(
        "Vous souhaitez échanger Tablier, de la commande CMD-1042, contre un grand."
    )


def test_the_only_item_that_was_received_is_the_faulty_one(ada, deliver):
    deliver()

    _, case = agree(ada, "report_problem", kind="item_problem", words="I got the mug. It's cracked")

    assert case.items == [MUG]


def test_a_report_that_names_items_is_read_back_whatever_was_offered(ada, deliver):
    deliver()
    item = ada.read_back("report_problem", kind="item_problem", words="The teapot is cracked")
    payment = ada.read_back("report_problem", kind="payment", words="I paid twice")

    assert ("has_particulars" in item, "has_particulars" in payment) == (True, False)


def test_an_item_of_a_parcel_that_never_came_is_a_delivery_problem(ada, add_order):
    add_order(status="shipped")
    _, case = agree(ada, "report_problem", kind="item_problem", words="Still no sign of my teapot")

    assert (case.kind, case.items) == ("delivery_problem", [])
