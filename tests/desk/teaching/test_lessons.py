"""Teaching, trying and undoing a lesson. The questions and answers are model-written."""

from html import unescape

import pytest

from orders.models import Case
from tools import running
from tools.language import embedding
from tools.models import Document, Lesson, Passage, ToolConfig, ToolRun
from tools.registry import ToolContext
from voiceapp.calls.agents.profile import setup_for
from voiceapp.calls.models import Agent, Call
from voiceapp.desk.models import AuditEvent, Topic
from voiceapp.desk.teaching.saved_calls import Engine, SavedCall
from voiceapp.ready_made.installing import install
from voiceapp.ready_made.models import ShippedTool

NEW, LESSONS = "/desk/teaching/lessons/new/", "/desk/teaching/lessons/"
KNIVES, SHARPENING = "Do you sharpen knives?", "We sharpen any knife for five euros."
GUIDE = (
    "# Guide\n\n## Visiting\n\nFour-legged friends are welcome {}.\n\n## Paying\n\nWe take cards."
)
SEARCH = "search_documents"


def teach(client, questions, url=NEW, **fields):
    remedy = next((name for name in ("answer", "passage", "tool") if name in fields), "answer")
    return client.post(url, {"questions": questions, "remedy": remedy, **fields})


def met(turn, language="en"):
    """The tool that a new call chooses, and what it says."""
    agent = Agent.objects.named(None)
    result = Engine(agent, language).make(SavedCall(agent, language, turn, ""))
    return result.tool, result.said


def broken(response):
    return [each.call.turn for each in response.context["trial"].broken]


def test_an_answer_is_given_to_other_wordings_and_not_to_other_questions(supervisor):
    others = ["Do you sell knives?", "My knife arrived broken", "Do you repair kettles?"]
    before = list(map(met, others))
    assert teach(supervisor, KNIVES, answer=SHARPENING).status_code == 302
    for turn in (KNIVES, "Can I get my knife sharpened?", "Is there a knife sharpening service?"):
        assert met(turn) == (SEARCH, SHARPENING)
    assert list(map(met, others)) == before
    assert AuditEvent.objects.get().action == "teach"


def test_an_answer_on_one_country_is_not_given_for_another(supervisor):
    teach(supervisor, "Do you deliver to Norway?", answer="Yes, in ten days.")
    assert met("Can you ship to Norway?") == (SEARCH, "Yes, in ten days.")
    assert "ten days" not in met("Do you deliver to Spain?")[1]


@pytest.mark.parametrize(
    ("question", "answer", "same", "others"),
    [
        (
            "Do you rent bikes by the day?",
            "Yes, we rent bikes for €25 a day.",
            "Can I hire a bicycle for a day?",
            ["Do you sell bikes?", "Do you buy used bikes?", "Do you deliver bikes?"],
        ),
        (
            "Do you sell gift cards?",
            "Yes, from 20 euros.",
            "Can I buy a gift voucher?",
            ["My gift card doesn't work", "Do you take gift cards?", "Did you get my gift card?"],
        ),
        (
            "Do you offer a student discount?",
            "Yes, students get 10% off.",
            "Any deals for students?",
            ["Do you offer a senior discount?", "Is there a discount for nurses?"],
        ),
        (
            KNIVES,
            "Yes, we sharpen knives for £5.",
            "Do you offer knife sharpening?",
            ["Do you sell knife sharpeners?", "Do you have a knife sharpener?"],
        ),
        (
            "Do you oil chains?",
            "Yes, we oil chains for £5.",
            "Can I get my chain oiled?",
            ["Do you sell chain oil?", "Do you have a chain oiler?"],
        ),
        (
            "Do you have a wedding list service?",
            "Yes, we have a free wedding list service.",
            "Can I set up a wedding registry with you?",
            ["Do you have a mailing list?", "Do you sell wedding cake tins?"],
        ),
        (
            "Are dogs allowed in the shop?",
            "Yes.",
            "Can I bring my dog?",
            ["Are dogs not allowed?", "Can I bring my cat?", "Do you sell dog food?"],
        ),
    ],
)
def test_synonyms_get_the_answer_and_another_act_or_thing_does_not(
    supervisor, question, answer, same, others
):
    before = list(map(met, others))
    teach(supervisor, question, answer=answer)
    assert met(same) == (SEARCH, answer)
    assert list(map(met, others)) == before


