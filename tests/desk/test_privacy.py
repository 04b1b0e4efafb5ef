import re
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.contrib.messages import get_messages
from django.core.files.base import ContentFile
from django.utils import timezone

from orders.access import lookup
from orders.cases.filing import file_case
from orders.cases.handling import add_note, change_case
from orders.models import (
    Case,
    CaseEvent,
    Customer,
    EarlyUpdate,
    Enquiry,
    Erasure,
    Order,
    Shop,
    Upload,
)
from orders.privacy.erasures import email_digest
from orders.store.records import OrderRecord, ShipmentRecord
from orders.store.writing import save_orders
from tests.support.caller import identity
from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.desk import inbox
from voiceapp.desk.history import search
from voiceapp.desk.models import AuditEvent, IndexedCall, PrivacyKeys
from voiceapp.desk.privacy import index
from voiceapp.desk.privacy.selection import token_of

URL = "/desk/customers/"
LANDLINE = "+442079460123"
FROM_HOME = {"channel": "phone", "address": LANDLINE}


class Page:
    """The list as it is shown, with its buttons."""

    def __init__(self, client, query):
        self.client, self.query = client, query
        self.show(client.post(URL, {"customer": query}))

    def show(self, response):
        self.text = response.text
        self.listed = re.findall(r'name="listed" value="([^"]+)"', self.text)
        boxes = re.findall(r'name="item" value="([^"]+)"([^>]*)>', self.text)
        self.ticked = {token for token, rest in boxes if "checked" in rest}
        self.unticked = {token for token, _ in boxes} - self.ticked

    def untick(self, *items):
        self.ticked -= tokens(*items)
        return self

    def press(self, action):
        data = {"customer": self.query, "action": action, "item": sorted(self.ticked)}
        return self.client.post(URL, data | {"listed": self.listed})

    def export(self):
        return self.press("export").json()

    def erase(self):
        return [str(each) for each in get_messages(self.press("erase").wsgi_request)]


def tokens(*items):
    return set(map(token_of, items))


def callback(call, phone=LANDLINE):
    return inbox.file_callback(call, phone)


@pytest.fixture
def find(staff):
    """It searches before the index is brought up to date and after, and the two must agree."""

    def find(query="Ana@Example.com"):
        before = Page(staff, query)
        index.update()
        page = Page(staff, query)
        assert (page.ticked, page.unticked) == (before.ticked, before.unticked)
        return page

    return find


@pytest.fixture
def order(add_order):
    return add_order(name="Ana Désirée O'Neil", phone="020 7946 0123", postcode="N1 9GU")


@pytest.fixture
def hers(order, add_call):
    signed_in = add_call("signed in", email="ana@example.com", recorded=True)
    return [
        order.customer,
        order,
        Case.objects.create(order=order, kind="return", sending="pending"),
        signed_in,
        callback(signed_in),
        add_call("proved", {"name": "check_order"}, order=order),
        add_call("by phone", **FROM_HOME),
        add_call("I'm Ana O'Neil, about order ten forty-two"),
        ToolRun.objects.create(call_id=uuid4(), arguments={"order_number": "1042"}),
    ]


@pytest.mark.parametrize(
    "query", ["Ana@Example.com", "+44 20 7946 0123", "oneil, ANA desiree", "cmd-1042", "#1042"]
)
def test_any_of_their_details_finds_all_that_is_theirs(find, hers, add_call, add_order, query):
    add_call("I am diana@example.com", order=add_order("CMD-10425", "diana@example.com"))
    page = find(query)
    assert (page.ticked, page.unticked) == (tokens(*hers), set())


def test_an_export_holds_what_is_ticked(find, hers):
    data = find("1042").untick(hers[5]).export()
    assert data["customer"] == "ana@example.com"
    assert [order["number"] for order in data["orders"]] == ["CMD-1042"]
    assert [request["kind"] for request in data["requests"]] == ["return"]
    said = [call["transcript"][0]["text"] for call in data["calls"]]
    assert said == ["signed in", "by phone", "I'm Ana O'Neil, about order ten forty-two"]
    assert data["calls"][0]["callbacks"][0]["phone"] == LANDLINE


def test_erasure_takes_it_all_for_good_and_counts_it(find, hers, add_order):
    search.index_all()
    assert find().erase() == [
        "Erased. Customer records: 1. Orders: 1. Cases: 2. Calls: 4. Tool runs outside calls: 1."
    ]
    for model in (Customer, Order, Case, Call, ToolRun, Enquiry, IndexedCall, PrivacyKeys):
        assert not model.objects.exists()
    assert not Path(hers[3].recording.path).exists()
    assert add_order() is None
    assert "ana" not in str(AuditEvent.objects.values().get(action="erase"))


