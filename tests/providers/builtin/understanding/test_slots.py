"""The arguments of a shop's own tools, from model-written turns."""

import pytest

from tools.definitions.spec import ToolSpec
from tools.registry import python_tools
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for
from voiceapp.providers.builtin.understanding.slots import SlotFiller, finder

TEXT = {"type": "string"}
EXAMPLES = {
    "en": [
        "Do you have bells in stock?",
        "Are bells available?",
        "What's the weather in Oslo?",
        "Is it raining in Rome?",
    ],
    "fr": ["Avez-vous des sonnettes en stock ?", "Quel temps à Oslo ?", "Il pleut à Rome ?"],
}


def values(properties, text, language="en", asked=(), have=None):
    parameters = {"properties": properties, "required": list(properties)}
    tool = ToolSpec("check_stock", "", parameters, examples=EXAMPLES)
    return SlotFiller(tool, phrasebook_for(language), finder(language)).values(
        text, have or {}, asked
    )


@pytest.mark.parametrize("asked", [(), ["product"]])
@pytest.mark.parametrize(
    ("language", "text", "products"),
    [
        ("en", "Do you have helmets available?", ["helmets"]),
        ("en", "I'm looking for helmets", ["helmets"]),
        ("en", "Hi, I’m after a bottle of chain oil, please.", ["bottle of chain oil"]),
        ("en", "Do you have bells and helmets?", ["bells", "helmets"]),
        (
            "en",
            "Have you got any pumps, locks or a rear light left?",
            ["pumps", "locks", "rear light"],
        ),
        ("en", "Are men's gloves still in stock?", ["men's gloves"]),
        ("en", "I'd like to know if you sell 26 inch tyres at the moment", ["26 inch tyres"]),
        ("en", "I need a saddle for my daughter", ["saddle"]),
        ("en", "Do you have helmets and do you deliver?", ["helmets"]),
        ("en", "How many T-shirts do you have?", ["T-shirts"]),
        ("en", "Do you sell a can opener?", ["can opener"]),
        ("en", "Do you have red or blue helmets?", ["red or blue helmets"]),
        ("fr", "Je cherche des casques", ["casques"]),
        ("fr", "Avez-vous des casques disponibles ?", ["casques"]),
        ("fr", "Est-ce que vous vendez une pompe à vélo, s'il vous plaît ?", ["pompe à vélo"]),
        ("fr", "Il vous reste des sonnettes et des casques en stock ?", ["sonnettes", "casques"]),
        ("fr", "L'huile d'olive est-elle disponible ?", ["huile d'olive"]),
        ("fr", "Bonjour, j'aurais besoin d'un antivol", ["antivol"]),
    ],
)
def test_a_product_is_only_its_name(language, text, products, asked):
    assert values({"product": TEXT}, text, language, asked) == [{"product": p} for p in products]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Can you check the stock?"),
        ("en", "I want to know if something is available"),
        ("en", "I'm looking for a product"),
        ("en", "Do you have it in stock?"),
        ("en", "I'd like to check whether an item is in stock"),
        ("en", "Is there a way to check stock levels?"),
        ("fr", "Je voudrais vérifier le stock"),
        ("fr", "Est-ce que cet article est disponible ?"),
    ],
)
def test_no_product_is_made_up(language, text):
    assert values({"product": TEXT}, text, language) == [{}]


def test_an_answer_may_list_products():
    assert values({"item": TEXT}, "Bells and a helmet", asked=["item"]) == [
        {"item": "Bells"},
        {"item": "helmet"},
    ]


@pytest.mark.parametrize(
    "title", ["The Lord of the Rings", "All You Need Is Love", "Back in Black"]
)
def test_an_answer_that_is_one_name_stays_whole(title):
    assert values({"title": TEXT}, title, asked=["title"]) == [{"title": title}]


def test_an_array_takes_them_all():
    found = values({"products": {"type": "array"}}, "Do you sell bells and helmets?")

    assert found == [{"products": ["bells", "helmets"]}]


