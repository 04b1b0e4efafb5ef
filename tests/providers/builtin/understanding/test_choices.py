"""A tool's `enum` choices, from model-written turns as a recogniser or a typist gives them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.definitions.spec import ToolSpec
from tools.language import embedding
from voiceapp.providers.builtin.understanding.parameters import Doubt
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for
from voiceapp.providers.builtin.understanding.slots import SlotFiller, finder

COFFEE = {
    "drink": ["coffee", "iced coffee", "latte", "mocha", "iced mocha", "cappuccino", "espresso"],
    "size": ["small", "medium", "large", "sixteen ounce", "twenty ounce"],
    "roast": ["light_roast", "medium_roast", "dark_roast"],
    "shots": ["single shot", "double shot"],
    "milk": ["milk", "lots of milk", "soy milk", "a bit of soy milk", "oat milk", "cream"],
    "sugar": ["sugar", "no sugar", "brown sugar", "honey"],
}
PIZZA = {
    "pizza": ["reine", "quatre fromages", "orientale"],
    "taille": ["petit", "grand"],
    "pate": ["pâte fine", "pâte épaisse"],
    "supplement": ["anchois", "vert", "un jus de pomme"],
}
EXAMPLES = {"en": ["I'd like a coffee", "Can I get a latte?", "I want to order a drink"]}


def tool(choices, required=(), **others):
    properties = {name: {"type": "string", "enum": each} for name, each in choices.items()}
    parameters = {"properties": properties | others, "required": list(required)}
    return ToolSpec("order_coffee", "Orders a drink.", parameters, examples=EXAMPLES)


def values(spec, text, language="en", asked=(), have=None):
    embedding.prepare(language)
    return SlotFiller(spec, phrasebook_for(language), finder(language)).values(
        text, have or {}, asked
    )[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A dark rose capuccino", {"roast": "dark_roast", "drink": "cappuccino"}),
        ("a 20 ounce expresso", {"size": "twenty ounce", "drink": "espresso"}),
        ("16oz ice coffee", {"size": "sixteen ounce", "drink": "iced coffee"}),
        ("a medium roast latte", {"roast": "medium_roast", "drink": "latte"}),
        ("a medium rose latte", {"roast": "medium_roast", "drink": "latte"}),
        ("a medium, medium, roast", {"size": "medium", "roast": "medium_roast"}),
        ("two lattes, double shots", {"drink": "latte", "shots": "double shot"}),
        ("a double espresso", {"shots": "double shot", "drink": "espresso"}),
        ("iced moker with bit of soy milk", {"drink": "iced mocha", "milk": "a bit of soy milk"}),
        ("a coffee please, a latte", {"drink": "latte"}),
        ("no sugar large latte", {"sugar": "no sugar", "size": "large", "drink": "latte"}),
        ("a latte without milk", {"drink": "latte"}),
        ("I don't want a large", {}),
        ("a large, no, small mocha", {"size": "small", "drink": "mocha"}),
        ("I'll call later, there is a smell of money", {}),
        ("Could you double check that it came a lot later?", {}),
    ],
)
def test_choices_are_found_by_sound_and_each_word_counts_once(text, expected):
    assert values(tool(COFFEE), text) == expected


@pytest.mark.parametrize(
    ("text", "name", "perhaps"),
    [
        ("a latte with goat milk", "milk", ["oat milk"]),
        ("a sixty ounce latte", "size", ["sixteen ounce"]),
        ("a latte, ounce", "size", ["sixteen ounce", "twenty ounce"]),
        ("a small or large latte", "size", ["small", "large"]),
        ("a sixteen or a twenty ounce latte", "size", ["sixteen ounce", "twenty ounce"]),
        ("a 2.16 ounce latte", "size", ["sixteen ounce"]),
        ("a semi-dark roast latte", "roast", ["dark_roast"]),
        ("a smell latte", "size", ["small"]),
    ],
)
def test_what_may_be_another_word_is_only_a_doubt(text, name, perhaps):
    assert values(tool(COFFEE), text) == {"drink": "latte", name: Doubt(tuple(perhaps))}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Une grande Rennes, pattes fines",
            {"taille": "grand", "pizza": "reine", "pate": "pâte fine"},
        ),
        (
            "Une 4 fromages avec plein d'anchois",
            {"pizza": "quatre fromages", "supplement": "anchois"},
        ),
        ("L'oriental et du jus de pommes", {"pizza": "orientale", "supplement": "un jus de pomme"}),
        ("Une reine sans anchois", {"pizza": "reine"}),
        ("Je n'ai rien reçu, ce n'est pas la peine", {}),
        ("Livrez vers midi", {}),
    ],
)
def test_french_choices(text, expected):
    assert values(tool(PIZZA), text, "fr") == expected


def test_a_common_word_is_a_choice_only_as_a_whole_answer():
    frame = tool({"frame": ["wood", "steel"]})

    assert values(frame, "I would like one", asked=["frame"]) == {}
    assert values(frame, "Would.", asked=["frame"]) == {"frame": "wood"}


@pytest.mark.parametrize(
    ("text", "asked", "expected"),
    [
        ("Time please.", ["plant"], {"plant": "thyme"}),
        ("Um, the time, thanks", ["plant"], {"plant": "thyme"}),
        ("A medium time, please", [], {"size": "medium", "plant": Doubt(("thyme",))}),
        ("A medium one, if you have time", [], {"size": "medium"}),
        ("I don't have much time", ["plant"], {}),
    ],
)
def test_a_common_word_that_sounds_like_a_choice_counts_by_its_place(text, asked, expected):
    plants = tool({"plant": ["thyme", "hosta"], "size": ["small", "medium"]}, required=["plant"])

    assert values(plants, text, asked=asked) == expected


def test_a_shared_word_answers_the_question_that_was_asked():
    found = values(tool(COFFEE), "Medium.", asked=["roast"])

    assert found == {"roast": "medium_roast"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a red lid and a blue body", {"lid_colour": "red", "body_colour": "blue"}),
        ("body red, lid blue", {"lid_colour": "blue", "body_colour": "red"}),
        ("a red one", {"body_colour": Doubt(("red",))}),
    ],
)
def test_a_choice_of_two_parameters_goes_to_the_one_named(text, expected):
    colours = dict.fromkeys(["body_colour", "lid_colour"], ("red", "blue"))

    assert values(tool(colours), text) == expected


def test_a_number_in_a_choice_is_no_count():
    spec = tool(COFFEE, count={"type": "integer"})

    assert values(spec, "twenty ounce, three of them") == {"size": "twenty ounce", "count": 3}


def test_an_array_takes_each_choice_named():
    spec = tool({}, extras={"type": "array", "items": {"enum": ["cinnamon", "nutmeg", "cocoa"]}})

    assert values(spec, "sinnamon and cocoa, no nutmeg") == {"extras": ["cinnamon", "cocoa"]}


def test_a_proof_is_matched_only_as_it_is_spelt():
    spec = tool({}, word={"enum": ["cappuccino", "dark roast"], "writeOnly": True})

    assert values(spec, "cappuccino", asked=["word"]) == {"word": "cappuccino"}
    assert values(spec, "capuccino", asked=["word"]) == {}
    assert values(spec, "dark", asked=["word"]) == {}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.fixed_dictionaries({n: st.sampled_from(c) for n, c in COFFEE.items()}), st.data())
def test_six_choices_in_any_order_are_all_found(order, data):
    said = data.draw(st.permutations([value.replace("_", " ") for value in order.values()]))

    assert values(tool(COFFEE), f"Can I get {' '.join(said)}?") == order


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(max_size=30), st.sampled_from([(), ("milk",)]))
def test_any_text_gives_only_choices(text, asked):
    for name, value in values(tool(COFFEE), f"{text} soy {text}", asked=asked).items():
        assert set(value.values if isinstance(value, Doubt) else [value]) <= set(COFFEE[name])


async def test_choices_that_no_example_shows_still_pick_the_tool(talk_with):
    talk = talk_with(tool(COFFEE))

    await talk.say("Make me a dark roast, sixteen ounce, with honey.")

    expected = {"roast": "dark_roast", "size": "sixteen ounce", "sugar": "honey"}
    assert talk.calls == [("order_coffee", expected)]


async def test_a_choice_in_another_request_does_not_take_it_over(talk_with):
    talk = talk_with(tool(COFFEE))

    await talk.say("Where is my order? It's the large espresso machine.")

    assert [name for name, _ in talk.calls] == ["check_order"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("return the coffee grinder", "request_return"),
        ("I'd like a refund for the latte glasses", "request_return"),
        ("Cancel the espresso machine", "request_cancellation"),
        ("My coffee machine is broken", "report_problem"),
        ("Where is my coffee grinder?", "check_order"),
        ("I'll have the large latte", "order_coffee"),
        ("Can I get the iced mocha, please?", "order_coffee"),
        ("I'd like my coffee with oat milk", "order_coffee"),
        ("I'm back for a latte", "order_coffee"),
    ],
)
async def test_a_choice_in_the_name_of_a_product_asks_for_no_tool(talk_with, text, wanted):
    talk = talk_with(tool(COFFEE))

    await talk.say(text)

    assert [name for name, _ in talk.calls] == [wanted]


async def test_a_short_optional_choice_that_lost_a_sound_is_asked_about(talk_with):
    talk = talk_with(tool(COFFEE | {"syrup": ["mint", "lime", "peach"]}))

    assert await talk.say("A large latte with life") == "For the syrup, did you say lime?"


@pytest.mark.parametrize(
    ("answers", "milk"),
    [
        (["Yes."], {"milk": "oat milk"}),
        (["No, soy milk."], {"milk": "soy milk"}),
        (["No.", "Cream."], {"milk": "cream"}),
        (["No.", "No."], {}),
    ],
)
async def test_a_doubt_is_asked_about_before_the_tool_is_called(talk_with, answers, milk):
    talk = talk_with(tool(COFFEE))

    assert await talk.say("A latte with goat milk") == "For the milk, did you say oat milk?"
    for answer in answers:
        assert talk.calls == []
        await talk.say(answer)

    assert talk.calls == [("order_coffee", {"drink": "latte"} | milk)]


@pytest.mark.parametrize("answer", ["Twenty.", "20", "The second one"])
async def test_a_doubt_between_two_choices_offers_only_those(talk_with, answer):
    talk = talk_with(tool(COFFEE))

    assert await talk.say("I'd like a ounce latte") == "Which size: sixteen ounce or twenty ounce?"
    await talk.say(answer)

    assert talk.calls == [("order_coffee", {"drink": "latte", "size": "twenty ounce"})]


async def test_the_choices_just_asked_for_are_listened_for_first(talk_with):
    talk = talk_with(tool(COFFEE, required=["roast"]))
    assert talk.policy.expected_terms(["Teapot"])[:3] == ["Teapot", "coffee", "small"]

    await talk.say("I'd like a latte")

    assert talk.policy.expected_terms()[:3] == ["light roast", "medium roast", "dark roast"]


@pytest.mark.parametrize(
    "text",
    [
        "a latte, any size but large",
        "a latte, except large",
        "a latte bigger than small",
        "a latte, small is too little",
    ],
)
def test_a_choice_that_is_ruled_out_is_not_taken(text):
    assert values(tool(COFFEE), text) == {"drink": "latte"}
