from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.talk import ready_made_tools
from tools.definitions.spec import Knows, ToolSpec
from tools.language import embedding
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.language_switch import asked_for
from voiceapp.providers.builtin.understanding.meaning import Remark
from voiceapp.providers.builtin.understanding.training import MAX_EXAMPLES


def understanding(language="en", *added):
    embedding.prepare(language)
    return Understanding([*ready_made_tools(), *added], language)


@pytest.mark.parametrize(
    ("language", "text", "tool"),
    [
        ("en", "could you tell me where my parcel has got to", "check_order"),
        ("en", "i need to cancle myorder", "request_cancellation"),
        ("en", "I never got my refund", "check_order"),
        ("en", "do you charge for cancelling?", "search_documents"),
        ("en", "Hi. I ordered a kettle. It came broken. I want my money back.", "request_return"),
        ("en", "My order is late and I want to cancel it", "request_cancellation"),
        ("en", "I don't want to cancel, I just want to know where it is", "check_order"),
        ("en", "i dont want to cancel i just want to know where it is", "check_order"),
        ("en", "dont cancel where is it", "check_order"),
        ("en", "did you cancel my order", "check_order"),
        ("en", "I don't want to talk to a robot", "transfer_to_operator"),
        ("fr", "je veux pas annuler je veux juste savoir où elle est", "check_order"),
        ("fr", "je veux pas parler à un robot", "transfer_to_operator"),
        ("fr", "je ne veux plus ma commande", "request_cancellation"),
        ("fr", "je n'ai pas recu mon colis", "report_problem"),
        ("fr", "vous livrez au Luxembourg ?", "delivery_schedule"),
        ("fr", "je ne veux plus de cette commande", "request_cancellation"),
    ],
)
def test_a_request_finds_its_tool(language, text, tool):
    assert understanding(language).read(text).tools == (tool,)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Please don't cancel my order"),
        ("en", "I don't want to return it"),
        ("en", "don't change the address"),
        ("en", "I never asked to cancel my order"),
        ("en", "I don't want a refund"),
        ("en", "I don't want to speak to a person"),
        ("fr", "annulez pas"),
        ("fr", "je ne veux pas de remboursement"),
        ("fr", "Ne l'annulez pas"),
        ("fr", "je ne veux pas le renvoyer"),
    ],
)
def test_a_refusal_is_no_request(language, text):
    meaning = understanding(language).read(text)

    assert (meaning.tools, meaning.remark) == ((), Remark.NEVER_MIND)


@pytest.mark.parametrize("text", ["who painted the Mona Lisa in 1503", "?!", "👍"])
def test_a_remark_out_of_scope_is_left_alone(text):
    assert understanding().read(text).remark is Remark.OUT_OF_SCOPE


def test_five_examples_win_over_ready_made_ones_on_the_same_subject():
    examples = [
        "When is the store open?",
        "What time do you close today?",
        "Opening hours",
        "Is the shop open on Sunday?",
        "What time does the branch open?",
    ]
    read = understanding("en", ToolSpec("hours", "", {}, examples={"en": examples})).read

    assert read("What are your opening hours?").tools == ("hours",)
    assert read("What are your delivery hours?").tools == ("delivery_schedule",)


def test_a_tool_with_no_examples_is_chosen_by_its_description():
    tool = ToolSpec("getLoyaltyPoints", "Gives the balance of a customer's loyalty points.", {})

    assert understanding("en", tool).read("how many loyalty points have I got").tools == (
        tool.name,
    )


def test_english_examples_serve_a_french_caller(stock_tool):
    meaning = understanding("fr", stock_tool()).read("La bouilloire bleue est-elle en stock ?")

    assert meaning.tools == ("check_stock",)


def test_examples_past_the_limit_are_not_read():
    examples = ["Gift wrap this"] * MAX_EXAMPLES + ["Who painted the Mona Lisa?"]
    tool = ToolSpec("wrap", "", {}, examples={"en": examples})

    assert understanding("en", tool).read(examples[-1]).tools == ()


def test_an_agent_may_have_no_tools():
    embedding.prepare("en")

    assert Understanding([], "en").read("Where is my order?").tools == ()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text(max_size=80))
def test_any_text_has_one_meaning(text):
    meaning = understanding().read(text)

    assert sum(map(bool, (meaning.intents, meaning.remark, meaning.maybe))) == 1


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Can we speak French, please?", "fr"),
        ("Parlez-vous français ?", "fr"),
        ("en français s'il vous plaît", "fr"),
        ("English, please", "en"),
        ("I don't speak English", "fr"),
        ("je ne parle pas français", "en"),
        ("Do you speak Spanish?", "es"),
        ("Do you deliver to French Guiana?", ""),
        ("How do you say cat in French?", ""),
        ("I'd like to return the French press", ""),
    ],
)
def test_a_language_is_asked_for_in_any_of_ours(text, language):
    assert asked_for(text, ["en", "fr"])[0] == language


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "The headphones won't charge"), ("fr", "la batterie ne charge plus")],
)
def test_a_flat_battery_is_no_payment_problem(language, text):
    meaning = understanding(language).read(text)
    assert "payment" not in [intent.choice for intent in (*meaning.intents, *meaning.maybe)]


@pytest.mark.parametrize(
    ("question", "tool"),
    [
        ("Can you send my order as a gift?", "search_documents"),
        ("My yarn has a knot in it. Is it faulty?", "search_documents"),
        ("Where is my order?", "check_order"),
        ("Can you cancel my order 1042?", "request_cancellation"),
    ],
)
def test_a_faqs_own_question_gives_way_only_to_a_look_up_or_a_named_order(question, tool):
    tools = [replace(each, knows=lambda *_: Knows.ITS_OWN) for each in ready_made_tools()]

    assert Understanding(tools, "en").read(question).tools == (tool,)


@pytest.mark.parametrize("text", ["Can I bring my dog?", "Can I get in with a wheelchair?"])
def test_a_question_that_is_only_a_little_like_a_request_starts_none(text):
    assert understanding().read(text).remark is Remark.OUT_OF_SCOPE


@pytest.mark.parametrize(
    ("what", "then"), [("order", "request_cancellation"), ("subscription", "")]
)
def test_only_the_request_that_was_asked_about_is_offered_after_its_policy(what, then):
    tools = [replace(each, knows=lambda *_: Knows.ITS_OWN) for each in ready_made_tools()]

    [intent] = Understanding(tools, "en").read(f"How do I cancel my {what}?").intents

    assert (intent.tool, intent.then) == ("search_documents", then)