@pytest.mark.parametrize(
    ("text", "asked", "expected"),
    [
        ("I need two large helmets", [], {"product": "helmets", "count": 2, "size": "large"}),
        ("three small bells", ["product"], {"product": "bells", "count": 3, "size": "small"}),
        ("Do you have the Pixel 9?", [], {"product": "Pixel 9"}),
    ],
)
def test_a_turn_gives_several_arguments(text, asked, expected):
    properties = {
        "count": {"type": "integer"},
        "product": TEXT,
        "size": {"enum": ["small", "large"]},
    }

    assert values(properties, text, asked=asked) == [expected]


def test_towns_are_found_as_in_the_examples():
    assert values({"town": TEXT}, "Is it sunny in York and Hull?") == [
        {"town": "York"},
        {"town": "Hull"},
    ]


def test_an_answer_may_add_a_date():
    found = values({"town": TEXT, "date": TEXT}, "New York, on 4 March 2031", asked=["town"])

    assert found == [{"town": "New York", "date": "2031-03-04"}]


def test_a_sentence_with_a_date_in_it_stays_whole():
    found = values({"reason": TEXT, "date": TEXT}, "it broke yesterday", asked=["reason"])

    assert found == [{"reason": "it broke yesterday"}]


def test_two_dates_go_in_the_order_said():
    found = values({"start_date": TEXT, "end_date": TEXT}, "From March 4th 2031 to 9 March 2031")

    assert found == [{"start_date": "2031-03-04", "end_date": "2031-03-09"}]


@pytest.mark.parametrize(
    ("language", "description", "text", "asked", "card"),
    [
        ("en", "The card's number", "six two two nine", ["card"], "6229"),
        ("en", "The card's number", "How many points are on card six two two nine?", [], "6229"),
        ("en", "Loyalty card number", "My card number is 6229 0041 7735", [], "622900417735"),
        ("en", "The number of the card", "It's 62290 04177", ["card"], "6229004177"),
        ("en", "The card's number", "LC-20417", ["card"], "LC-20417"),
        ("en", "", "six two two nine", ["card"], "6229"),
        ("fr", "Numéro de la carte", "soixante-deux vingt-neuf", ["card"], "6229"),
        ("fr", "Numéro de la carte", "Le solde de ma carte six deux deux neuf", [], "6229"),
    ],
)
def test_a_cards_number_is_in_digits(language, description, text, asked, card):
    properties = {"card": TEXT | {"description": description}}

    assert values(properties, text, language, asked) == [{"card": card}]


def test_a_whole_number_may_be_read_out_digit_by_digit():
    properties = {"member": {"type": "integer", "description": "Membership number"}}

    assert values(properties, "six two two nine", asked=["member"]) == [{"member": 6229}]


def test_a_description_that_only_mentions_a_number_is_no_code():
    properties = {"place": TEXT | {"description": "Street and house number"}}

    assert values(properties, "120 Mill Lane", asked=["place"]) == [{"place": "120 Mill Lane"}]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "71.51", {"total": "71.51"}),
        ("en", "It was 171.51.", {"total": "171.51"}),
        ("en", "seventy-one point five one", {"total": "71.51"}),
        ("fr", "71,51", {"total": "71.51"}),
        ("en", "75011", {"postcode": "75011"}),
    ],
)
def test_an_amount_is_no_postcode(language, text, expected):
    properties = python_tools["check_order"].parameters["properties"]
    asked = ["postcode", "phone_digits", "total"]

    assert values(properties, text, language, asked, {"order_number": "1042"}) == [expected]


@pytest.mark.parametrize("opening", ["", "My name is ", "It's "])
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Neve Kowalsik, that's N-I-A-M-H.", "Niamh Kowalsik"),
        ("Stephen Clark, that's Clark with an E.", "Stephen Clarke"),
    ],
)
def test_a_spelling_changes_one_word_of_a_name(opening, text, name):
    assert values({"name": TEXT}, opening + text, asked=["name"]) == [{"name": name}]
