"""The classes that the packs give the classifier, and the weights that it keeps."""

import asyncio
import threading
from collections import defaultdict

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.support.talk import ready_made_tools
from tools.definitions.form_fields import MOST_SENTENCES
from tools.definitions.spec import ToolSpec
from tools.language import embedding, packs
from voiceapp.providers.builtin.dialogue import policy
from voiceapp.providers.builtin.understanding import ridge
from voiceapp.providers.builtin.understanding.training import classifier_for, example_sets


def best(text, language, *added):
    embedding.prepare(language)
    return str(next(iter(classifier_for([*ready_made_tools(), *added], language).scores(text))))


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "Cancel the towels but send everything else", "request_order_edit"),
        ("en", "Was my cancellation accepted?", "check_order?case"),
        ("en", "Has my refund gone out?", "check_order?refund"),
        ("en", "I want to cancel my return", "leave_message"),
        ("en", "How do I return an item?", "search_documents"),
        ("en", "Do you ship to Australia?", "search_documents"),
        ("en", "I'm not saying goodbye", ":greeting"),
        ("en", "Is this a real person?", ":identity"),
        ("en", "How much did the order come to?", "check_order?total"),
        ("en", "I was charged twice", "report_problem=payment"),
        ("en", "I've forgotten the password for my account", ":out_of_scope"),
        ("fr", "Annulez les serviettes mais envoyez le reste", "request_order_edit"),
        ("fr", "Est-ce que mon annulation est acceptée ?", "check_order?case"),
        ("fr", "Je veux annuler mon retour", "leave_message"),
        ("fr", "Le vase est arrivé fendu", "report_problem=item_problem"),
    ],
)
def test_a_turn_near_another_class_gets_its_own(language, text, label):
    assert best(text, language) == label


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "When's my saxophone coming?", "check_order?when"),
        ("en", "Has my soldering iron gone out yet?", "check_order"),
        ("en", "When does the barometer ship?", "check_order?shipped"),
        ("en", "I posted the trumpet back, did you get it?", "check_order?case"),
        ("en", "Can you take the power supply off my order?", "request_order_edit"),
        ("en", "My thermos leaks", "report_problem=item_problem"),
        ("en", "When's my flight leaving?", ":out_of_scope"),
        ("en", "How do I tune a banjo?", ":out_of_scope"),
        ("en", "Is the hammock in stock?", ":out_of_scope"),
        ("fr", "Il arrive quand, mon saxophone ?", "check_order?when"),
        ("fr", "J'ai renvoyé le projecteur, vous l'avez reçu ?", "check_order?case"),
        ("fr", "Qui a inventé le télescope ?", ":out_of_scope"),
    ],
)
def test_the_name_of_a_product_does_not_decide_the_class(language, text, label):
    assert best(text, language) == label


def test_a_shops_tools_may_differ_in_their_product_alone():
    frames = ["Service my {}", "Book my {} in", "The {} needs a tune-up", "Can you look at my {}?"]
    tools = [
        ToolSpec(name, "", {}, examples={"en": [frame.format(name) for frame in frames]})
        for name in ("bike", "scooter")
    ]

    for name in ("bike", "scooter"):
        assert best(f"I'd like my {name} serviced", "en", *tools) == name


def test_a_shops_tool_of_five_examples_wins_over_a_ready_made_one_for_the_same_job():
    examples = [
        "Send me my invoice",
        "I need a receipt for order 1042",
        "Can I have a copy of the invoice?",
        "I'd like a VAT receipt",
        "Where is the bill for my order?",
    ]
    tool = ToolSpec("email_invoice", "Emails an invoice.", {}, examples={"en": examples})

    assert best("Could you send the invoice for my order?", "en", tool) == "email_invoice"


@pytest.mark.parametrize("language", packs.languages())
def test_no_example_is_in_two_classes(language):
    labels = defaultdict(set)
    for each in example_sets(ready_made_tools(), language):
        for text in each.texts:
            labels[text.lower().rstrip(" ?")].add(str(each.label))

    assert {text: found for text, found in labels.items() if len(found) > 1} == {}


def test_an_owner_has_room_for_as_many_examples_as_ship():
    lists = [each for tool in ready_made_tools() for each in tool.examples.values()]

    assert 2 * max(map(len, lists)) <= MOST_SENTENCES


def problem(rows, seed=0):
    chance = np.random.default_rng(seed)
    meanings, grams = chance.normal(size=(2, rows, 16)).astype(np.float32)
    meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
    grams /= np.linalg.norm(grams, axis=1, keepdims=True)
    return meanings, csr_array(grams), np.eye(3, dtype=np.float32)[chance.integers(3, size=rows)]


def test_the_weights_solve_the_whole_kernel(settings, tmp_path):
    settings.MODELS_DIR = tmp_path
    rows = ridge.BLOCK_ROWS + 50
    meanings, grams, targets = problem(rows)
    kernel = ridge.by_meaning(meanings, meanings) + ridge.RIDGE * np.eye(rows)
    kernel += (1 - ridge.MEANING_SHARE) * (grams @ grams.T).toarray()

    assert np.allclose(kernel @ ridge.weights_for(meanings, grams, targets), targets, atol=1e-3)


def test_kept_weights_are_read_and_damaged_ones_made_again(settings, tmp_path):
    settings.MODELS_DIR = tmp_path
    weights = ridge.weights_for(*problem(50))
    [file] = tmp_path.glob("weights/*")
    whole, inode = file.read_bytes(), file.stat().st_ino

    assert np.array_equal(ridge.weights_for(*problem(50)), weights)
    assert file.stat().st_ino == inode
    file.write_bytes(whole[:300] + bytes(100) + whole[400:])
    assert np.array_equal(ridge.weights_for(*problem(50)), weights)


def test_only_so_many_weights_are_kept(settings, tmp_path):
    settings.MODELS_DIR = tmp_path
    for seed in range(ridge.KEPT_FILES + 2):
        ridge.weights_for(*problem(3, seed))

    assert len(list(tmp_path.glob("weights/*"))) == ridge.KEPT_FILES


async def test_calls_that_wait_for_training_hold_up_no_other_call(talk_with, monkeypatch):
    live, may_finish = talk_with(), threading.Event()
    await live.say("Hello")
    monkeypatch.setattr(policy, "classifier_for", lambda *_: may_finish.wait(60))
    waiting = [asyncio.create_task(talk_with().policy.warm()) for _ in range(40)]
    try:
        assert await live.say("Are you a robot?") == "I'm an AI assistant. How can I help?"
        assert not any(task.done() for task in waiting)
    finally:
        may_finish.set()
        await asyncio.gather(*waiting)