def test_what_came_after_the_list_was_shown_is_not_erased(find, order, add_call):
    listed = add_call(order=order)
    page = find()
    later = add_call(email="ana@example.com")
    callback(listed)
    assert page.erase()[1].endswith("was not ticked. Calls: 1.")
    assert set(Call.objects.all()) == {listed, later}


def test_a_shared_landline_leaves_the_other_customer_alone(find, order, add_order, add_call):
    bos = add_order("CMD-7", "bo@example.com", name="Bo Lund", phone=LANDLINE)
    signed_in = add_call(email="bo@example.com", **FROM_HOME)
    calls = [signed_in, add_call(order=bos, **FROM_HOME), add_call("hello", **FROM_HOME)]
    task, named = callback(signed_in), add_call("It's Ana O'Neil", **FROM_HOME)
    page = find()
    assert page.ticked == tokens(order.customer, order, named)
    assert page.unticked == tokens(bos, task, *calls)
    assert "Signed in as someone else: bo@example.com" in page.text
    page.erase()
    assert (set(Call.objects.all()), Case.objects.get()) == (set(calls), task)


@pytest.mark.parametrize("query", ["020 7946 0123", "Ana Désirée O'Neil"])
def test_nothing_is_ticked_when_several_customers_fit(find, order, add_order, add_call, query):
    other = add_order("CMD-7", "bo@example.com", name=order.name, phone=order.phone)
    call = add_call(order=order)
    page = find(query)
    assert page.ticked == set()
    assert page.unticked == tokens(order, order.customer, other, other.customer, call)
    assert 'name="customer" value="bo@example.com"' in page.text


@pytest.mark.parametrize("query", ["Ana", "Cy Young", "07700 900999"])
def test_part_of_a_name_or_a_gifts_recipient_ticks_nothing(find, order, add_order, query):
    gift = add_order("CMD-8", name="Cy Young", phone="07700900999")
    page = find(query)
    assert (page.ticked, page.unticked) == (set(), tokens(order.customer, order, gift))


def test_a_call_by_a_gifts_recipient_starts_unticked(find, order, add_order, add_call):
    add_order("CMD-2077", name="Cy Young", phone="07700900999")
    call = add_call("Cy Young here, about 2077", channel="phone", address="+447700900999")
    assert find().unticked == tokens(call)


def test_a_search_that_fits_very_many_asks_for_more(find, add_order):
    for n in range(21):
        add_order(str(n), f"{n}@example.com", name="Ana Roy")
    assert "fits too many customers" in find("Roy").text


def test_a_stranger_who_left_their_number_is_not_exported(find, order, add_call):
    task = callback(stranger := add_call("Ring me about my own parcel"))
    page = find()
    assert page.unticked == tokens(stranger, task)
    assert (page.export()["calls"], page.export()["inbox"]) == ([], [])


def test_a_caller_with_no_orders_is_found_by_their_number(find, add_call):
    theirs = [add_call(**FROM_HOME), ring_back := add_call(), callback(ring_back)]
    callback(add_call(channel="phone", address="+441619460123"), "01619460123")
    assert find("(020) 7946-0123").ticked == tokens(*theirs)


def test_a_customer_with_no_email_is_exported_and_erased_for_good(find, add_order, add_call):
    zoe = {"email": "", "name": "Zoë Roy"}
    first = add_order("7001", postcode="75011", phone="06 39 98 12 34", **zoe)
    second, namesakes = add_order("7002", postcode="75011", **zoe), add_order("7003", **zoe)
    call = add_call(order=second)
    page = find("+33639981234")
    assert (page.ticked, page.unticked) == (tokens(first, second, call), tokens(namesakes))
    assert [order["number"] for order in page.export()["orders"]] == ["7001", "7002"]
    assert page.erase() == ["Erased. Orders: 2. Calls: 1."]
    parcel = OrderRecord("7002", shipments=(ShipmentRecord("UPS"),), parcels_only=True)
    assert save_orders(Shop.default(), [OrderRecord("#7001", **zoe), parcel]) == {"erased": 2}


def test_erasing_one_order_neither_deletes_nor_blocks_another(find, order, add_order):
    kept = add_order("CMD-9")
    erased, not_erased = find().untick(kept).erase()
    assert erased == "Erased. Orders: 1."
    assert not_erased.endswith("Customer records: 1.")
    assert add_order("CMD-9", postcode="E1 6AN").postcode == "E1 6AN"
    assert add_order("CMD-1042") is None


def test_an_unticked_request_keeps_its_order(find, hers, order):
    find().untick(hers[2]).erase()
    assert Case.objects.get().order == order