def test_a_thing_may_be_set_up_or_go_by_another_name(supervisor):
    teach(supervisor, "Do you have a wedding list service?", answer=(answer := "Yes, for free."))
    for turn in ("Can I set up a wedding list with you?", "Do you have a wedding registry?"):
        assert met(turn) == (SEARCH, answer)


def test_a_question_that_is_only_near_hears_no_yes_or_no(supervisor):
    teach(supervisor, "Do you rent bikes?", answer="Yes, we rent bikes for €25 a day.")
    teach(supervisor, "Is engraving free?", answer="No, it costs five euros.")
    assert met("Can I rent a bike by the week?") == (SEARCH, "We rent bikes for €25 a day.")
    assert met("Do you do engraving?") == (SEARCH, "It costs five euros.")


def test_a_wording_in_another_language_is_refused_with_the_reason(supervisor):
    page = teach(supervisor, "Est-ce que vous louez des vélos ?", answer="Oui.").text
    assert "is in another language. Make it a new lesson, under French." in page
    assert not Lesson.objects.exists()


def test_the_audit_log_tells_what_was_taught_and_undone_and_names_nobody(supervisor):
    question = "It's ana lopez, ana@example.com, do you rent bikes to Rose?"
    teach(supervisor, question, answer="Yes, we rent bikes.")
    supervisor.post(f"{LESSONS}{Lesson.objects.get().pk}/undo/", {"anyway": ""})
    detail = "EN “It's … do you rent bikes to …?” → “Yes, we rent bikes.”"
    assert [each.detail for each in AuditEvent.objects.all()] == [detail] * 2


@pytest.mark.xdist_group("speech")
def test_a_lesson_serves_its_own_language(supervisor):
    embedding.prepare("fr")
    Agent.objects.update(languages=["en", "fr"])
    answer = "Nous aiguisons tout couteau pour cinq euros."
    french = {"language": "fr", "agent": Agent.objects.get().slug}
    teach(supervisor, "Est-ce que vous aiguisez les couteaux ?", answer=answer, **french)
    assert met("Je peux faire aiguiser mon couteau ?", "fr") == (SEARCH, answer)
    assert answer not in met(KNIVES)[1]
    teach(supervisor, "Vendez-vous des couvercles de rechange ?", answer="Oui.", **french)
    assert met("Vendez-vous des tabliers ?", "fr")[1] != "Oui."
    teach(supervisor, "Puis-je louer un vélo ?", answer="Oui, 25 € la journée.", **french)
    assert met("Vous faites la location de bicyclettes ?", "fr")[1] == "Oui, 25 € la journée."
    assert "25 €" not in met("Est-ce que vous vendez des vélos ?", "fr")[1]
    assert "a reason to change language" in teach(supervisor, "In French", answer="Yes.").text


@pytest.mark.xdist_group("speech")
def test_an_act_is_known_by_its_noun_and_not_by_its_implement(supervisor):
    embedding.prepare("fr")
    Agent.objects.update(languages=["en", "fr"])
    french = {"language": "fr", "agent": Agent.objects.get().slug}
    others = ["Vendez-vous des aiguiseurs de couteaux ?", "Est-ce que vous gravez les couteaux ?"]
    before = [met(each, "fr") for each in others]
    answer = "Oui, nous aiguisons les couteaux pour 5 euros."
    teach(supervisor, "Est-ce que vous aiguisez les couteaux ?", answer=answer, **french)
    teach(supervisor, "Vous émaillez les cocottes ?", answer="Oui, pour 9 euros.", **french)
    assert met("Faites-vous l'affûtage des couteaux ?", "fr")[1] == answer
    assert met("Faites-vous l'émaillage des cocottes ?", "fr")[1] == "Oui, pour 9 euros."
    assert met("Vous proposez un service d'aiguisage ?", "fr")[1].startswith("Nous aiguisons")
    assert [met(each, "fr") for each in others] == before


