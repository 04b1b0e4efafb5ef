"""An urgent report keeps its order, and stays one case. The callers' words are model-written."""

import pytest

from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case, Order
from tests.support.desk import signed_in
from tests.support.scripts import CAMILLE, ELSE, PASS_ON, RINGS_AGAIN, Script, faults_in, play
from voiceapp.calls.models import Call
from voiceapp.demo import loading
from voiceapp.mail import customers
from voiceapp.mail.models import Email

CUT = "The handle came off the teapot and cut my hand, I'm bleeding"
PROVED = f"{CUT}. Order 1034, postcode 75011"
NEWS = "Any news on my injury report? Order 1034"
CALL_BACK = "yes | 07700 900777 | yes"
RUDE = "I want to make a complaint about your rude delivery driver"
BURNT = "Je me suis brûlée avec votre théière"
URGENT = {"urgent": True}
WAITING = "Your request is waiting for our team. I have added this call *. *?"
CALLS = {
    "en": [
        Script(PROVED, "*. * with order CMD-1034. *. *. *?", "question CMD-1034", has=URGENT),
        Script(
            f"{CUT}. Order 1034", "*. *. *. *. To check that the order is yours, *.", "question"
        ),
        Script(f"{CUT}. Order 1034 | 75011", files="question CMD-1034", keeps="bleeding"),
        Script(f"{CUT}. Order 1034, postcode 99999", files="question", has=URGENT),
        Script(f"{CUT}. Order 1034, postcode 99999 | 75011", files="question CMD-1034"),
        Script(f"{CUT}. Order 1034 | no | {CALL_BACK}", files="callback", has=URGENT),
        Script(f"{CUT}, I rang 999", "*. *. *. *. Would you like us to call you back?", "question"),
        Script(f"{CUT} | no", f"All right. {ELSE}", "question"),
        Script(f"{PROVED} | yes | no", f"All right. {ELSE}", "question CMD-1034"),
        Script(f"{PROVED} | yes | {CALL_BACK}", files="callback CMD-1034", has=URGENT, keeps="cut"),
        Script(
            f"{PROVED} | {RINGS_AGAIN} | {NEWS}, postcode 75011",
            f"*. {WAITING}",
            "question CMD-1034",
        ),
        Script(f"{PROVED} | {RINGS_AGAIN} | {NEWS} | 75011", WAITING, "question CMD-1034"),
        Script(
            f"{PROVED} | {RINGS_AGAIN} | Any news on order 1034? Postcode 75011",
            "*. *. *. From an earlier call: Your request is waiting for our team.",
            "question CMD-1034",
        ),
        Script(f"{RUDE} | no", f"*. With no way to reach you, *. {PASS_ON}"),
        Script(f"{RUDE} | He swore at me | yes", files="question", keeps="swore"),
        Script(f"{RUDE} | no | yes", f"*. {ELSE}", "question", has={"contact": ""}, keeps="rude"),
    ],
    "fr": [
        Script(f"{BURNT}, commande 1034, code postal 75011", files="question CMD-1034"),
        Script(f"{BURNT}, commande 1034 | 75011", "Merci. J'ai ajouté *. *?", "question CMD-1034"),
        Script(f"{BURNT} | non", "Très bien. Puis-je vous aider *?", "question"),
        Script(
            f"{BURNT}, commande 1034 | 75011 | {RINGS_AGAIN}"
            " | Des nouvelles de ma blessure ? Commande 1034, code postal 75011",
            files="question CMD-1034",
        ),
        Script(
            "Je veux faire une réclamation, votre livreur a été grossier | non | oui",
            files="question",
        ),
    ],
}


@pytest.fixture
def staff(operator):
    return signed_in(operator)


@pytest.mark.parametrize("language", CALLS)
def test_whole_calls(agent, language):
    assert faults_in(agent, language, CALLS[language]) == ""


def test_an_order_that_exists_sounds_like_one_that_does_not(agent):
    loading.load()
    real, unreal = (play(agent, "en", Script(f"{CUT}. Order {n}"))[0][1] for n in (1034, 8034))
    assert real == unreal


def test_a_guests_report_does_not_join_a_signed_in_customers(agent):
    loading.load()
    play(agent, "en", Script(f"{CUT}. Order 1042", email=CAMILLE))
    [(_turn, answer)] = play(agent, "en", Script(f"{CUT}. Order 1042, postcode 75011"))
    assert "waiting" not in answer
    cases = Case.objects.filter(order__number="CMD-1042")
    assert sorted(case.identity_confirmed for case in cases) == [False, True]


def test_news_of_a_closed_report_is_told(agent):
    loading.load()
    play(agent, "en", Script(PROVED))
    change_case(Case.objects.get(), state="done", outcome="We have recalled it")
    [(_turn, answer)] = play(agent, "en", Script(f"{NEWS}, postcode 75011"))
    assert "Here is their message: We have recalled it." in answer


def test_a_later_calls_callback_is_no_second_urgent_case(agent):
    loading.load()
    turns = f"{PROVED} | {RINGS_AGAIN} | {NEWS}, postcode 75011 | yes | {CALL_BACK}"
    play(agent, "en", Script(turns))
    assert set(Case.objects.values_list("kind", "urgent")) == {
        ("question", True),
        ("callback", False),
    }


def test_the_link_to_a_case_that_was_joined_leads_to_the_earlier_one(agent, staff):
    loading.load()
    play(agent, "en", Script(f"{PROVED} | {RINGS_AGAIN} | {NEWS} | 75011"))
    case = Case.objects.get()
    assert "injury report" in case.events.get().text
    assert staff.get(f"/desk/inbox/{case.pk + 1}/").url == f"/desk/inbox/{case.pk}/"
    assert staff.get(f"/desk/inbox/{case.pk + 2}/").status_code == 404


def test_staff_attach_an_order_and_can_undo_it(agent, staff, smtp):
    loading.load()
    call = Call.objects.create(agent=agent, email="other@example.com")
    case = file_case("question", words=CUT, call_id=str(call.pk), identity_confirmed=True)
    page = f"/desk/inbox/{case.pk}/"
    assert "No order has that number." in staff.post(page, {"order": "8034"}).text

    assert "CMD-1034" in staff.post(page, {"order": "1034"}, follow=True).text
    staff.post(page, {"order": "1042"})
    customers.send_receipts(Case.objects.all())
    case.refresh_from_db()
    assert (case.order, case.identity_confirmed) == (Order.objects.get(number="CMD-1034"), False)
    assert not Email.objects.filter(to=case.order.email).exists()

    staff.post(f"/desk/inbox/changes/{case.events.get().pk}/undo/")
    case.refresh_from_db()
    assert (case.order, case.identity_confirmed) == (None, True)