def test_a_kept_call_is_not_indexed_by_an_erased_order(find, order, add_call):
    call = add_call("hello", order=order)
    search.index_all()
    find().untick(call).erase()
    assert IndexedCall.objects.get().words == " hello "


@pytest.mark.parametrize(
    "moment",
    [
        "this is ANA DESIREE ONEIL",
        "it's Ana O’Neil's parcel",
        "O'Neil, Ana",
        "where is cmd1042?",
        "order #1042.",
        "it is 1, 0, 4, 2",
        "one oh four two",
        "one thousand and forty-two",
        "la commande mille quarante-deux",
        "ring 020 7946 0123",
        "+442079 460123",
        "oh two oh seven nine four six oh one two three",
        "email:ANA@example.com,thanks",
        "it's ana at example dot com",
        {"kind": "unanswered", "text": "Is 1042 dishwasher safe?"},
        {"name": "crm", "arguments": {"order": {"id": 1042}}},
        {"name": "crm", "output": {"card": "Ana\nana@example.com"}},
    ],
)
def test_a_mention_is_listed_for_the_admin_to_judge(find, order, add_call, moment):
    call = add_call(moment)
    assert find().unticked == tokens(call)


def test_what_only_looks_alike_is_not_listed(find, order, add_call):
    for text in ("order 10425", "21042", "INV-1042", "Diana O'Neil", "Ana O'Neill", "it's Ana"):
        add_call(text)
    for email in ("a.na@example.com", "jo.ana@example.com", "ana@example.com.au"):
        add_call(f"I am {email}", email=email)
    page = find()
    assert page.ticked | page.unticked == tokens(order, order.customer)


def test_a_waiting_file_and_an_early_parcel_can_be_erased(find, db):
    shop = Shop.default()
    early = EarlyUpdate.objects.create(shop=shop, key="77", record=[])
    file = ContentFile(b"number\n77", "orders.csv")
    upload = Upload.objects.create(shop=shop, file=file, exported_at=timezone.now())
    page = find("#77")
    assert (page.ticked, page.unticked) == (tokens(early), tokens(upload))
    page.ticked |= page.unticked
    page.erase()
    assert not (EarlyUpdate.objects.exists() or Path(upload.file.path).exists())


def test_erasure_cuts_off_a_live_call(fake_xai, dial, find):
    caller = dial(identity=identity("ana@example.com"))
    caller.ask("Hello")
    find().erase()
    caller.is_hung_up_on()
    assert not (Call.objects.exists() or Entry.objects.exists())


@pytest.mark.parametrize("query", ["nobody@example.com", "Bo Lund", "123", "0000000"])
def test_finding_nothing_is_not_called_an_erasure(find, hers, query):
    page = find(query)
    assert "Nothing was found" in page.text
    assert "Nothing was done" in page.press("erase").text
    assert not AuditEvent.objects.exists()


@pytest.mark.parametrize("token", ["user:1", "order:", "order:x", "call:1042", "order:" + "9" * 30])
def test_a_garbled_list_erases_nothing(find, order, token):
    page = find()
    page.ticked.add(token)
    assert "not understood" in page.press("erase").text
    assert Order.objects.exists()


def test_a_case_with_no_order_goes_with_their_call(find, order, add_call):
    call = add_call(email="ana@example.com")
    case = file_case("data_request", words="Send me my data", call_id=str(call.pk))
    others = file_case("question", words="Hello", call_id=str(add_call().pk))
    page = find()
    assert (page.ticked, page.unticked) == (tokens(order.customer, order, call, case), set())
    assert [each["words"] for each in page.export()["inbox"]] == ["Send me my data"]
    page.erase()
    assert Case.objects.get() == others


def test_a_case_whose_call_has_gone_takes_two_clues(find, order):
    hers = file_case("question", name="Ana O'Neil", contact="020 7946 0123")
    anyones = file_case("question", contact="ana@example.com")
    file_case("question", contact="0161 946 0123")
    page = find()
    assert (page.ticked, page.unticked) == (tokens(order.customer, order, hers), tokens(anyones))


def test_a_caller_with_no_orders_is_found_by_the_email_that_they_left(find, add_call):
    call = add_call("I have a question")
    case = file_case("question", contact="Cy@example.com", call_id=str(call.pk))
    search.index_all()
    page = find("cy@example.com")
    assert page.ticked == tokens(call, case)
    page.untick(call).erase()
    assert not search.find("cy@example.com")