def test_a_hosted_model_gets_the_answer_from_the_search(supervisor, fake_xai, dial):
    teach(supervisor, KNIVES, answer=SHARPENING)
    fake_xai.will_call(SEARCH, query="Can I get my knife sharpened?")
    assert dial().ask("Can you make my knife sharp again?") == SHARPENING


def test_a_model_is_shown_an_answer_that_is_too_doubtful_to_say(supervisor, agent):
    teach(supervisor, KNIVES, answer=SHARPENING)
    result = running.run(
        Engine(agent, "en").tools[SEARCH], ToolContext(), {"query": "Do you sell knives?"}
    )
    assert result.code == "no_answer"
    assert result.json["related"] == [{"section": KNIVES, "text": SHARPENING}]


def test_a_turn_goes_to_the_tool_that_was_taught_even_after_an_upgrade(supervisor):
    turn = "My accountant needs the paperwork"
    teach(supervisor, "I need the paperwork for my accountant", tool="request_invoice")
    older = {"examples": {"en": ["Send me an invoice"]}}
    ToolConfig.objects.filter(name="request_invoice").update(**older)
    ShippedTool.objects.filter(name="request_invoice").update(fields=older)
    install()
    agent = Agent.objects.get()
    assert agent.tools.get(name="request_invoice").examples != older["examples"]
    assert met(turn)[0] == "request_invoice"
    (spec,) = (t for t in setup_for(agent, "xai", "en")[0].tools if t.name == "request_invoice")
    assert spec.declaration()["description"].endswith("“I need the paperwork for my accountant”")


def test_a_tools_lesson_takes_no_question_on_another_act(supervisor):
    teach(supervisor, "Do you rent bikes?", tool="leave_message")
    assert met("Can I rent a bike?")[0] == "leave_message"
    assert met("Do you sell bikes?")[0] != "leave_message"


def test_a_lesson_starts_no_change_that_the_caller_refuses(supervisor):
    teach(supervisor, "Scrap my order", tool="request_cancellation")
    assert met("Scrap my order")[0] == "request_cancellation"
    assert met("Don't scrap my order")[0] != "request_cancellation"


def test_a_passage_is_followed_into_a_new_version_of_its_document(supervisor, upload):
    upload(GUIDE.format("on a lead"))
    question, passage = "Can I bring my dog?", Passage.objects.get(heading="Visiting")
    offered = supervisor.post(NEW, {"action": "find", "words": "friends"}).context["form"]
    assert (offered.passages()[0], offered.errors) == (passage, {})
    teach(supervisor, question, passage=passage.pk)
    assert met("Is my dog welcome?") == (SEARCH, "Four-legged friends are welcome on a lead.")

    Document.objects.all().delete()
    upload(GUIDE.format("on Mondays").replace("Visiting", "In the shop"))
    assert met(question) == (SEARCH, "Four-legged friends are welcome on Mondays.")
    assert broken(supervisor.post(LESSONS)) == []

    upload("# Guide\n\n## Paying\n\nWe take cards.")
    assert "cards" not in met(question)[1]
    assert broken(supervisor.post(LESSONS)) == [question]
    assert teach(supervisor, KNIVES, answer=SHARPENING).status_code == 302  # it broke nothing


