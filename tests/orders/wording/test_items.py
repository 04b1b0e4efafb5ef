"""Telling which items a caller means. The sentences are model-written."""

import pytest
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.wording.items import choose
from orders.wording.matters import wish

TEAPOT, PAN, BLUE, RED, KNIFE = TITLES = [
    "Cast iron teapot",
    "Frying pan 28 cm",
    "Blue mug",
    "Red mug",
    "Chef's knife with oak handle",
]
THEIERE, POELE, THE, COUTEAU = TITRES = ["Théière en fonte", "Poêle", "Thé vert", "Couteau à pain"]


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("Where is my teapot?", [TEAPOT]),
        ("the tea pot", [TEAPOT]),
        ("The box came, but no teapot in it", [TEAPOT]),
        ("Cancel the pan. No, the whole order. The knife too", TITLES),
        ("The teapot wasn't in it. Pan and knife were there", [TEAPOT]),
        ("The pan and the knife are fine. The teapot leaks", [TEAPOT]),
        ("Remove the pan. No, sorry, it's the knife that I want taken off", [KNIFE]),
        ("Remove the pan. No, the knife too", [PAN, KNIFE]),
        ("I got the pan and the knife from you, but I already own the knife", [KNIFE]),
        ("The KNIVES are blunt", [KNIFE]),
        ("the handle came off the teapot", [TEAPOT]),
        ("Return the pan. No, not the pan, the teapot", [TEAPOT]),
        ("the teapot and the frying pan", [TEAPOT, PAN]),
        ("the mugs are chipped", [BLUE, RED]),
        ("the mug is chipped, the red one", [RED]),
        ("the blue mug and the red mug", [BLUE, RED]),
        ("I got the pan but not the teapot", [TEAPOT]),
        ("I didn't get the teapot", [TEAPOT]),
        ("I don't want the pan any more", [PAN]),
        ("I don't want to keep the pan", [PAN]),
        ("The pan is fine but the teapot leaks", [TEAPOT]),
        ("Remove the pan, I still want the teapot and the knife", [PAN]),
        ("Cancel everything but the mugs", [TEAPOT, PAN, KNIFE]),
        ("Cancel the whole order except the mugs", [TEAPOT, PAN, KNIFE]),
        ("Keep the pan and the knife and cancel the rest", [TEAPOT, BLUE, RED]),
        ("Swap the blue mug for a red mug", [BLUE]),
        ("I want to send everything back", TITLES),
        ("The pan is bent, so I am returning everything", TITLES),
        ("Everything is fine but the pan is bent", [PAN]),
        ("I ordered a pan and a teapot, but the teapot is missing", [TEAPOT]),
        ("I've had the pan but the knife wasn't in the box", [KNIFE]),
        ("The pan is late. Cancel the whole thing. I'll buy it in town", TITLES),
        ("The box came but there's only the pan in it", [TEAPOT, BLUE, RED, KNIFE]),
        ("Cancel my order, the frying is off", TITLES),
        ("Cancel my order, I found the same teapot cheaper", TITLES),
        ("The pan sticks. I soaked it all night", [PAN]),
        ("You've sent me two pans. I just want the teapot that I paid for", [TEAPOT]),
        ("The knife slips in frying oil", [KNIFE]),
        ("Can I have it in blue?", []),
        ("Cancel my teapot order", []),
        ("Order 28, please", []),
        ("Remove only the pan", [PAN]),
        ("I want to return only the teapot", [TEAPOT]),
        ("Only the pan", [PAN]),
        ("The box came. Only the pan.", [TEAPOT, BLUE, RED, KNIFE]),
        ("There was only the pan", [TEAPOT, BLUE, RED, KNIFE]),
        ("Send everything but the pan", [PAN]),
        ("Send everything but the pan back", [TEAPOT, BLUE, RED, KNIFE]),
        ("I still want everything except the pan", [PAN]),
        ("I got everything apart from the teapot", [TEAPOT]),
        ("Everything's fine except the pan", [PAN]),
        ("I don't want the pan, only the teapot and the knife", [PAN]),
        ("Knock the pan off and just send the teapot", [PAN]),
        ("Send the teapot but not the pan, cancel that", [PAN]),
        ("Send the teapot back but not the pan", [TEAPOT]),
        ("I only want the teapot and the knife now, not the pan", [PAN]),
        ("Keep the teapot and knife, not the pan", [PAN]),
        ("Cancel the teapot, not the pan", [TEAPOT]),
        ("There was a kettle in the box, not the teapot", [TEAPOT]),
        ("Please don't send the pan, cancel it", [PAN]),
        ("Ship the teapot and forget the pan", [PAN]),
        ("Can you send me the teapot? It wasn't in the box", [TEAPOT]),
    ],
)
def test_items_are_picked_out_of_english(words, meant):
    assert choose(TITLES, words).titles == meant


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("ma theiere est cassée", [THEIERE]),
        ("les couteaux", [COUTEAU]),
        ("Non, pas la poêle, la théière", [THEIERE]),
        ("Je n'ai pas reçu le thé", [THE]),
        ("Je ne veux pas la poêle", [POELE]),
        ("J’ai reçu la poêle mais pas la théière", [THEIERE]),
        ("Annulez tout sauf le thé", [THEIERE, POELE, COUTEAU]),
        ("Retirez le couteau, je garde la poêle", [COUTEAU]),
        ("Je veux tout renvoyer", TITRES),
        ("Envoyez tout sauf la poêle", [POELE]),
        ("Renvoyez tout sauf le thé", [THEIERE, POELE, COUTEAU]),
        ("J'ai tout reçu sauf la poêle", [POELE]),
        ("Je ne veux plus la poêle, seulement le couteau", [POELE]),
        ("Annulez tout de suite", []),
        ("Je veux seulement le couteau, pas la poêle", [POELE]),
        ("Envoyez le couteau mais pas la poêle", [POELE]),
        ("Renvoyez le couteau mais pas la poêle", [COUTEAU]),
        ("Je garde le couteau, pas la poêle", [POELE]),
    ],
)
def test_items_are_picked_out_of_french(words, meant):
    with translation.override("fr"):
        assert choose(TITRES, words).titles == meant