@pytest.mark.parametrize("query", ["7001", "Bo Lund"])
def test_a_placeholder_email_does_not_make_strangers_one_customer(find, add_order, add_call, query):
    nobody = "noemail@example.com"
    bos, cys = add_order("7001", nobody, name="Bo Lund"), add_order("7002", nobody, name="Cy Young")
    his_call = add_call(order=bos, email=nobody)
    add_call(order=cys, email=nobody)
    page = find(query)
    assert (page.ticked, page.unticked) == (tokens(bos, his_call), set())
    page.erase()
    assert (Order.objects.get(), Customer.objects.get().name) == (cys, "")
    assert add_order("7003", nobody)
    assert add_order("7001", nobody) is None
    assert "stands for no email address" in find(nobody).text


def test_a_placeholder_that_was_erased_blocks_no_import(add_order):
    Erasure.objects.create(digest=email_digest("none@example.com"), at=timezone.now())
    assert add_order("7001", "none@example.com")


def test_signing_in_with_a_placeholder_owns_no_order(add_order):
    order = add_order("7001", "guest@example.com")
    assert not lookup.orders_of_call(uuid4(), "Guest@example.com")
    assert not lookup.owns(SimpleNamespace(email="guest@example.com"), order)


@pytest.mark.parametrize("query", ["Pat Jones", "07700 900111", "7002"])
def test_an_order_under_another_name_starts_unticked(find, add_order, add_call, query):
    lees = add_order("7001", name="Lee Jones", phone="07700900222")
    pats = add_order("7002", name="Pat Jones", phone="07700900111")
    also_pats = add_order("7003", name="P. Jones")
    pats_call = add_call(email=pats.email, order=pats)
    doubtful = [add_call(order=lees), add_call(email=pats.email)]
    page = find(query)
    assert page.ticked == tokens(pats, also_pats, pats_call)
    assert page.unticked == tokens(lees, lees.customer, *doubtful)
    assert "Under another name: Lee Jones" in page.text
    assert "Lee" not in str(page.export())
    assert find(pats.email).unticked == set()


def test_a_phone_of_two_people_with_one_email_ticks_nothing(find, add_order):
    add_order("7001", name="Lee Jones", phone=LANDLINE)
    add_order("7002", name="Pat Jones", phone=LANDLINE)
    assert find(LANDLINE).ticked == set()


def test_namesakes_in_different_streets_are_two_customers(find, add_order, add_call):
    john = {"name": "John Smith", "postcode": "YO1 7HH"}
    elm = add_order("B-5001", "john1@example.com", address="1 Elm St", **john)
    either = add_order("B-5002", "", **john)
    birch = add_order("B-5008", "", address="200 Birch Ave", **john)
    add_call(email=elm.email)
    page = find("B-5008")
    assert (page.ticked, page.unticked) == (tokens(birch), tokens(elm, either))

    next_door = add_order("B-5009", "", address="1 elm st.", **john)
    page = find("B-5009")
    assert tokens(elm, next_door) <= page.ticked
    assert "Same email address" not in page.text


def test_what_an_erasure_kept_is_counted_and_can_still_be_erased(find, order, add_call):
    task = callback(call := add_call("Ring me back"))
    page = find()
    page.show(page.press("erase"))
    assert "2 listed matches were kept" in page.text
    assert "Anyone could have left this number" in page.text
    assert (page.ticked, page.unticked) == (set(), tokens(call, task))
    page.ticked = tokens(task)
    page.show(page.press("erase"))
    assert "1 listed match was kept" in page.text
    page.ticked = page.unticked
    page.erase()
    assert not (Call.objects.exists() or Case.objects.exists())


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("Søren O'Brien-Weiß", "Soren OBrien Weiss"),
        ("Soren OBrien Weiss", "Søren O’Brien-Weiß"),
        ("Anne-Marie Łęcka", "Annemarie Lecka"),
        ("Đorđe Ærø", "dorde aero"),
    ],
)
def test_a_name_is_found_however_it_is_spelled(find, add_order, add_call, stored, written):
    order, call = add_order(name=stored), add_call(f"This is {written}.")
    page = find(written)
    assert (page.ticked, page.unticked) == (tokens(order, order.customer), tokens(call))
    assert find(order.email).unticked == tokens(call)


def test_a_cases_notes_and_outcome_are_exported_and_erased_with_it(staff, operator, add_order):
    case, other = file_case("delivery_problem", order=add_order()), file_case("question")
    add_note(case, "She sounded upset", operator)
    change_case(case, by=operator, state="done", outcome="We sent another")
    add_note(other, "This may be ana@example.com", operator)
    page = Page(staff, "ana@example.com")
    assert token_of(other) in page.unticked

    [exported] = page.export()["requests"]
    assert exported["outcome"] == "We sent another"
    note, change = exported["history"]
    assert (note["text"], change["changes"]["state"]) == ("She sounded upset", ["open", "done"])
    page.erase()
    assert CaseEvent.objects.get().case == other