def test_what_a_lesson_would_break_is_shown_before_it_takes_effect(supervisor):
    teach(supervisor, KNIVES, answer=SHARPENING)
    shown = teach(supervisor, KNIVES, tool="leave_message", anyway="of another trial")
    assert (broken(shown), met(KNIVES)) == ([KNIVES], (SEARCH, SHARPENING))
    teach(supervisor, KNIVES, tool="leave_message", anyway=shown.context["trial"].digest)
    assert met(KNIVES)[0] == "leave_message"
    assert broken(supervisor.post(LESSONS)) == []

    supervisor.post(undo := f"{LESSONS}{Lesson.objects.last().pk}/undo/")
    assert met(KNIVES)[0] == "leave_message"
    supervisor.post(undo, {"anyway": ""})
    assert met(KNIVES) == (SEARCH, SHARPENING)


def test_a_lesson_that_takes_a_tools_own_example_is_held_back(supervisor, agent):
    example = agent.tools.get(name="request_return").examples["en"][0]
    assert broken(teach(supervisor, example, tool="request_invoice")) == [example]
    assert not Lesson.objects.exists()


def test_trying_a_lesson_does_and_keeps_nothing(supervisor, add_tool):
    runs = []

    def open_gate(context) -> dict:
        """Opens the gate."""
        runs.append(context)
        return {}

    add_tool(open_gate, examples={"en": ["Open the gate"]})
    trial = teach(supervisor, "Let me in", tool="open_gate", action="try").context["trial"]
    assert [(each.tool, each.has_passed) for each in trial.own] == [("open_gate", True)]
    assert trial.passed == trial.count
    assert not (runs or any(model.objects.exists() for model in (Lesson, Call, ToolRun, Case)))


def test_undoing_a_lesson_opens_its_question_again(supervisor, add_call):
    add_call(KNIVES, {"kind": "unanswered", "text": KNIVES})
    supervisor.get("/desk/teaching/")
    for _twice in range(2):
        teach(supervisor, KNIVES, f"/desk/teaching/{Topic.objects.get().pk}/", answer=SHARPENING)
    assert not supervisor.get("/desk/teaching/").context["rows"]
    supervisor.post(f"{LESSONS}{Lesson.objects.get().pk}/undo/", {"anyway": ""})
    assert KNIVES in supervisor.get("/desk/teaching/").text
    assert SHARPENING not in met(KNIVES)[1]


def test_bad_input_is_refused_with_its_cause_and_kept(supervisor):
    too_many = "\n".join(f"Question {number}" for number in range(11))
    for questions, fields, error in [
        ("???", {"answer": SHARPENING}, "Write the question in words."),
        (too_many, {"answer": SHARPENING}, "Give at most 10 lines"),
        (KNIVES, {"answer": " "}, "This field is required."),
        (KNIVES, {"answer": "a" * 501}, "at most 500 characters"),
        (KNIVES, {"passage": 999}, "That document has just changed."),
        (KNIVES, {"tool": "end_call"}, "Select a valid choice."),
    ]:
        page = teach(supervisor, questions, **fields).text
        assert error in page and questions in page
    assert not Lesson.objects.exists()


def test_a_card_number_is_not_kept(supervisor):
    teach(supervisor, "Can you sharpen knives on 4111 1111 1111 1111?", answer=SHARPENING)
    assert Lesson.objects.get().questions == ["Can you sharpen knives on ••••?"]


def test_a_lesson_that_names_a_customer_is_found_exported_and_erased(supervisor, staff, add_order):
    add_order(name="Ana Lopez")
    teach(supervisor, question := "It's Ana Lopez, do you sharpen knives?", answer=SHARPENING)
    search = {"customer": "ana@example.com"}
    assert question in unescape(staff.post("/desk/customers/", search).text)
    ticked = search | {"item": f"lesson:{Lesson.objects.get().pk}"}
    exported = staff.post("/desk/customers/", ticked | {"action": "export"}).json()
    assert exported["lessons"] == [{"questions": [question], "answer": SHARPENING}]
    staff.post("/desk/customers/", ticked | {"action": "erase"})
    assert not Lesson.objects.exists()
