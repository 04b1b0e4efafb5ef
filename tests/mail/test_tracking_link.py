"""Asking for the tracking link. The callers' words are model-written."""

import pytest

from orders.models import Order, Shipment, Shop
from orders.store.records import OrderRecord, ShipmentRecord
from orders.store.writing import save_orders
from orders.tracking.links import link_to
from tests.orders.conftest import Caller
from tests.support.scripts import CAMILLE, Script, play
from tools.definitions.toolbox import toolbox_for
from voiceapp.demo import loading
from voiceapp.mail.models import Email

TOOL = "email_tracking_link"
PARCEL = ShipmentRecord("DPD", "155", tracking_url="https://dpd.example/?a=1&b=155")
PROOF = {"order_number": "1042", "postcode": "75011"}
ASKING = {
    "en": [
        "Could you send me a tracking link by email? | 1042 | 75011",
        "Where is my order? | 1042 | 75011 | Can I get the tracking link?",
        "Please email the tracking link for order 1042 to eve@example.com | 75011",
    ],
    "fr": [
        "Vous pouvez m'envoyer le lien de suivi par mail ? | 1042 | 75011",
        "Renvoyez-moi le tracking | 1042 | 75011",
        "Où est ma commande ? | 1042 | 75011 | Je pourrais avoir le lien de suivi ?",
    ],
}


@pytest.fixture
def ask(add_order, add_call):
    def ask(parcels=(PARCEL,), email="ana@example.com", call=None, **given):
        add_order(postcode="75011", email=email, shipments=parcels)
        return Caller(str((call or add_call()).pk)).run(TOOL, **PROOF | given)

    return ask


@pytest.mark.parametrize(("language", "opening"), [("en", "I am emailing"), ("fr", "J'envoie")])
def test_the_engine_sends_it_to_the_orders_address(smtp, agent, language, opening):
    loading.load()
    for turns in ASKING[language]:
        assert play(agent, language, Script(turns))[-1][1].startswith(opening), turns
    subject = {"en": "Track your order", "fr": "Suivez votre commande"}[language]
    emails = [(email.to, email.subject) for email in Email.objects.all()]
    assert emails == [(CAMILLE, f"{subject} · CMD-1042")] * len(ASKING[language])


def test_the_number_is_still_read_out_and_a_guest_hears_of_the_email(smtp, agent):
    loading.load()
    turns = "What's the tracking number for 1042?"
    assert "DEMO1042" in play(agent, "en", Script(turns, email=CAMILLE))[-1][1]
    assert "ask me to email" in play(agent, "en", Script(f"{turns} | 75011"))[-1][1]
    assert not Email.objects.exists()


@pytest.mark.parametrize("language", ASKING)
def test_with_no_email_url_there_is_no_such_tool_and_the_number_is_told(agent, language):
    loading.load()
    assert TOOL not in toolbox_for(agent.tools.all()).tools
    for turns in ASKING[language][:2]:
        heard = play(agent, language, Script(turns.removesuffix(" | 75011"), email=CAMILLE))
        assert any("DEMO1042" in answer for _turn, answer in heard), heard
    cannot = {"en": "I can't email it to you.", "fr": "Je ne peux pas vous l’envoyer par e-mail."}[
        language
    ]
    for turns in ASKING[language][:2]:
        assert cannot in play(agent, language, Script(turns))[-1][1], turns


def test_a_hosted_model_sends_it_through_a_worker(smtp, add_order, provider, dial):
    add_order(postcode="75011", shipments=(PARCEL,))
    provider.will_call(TOOL, **PROOF)
    answer = dial().ask("Email me the tracking link")
    assert "I am emailing the tracking link to the address on order CMD-1042." in answer
    assert "DPD 155\nhttps://dpd.example/?a=1&b=155\n" in smtp.wait_for("ana@example.com")


def test_a_call_sends_it_once_and_an_address_gets_five_a_day(smtp, ask, add_call):
    call = add_call()
    assert ask(call=call) == ask(call=call)
    assert [ask().get("error") for _ in range(5)] == [None] * 4 + ["too_many_emails"]
    assert Email.objects.filter(state="waiting").count() == 5


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"postcode": "99999"}, "not_verified"),
        ({"email": ""}, "it has none"),
        ({"parcels": ()}, "nothing to send"),
    ],
)
def test_it_says_why_it_sends_nothing(smtp, ask, given, says):
    assert says in str(ask(**given))
    assert not Email.objects.exists()


def test_a_rehearsal_sends_nothing(smtp, ask, add_call):
    assert "rehearsal" in ask(call=add_call(is_rehearsal=True))["summary"]
    assert not Email.objects.exists()


def test_with_no_link_it_promises_only_the_number(smtp, ask):
    assert "the tracking number to" in ask([ShipmentRecord("Upsilon", "155")])["summary"]


def test_a_known_carriers_page_stands_in_for_the_shops_link():
    parcel = Shipment(carrier="UPS Ground", tracking_number="1Z 9&x")
    assert link_to(parcel) == "https://www.ups.com/track?tracknum=1Z%209%26x"


def test_a_corrected_number_drops_the_old_link(db):
    for parcel in (PARCEL, ShipmentRecord("DPD", "156")):
        parcels = (parcel._replace(external_id="1"),)
        save_orders(Shop.default(), [OrderRecord("1", status="shipped", shipments=parcels)])
    shipment = Order.objects.get().shipments.get()
    assert (shipment.tracking_number, shipment.tracking_url) == ("156", "")