@pytest.mark.parametrize(
    ("answer", "meant"),
    [("red", [RED]), ("the first one", [BLUE]), ("both", [BLUE, RED]), ("a toaster", [])],
)
def test_an_answer_settles_between_like_items(answer, meant):
    assert choose(TITLES, "the mug is cracked").rivals == [BLUE, RED]
    assert choose(TITLES, "the mug is cracked", answer).titles == meant


def test_an_answer_names_the_item_that_is_meant_and_not_the_one_to_keep():
    assert choose(TITLES, "A return", "I only want the pan, not the teapot").titles == [PAN]


def test_an_item_is_preferred_to_its_accessory():
    assert choose(["Teapot stand", "Blue teapot"], "the teapot").titles == ["Blue teapot"]
    assert choose(["Teapot stand", "Blue teapot"], "the teapot stand").titles == ["Teapot stand"]


@pytest.mark.parametrize(
    ("language", "name", "words", "wanted"),
    [
        ("en", "replacement", "Can you change it to a large before it goes out?", "a large"),
        ("en", "replacement", "I'd like to swap the apron for size M, please", "size M"),
        ("en", "replacement", "I want an exchange for order 1042", ""),
        ("en", "addition", "Add two mugs to my order", "two mugs"),
        (
            "fr",
            "replacement",
            "Je veux l'échanger contre un modèle plus grand",
            "un modèle plus grand",
        ),
        ("fr", "instruction", "Laissez-le chez ma voisine. Merci", "Laissez-le chez ma voisine"),
    ],
)
def test_what_is_wanted_is_quoted(language, name, words, wanted):
    with translation.override(language):
        assert wish(name, words) == wanted


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=12), max_size=4), st.text(max_size=40), st.text(max_size=10))
def test_any_text_chooses_only_among_the_titles(titles, words, answer):
    choice = choose(titles, " ".join([words, *titles[:1]]), answer)

    assert {*choice.titles, *choice.rivals} <= set(titles)


@pytest.mark.parametrize(
    ("language", "words", "meant"),
    [
        ("en", "Where is my tee pot?", ["Blue teapot"]),
        ("en", "I want to return the tea pod", ["Blue teapot"]),
        ("en", "The flower is damp", ["Rye flour"]),
        ("en", "the waite is the wrong one", ["Weight plate"]),
        ("en", "I can't wait any longer", []),
        ("en", "The packet was open", []),
        ("fr", "Mon vert est cassé", ["Verre à pied"]),
        ("fr", "Je voudrais rendre la tayère", ["Théière"]),
        ("fr", "Le colis est parti vers Lyon", []),
    ],
)
def test_an_item_is_known_by_its_sound(language, words, meant):
    titles = {
        "en": ["Blue teapot", "Rye flour", "Weight plate", "Rain jacket"],
        "fr": ["Théière", "Verre à pied"],
    }
    with translation.override(language):
        assert choose(titles[language], words).titles == meant


def test_a_name_means_the_thing_and_not_what_goes_with_it():
    titles = ["Steel fire pit", "Fire pit cover", "Kindling"]

    assert choose(titles, "Cancel the cover but keep the fire pit").titles == ["Fire pit cover"]


def test_knocking_an_item_off_is_no_delivery_instruction():
    assert not wish("instruction", "Could you knock the pan off?")
    assert wish("instruction", "Please knock at the side door") == "knock at the side door"
