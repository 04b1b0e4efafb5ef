"""Which sentence a caller hears, and how sure the documents are of it."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.tools import files
from tests.tools.documents.test_documents import split
from tools.definitions.spec import Knows
from tools.documents import library, subjects
from tools.documents.search import knows, search
from tools.language import embedding, packs
from tools.models import Document
from voiceapp.demo import loading

SAMPLES = Path(__file__).with_name("samples")
SHOPS = Path(__file__).parents[2] / "benchmarks" / "shops" / "development"
TERMS = {
    "Delivery": "Parcels arrive within 4 days. Uncollected ones are held for 10 days.",
    "Refunds": "We refund you within 5 days of receiving your return.",
    "Your rights": "Please read this part. You have 30 days to change your mind.",
}


def offered(output):
    assert output["error"] == "no_answer"
    return output["offer_arguments"]["query"]


@pytest.fixture
def sample(add):
    return lambda name: add(name, (SAMPLES / name).read_bytes())


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How long does delivery take?", "Delivery takes 2-3 days and costs $4.95."),
        ("um, hello, do you ship abroad please", "We ship to every country in Europe."),
        ("Can I return an opened item?", "No. Opened items cannot be returned."),
        ("How much is delivery?", "Delivery takes 2-3 days and costs $4.95."),
        ("Do you ship to Australia?", "We ship to every country in Europe."),
    ],
)
def test_a_faq_is_sure_of_its_own_questions_and_the_usual_ones(sample, ask, question, answer):
    sample("policy.md")

    assert knows(question, "en", ["default"]) >= Knows.SURELY
    assert ask(question)["summary"] == answer


def test_when_we_deliver_is_not_where(sample, ask):
    sample("policy.md")

    assert knows("When do you deliver?", "en", ["default"]) < Knows.SURELY
    assert ask("How long is delivery to Spain?")["summary"].startswith("Delivery takes 2-3 days")


@pytest.mark.parametrize(
    "words", ["Where is my order?", "I want a refund", "Has my refund been paid?", "yes", ""]
)
def test_words_about_the_callers_own_order_are_never_surely_known(add, words):
    add("terms.md", files.markdown(TERMS))

    assert knows(words, "en", ["default"]) < Knows.SURELY


@pytest.mark.parametrize(
    "faq",
    [
        "**Who are you?** Two sisters\n\n**Why tea?** We love it.",
        "Q: Who are you?\nA: Two sisters.\nQ: Why tea?\nA: We love it.",
        "- Who are you? Two sisters.\n- Why tea? We love it.",
        "## 1. Who are you?\nTwo sisters\n\nWhy tea?\n\nWe love it.",
    ],
)
def test_a_question_is_found_however_it_is_laid_out(add, ask, faq):
    add("faq.md", faq.encode())

    assert ask("who are you")["summary"] == "Two sisters."
    assert ask("Why tea?")["summary"] == "We love it."


@pytest.mark.parametrize(
    "question",
    ["How many days do I have to send something back?", "How long is the return period?"],
)
def test_a_rule_is_told_from_its_neighbours(add, ask, question):
    add("terms.md", files.markdown(TERMS))

    assert ask(question)["summary"] == "You have 30 days to change your mind."


@pytest.mark.parametrize("question", ["How much is delivery?", "Do you ship to Australia?"])
def test_a_subject_that_nothing_covers_has_no_answer(add, ask, question):
    add("terms.md", files.markdown(TERMS))

    assert knows(question, "en", ["default"]) < Knows.PROBABLY
    assert ask(question)["error"] == "no_answer"


def test_a_language_model_is_shown_what_came_nearest(add, ask):
    add("terms.md", files.markdown(TERMS))

    assert ask("How much is delivery?")["related"][0]["text"] == TERMS["Delivery"]


def test_a_pages_preamble_is_not_its_policy(sample, ask):
    sample("saved_page.html")

    assert ask("What is your return policy?")["summary"] == (
        "No returns on opened tins: We cannot take back a tin once its seal is broken."
    )


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.md", "| Zone | Price |\n|-|-|\n| Europe | 9 euros |"),
        ("a.html", "<table><tr><td>Zone<td>Price<tr><td>Europe<td>9 euros</table>"),
    ],
)
def test_a_tables_header_is_no_passage(name, table):
    assert split(name, table.encode()) == [("", "Zone: Europe, Price: 9 euros.")]


def test_a_title_is_said_only_if_someone_gave_it(db, embedder, ask):
    for title, opening in (("", "We refund"), ("our terms", "According to our terms: We refund")):
        library.index(library.add_document("faq_en.md", files.markdown(TERMS), title=title).pk)

        assert ask("How long do refunds take?")["summary"].startswith(opening)


def test_each_half_of_a_bilingual_file_answers_in_its_language(add, ask):
    halves = {
        "en": "You can pay for all of your orders with PayPal.",
        "fr": "Vous pouvez payer vos commandes avec PayPal.",
    }
    add("both.md", "\n\n".join(halves.values()).encode())

    assert {code: ask("PayPal", language=code)["summary"] for code in halves} == halves


def test_the_demos_policies_give_way_to_the_shops_own(sample, ask):
    loading.load()
    assert "5 euros" in ask("How much is delivery?")["summary"]

    sample("policy.md")

    assert "$4.95" in ask("How much is delivery?")["summary"]
    assert ask("What are your opening hours?")["error"] == "no_answer"
    assert ask("Quels sont vos horaires ?", language="fr")["error"] == "no_answer"


def test_loading_the_demo_again_updates_only_its_own_policies(add):
    loading.load()
    Document.objects.filter(file_name="demo-returns.md").update(content=b"An older text.")
    add("demo-shopping.md", b"The shop's text.")

    loading.load()

    assert bytes(Document.objects.get(file_name="demo-returns.md").content).startswith(b"# Returns")
    assert bytes(Document.objects.get(file_name="demo-shopping.md").content) == b"The shop's text."


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_demo_covers_every_usual_subject(db, language):
    embedding.prepare(language)
    loading.load()
    subjects = packs.read(language, "subjects.subjects").values()
    questions = [each["asks"].split(" | ")[0] for each in subjects if "says" in each]

    assert [each for each in questions if knows(each, language, ["default"]) < Knows.SURELY] == []
    assert all(search(each, language, ["default"], 1)[0].excerpt for each in questions)


def kitchen_faq(add, language):
    shop = tomllib.loads((SHOPS / "homeware.toml").read_text("utf-8"))[language]
    embedding.prepare(language)
    add("faq.md", shop["kitchen"]["text"].encode())
    return shop["questions"]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_question_on_no_subject_or_on_another_gets_no_passage(add, ask, language):
    questions = kitchen_faq(add, language)

    for question in questions["no_subject"] + questions["other"]:
        assert "summary" not in ask(question, language=language), question


@pytest.mark.parametrize(
    ("language", "question", "start"),
    [
        ("en", "How much is that, and how long does delivery take?", "Standard delivery is £3.95"),
        ("en", "Do you give me a label?", "You have 45 days from delivery. Email us and we will"),
        ("fr", "La livraison met combien de jours ?", "La livraison standard coûte 4,90"),
        ("fr", "Il est garanti combien de temps ?", "Les poêles sont couvertes dix ans"),
    ],
)
def test_a_short_answer_is_said_whole_but_for_its_yes(add, ask, language, question, start):
    kitchen_faq(add, language)

    assert ask(question, language=language)["summary"].startswith(start)


def test_an_excerpt_does_not_open_with_a_pronoun(add, ask):
    delivery = "Standard delivery is £4. It takes 3 days. Express delivery takes 1 day."
    add("terms.md", files.markdown({"Delivery": delivery}))

    assert ask("How long does delivery take?")["summary"] == (
        "Standard delivery is £4. It takes 3 days."
    )
    assert ask("How long does express delivery take?")["summary"] == "Express delivery takes 1 day."


def test_the_usual_delivery_is_no_answer_on_express(add, ask):
    add("terms.md", files.markdown(TERMS))

    assert "summary" not in ask("Do you do next day delivery?")


def test_a_labelled_question_needs_no_question_mark():
    assert split("a.txt", b"Q: Shipping\nA: It is free.") == [("Shipping", "It is free.")]


def test_calls_that_start_together_share_the_table_of_subjects():
    subjects._tables.cache_clear()
    [vector] = embedding.embed([question := "Do you ship abroad?"], "en")

    with ThreadPoolExecutor(4) as pool:
        asked = list(pool.map(subjects.asked, [question] * 4, [vector] * 4, ["en"] * 4))

    assert len({each.subject for each in asked}) == 1


BIKES = {
    "What warranty do bikes have?": "Frames are guaranteed for five years.",
    "Do you sell gift cards?": "Yes, from 20 euros.",
    "Do you rent bikes by the day?": "Yes, we rent bikes for €25 a day.",
    "Do you deliver on Saturdays?": "Yes, between 9 and 1.",
    "How much does delivery cost?": "Delivery costs £3.50 in the UK.",
    "Which countries do you deliver to?": "We deliver to the United Kingdom and France only.",
    "Which payment methods do you accept?": "We accept Visa and PayPal.",
}


def test_a_faq_is_silent_on_another_matter_with_the_same_thing(add, ask):
    add("faq.md", files.markdown(BIKES))

    for question in [
        "Do you sell bikes?",
        "Do you repair bikes?",
        "Do you have bikes?",
        "Do you accept gift cards?",
        "My gift card doesn't work",
    ]:
        assert "summary" not in ask(question), question


def test_a_faqs_yes_is_only_for_its_own_question(add, ask):
    add("faq.md", files.markdown(BIKES))

    assert ask("Can I hire a bicycle?")["summary"] == "Yes, we rent bikes for €25 a day."
    assert offered(ask("Do you rent skis by the day?")) == "Do you rent bikes by the day?"
    assert offered(ask("Do you deliver on Sundays?")) == "Do you deliver on Saturdays?"


def test_a_price_a_place_and_a_way_to_pay_are_told_apart(add, ask):
    add("faq.md", files.markdown(BIKES))

    for question, start in [
        ("How much is delivery to Belfast?", "Delivery costs"),
        ("How much is postage to Scotland?", "Delivery costs"),
        ("How much is postage for a jersey?", "Delivery costs"),
        ("How much is postage to Belgium?", "We deliver to"),
        ("Well, I'll have it sent to my daughter's. What's the postage?", "Delivery costs"),
        ("Can I pay with Klarna?", "We accept"),
    ]:
        assert ask(question)["summary"].startswith(start), question
    assert "summary" not in ask("How much is delivery to France?")


def test_a_faqs_question_tells_which_delivery_its_price_is_for(add, ask):
    faq = {"Do you ship to Canada?": "Yes, for $20.", "Do you do express delivery?": "Yes, for $9."}
    add("faq.md", files.markdown(faq))

    assert offered(ask("How much is shipping to Japan?")) == "Do you ship to Canada?"
    assert "$9" in ask("How much is express delivery?")["summary"]


def test_the_price_of_delivery_is_found_in_french(add, ask):
    price, countries = "La livraison coûte 4,90 €.", "Nous livrons uniquement en France."
    embedding.prepare("fr")
    faq = {"Combien coûte la livraison ?": price, "Dans quels pays livrez-vous ?": countries}
    add("faq.md", files.markdown(faq))

    for question, answer in [
        ("Bon, je ferai livrer à Lille chez ma fille. C'est combien les frais de port ?", price),
        ("Non, je veux juste le prix de la livraison en France.", price),
        ("C'est combien les frais de port pour la Belgique ?", countries),
    ]:
        assert ask(question, language="fr")["summary"] == answer, question


def test_a_faq_is_silent_on_another_use_of_its_thing(add, ask):
    answer = "All our steel and cast iron pans work on induction hobs. Copper pans do not."
    add("faq.md", files.markdown({"Are your pans suitable for induction hobs?": answer}))

    for question in [
        "Can copper pans go in the dishwasher?",
        "Can copper pans go in the oven?",
        "Are cast iron pans dishwasher safe?",
    ]:
        assert "summary" not in ask(question), question
    assert ask("Do copper pans work on induction?")["summary"] == answer
    assert ask(offered(ask("Will they work on my induction cooker?")))["summary"] == answer


def test_the_days_to_report_a_breakage_are_no_delivery_time(add):
    faq = "## My jug arrived broken. What should I do?\n\nSend us a photo within 7 days.\n"
    add("faq.md", faq.encode())

    assert not knows("How long does delivery take?", "en", ["default"])


TEA = {
    "Can I return tea?": "Unopened tea can be returned within 14 days.",
    "Can I put the cast iron teapot in the dishwasher?": "No. Rinse it by hand.",
    "Do you sell decaf tea?": "Yes, and rooibos, which has no caffeine.",
    "3. Kettle warranty": "Kettles are guaranteed for two years.",
    "International orders": "Delivery to Europe costs £12.",
    "Postage": "Delivery costs £3.",
}


@pytest.mark.parametrize(
    ("question", "entry"),
    [
        ("Can I return a teapot?", "Can I return tea?"),
        ("Do you sell coffee?", "Do you sell decaf tea?"),
        ("Can the mug go in the dishwasher?", "Can I put the cast iron teapot in the dishwasher?"),
        ("How long is the warranty on the scales?", "3. Kettle warranty"),
    ],
)
def test_a_rule_for_other_goods_is_offered_and_not_said(add, ask, question, entry):
    add("faq.md", files.markdown(TEA))

    assert offered(ask(question)) == entry
    assert ask(entry)["summary"] == TEA[entry]


def test_an_offer_names_its_question_or_heading(add, ask):
    add("faq.md", files.markdown(TEA))

    assert ask("Can I return a teapot?")["message"] == (
        "I'm not sure about that. Would you like our answer to “Can I return tea”?"
    )
    assert ask("Are the scales guaranteed?")["message"].endswith("under “Kettle warranty”?")


def test_a_rule_that_fits_the_question_is_said_at_once(add, ask):
    add("faq.md", files.markdown(TEA | {"Returns": "You may return any item within 30 days."}))

    for question, start in [
        ("Can I return a teapot?", "You may return any item"),
        ("Can I send back some tea?", "Unopened tea"),
        ("How long is the warranty?", "Kettles are guaranteed"),
        ("What does it cost to have a teapot delivered?", "Delivery costs £3"),
    ]:
        assert ask(question).get("summary", "").startswith(start), question


def test_a_question_on_nothing_in_the_faq_gets_no_offer(add, ask):
    add("faq.md", files.markdown(TEA))

    assert "offer" not in ask("Is there anywhere to park?")


def test_goods_that_no_exception_names_get_the_rule_and_its_exception(add, ask):
    rule, exception = "You have 21 days to return a purchase.", "Reeds cannot be returned."
    add("faq.md", files.markdown({"Returns": rule, "Hygiene": exception}))

    assert ask("Can I return a metronome?")["summary"] == f"{rule} {exception}"
    assert ask("Can I return reeds?")["summary"] == exception
