import pytest

from tools.spoken import answer, plain, unfinished


@pytest.mark.parametrize(
    "text",
    [
        "Yes",
        "Yes, please.",
        "yeah go ahead",
        "OK",
        "That's right, thank you.",
        "Yes, cancel it.",
        "yes, that's the one",
        "Oui, je suis sûr",
        "Sure, no problem",
        "Oui, s'il vous plaît.",
        "D’accord",
        "c'est bien ça",
        "Oui, annulez-la",
        "yes, let's do it",
        "that would be great",
        "Yes, pass it on",
        "c'est bon",
        "je valide",
        "Yes, go ahead and cancel it",
        "it's correct",
        "Yes. And how long will the refund take?",
        "yes please and when will I hear back",
        "Oui. Et quand serai-je remboursée ?",
    ],
)
@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_plain_yes(text, language):
    assert answer(text, language) is True


@pytest.mark.parametrize(
    "text",
    [
        "No",
        "no thanks",
        "don't cancel it",
        "Please do not do it",
        "never mind",
        "don't go ahead",
        "that's not right",
        "absolutely not",
        "yeah, no",
        "Non merci",
        "ne l'annulez pas",
        "pas d'accord",
    ],
)
def test_a_refusal(text):
    assert answer(text, "en") is False


@pytest.mark.parametrize(
    "text",
    [
        "",
        "mm-hm",
        "uh-huh",
        "Thank you.",
        "I don't know",
        "I'm not sure",
        "yes but not that one",
        "yes, if it's free",
        "yes, the other one",
        "Yes, but how long will it take?",
        "Yes, how do I keep the teapot?",
        "Yes. And can you make it flat 13?",
        "OK, how much is the fee?",
        "yes, order 1043",
        "ok wait",
        "ok so change the address",
        "I'd like to confirm my order",
        "yes, cancel the request",
        "okay?",
        "is that correct",
        "can you confirm",
        "ok cancel that",
        "no, I mean yes",
        "yesterday",
        "cancel",
        "je ne sais pas",
        "oui mais l'autre",
        "peut-être",
        "I'm okay",
        "that's okay, thanks",
        "c'est bon merci",
        "you sure",
        "vous confirmez",
        "please confirm",
        "correct it",
        "yes, correct the address",
        "yes, and cancel my order",
        "yeah, cancel that please",
        "yeah, pass",
        "ok um",
        "okay so",
        "yes...",
        "oui et",
        "d'accord alors",
        "yes 👎",
        "no, go ahead",
    ],
)
def test_anything_else_is_neither(text):
    assert answer(text, "en") is None


def test_a_yes_that_names_another_change_is_no_yes():
    question = "You would like to cancel order 1042. Shall I pass that request on?"
    assert answer("Yes, cancel it", "en", question) is True
    assert answer("Yeah, I want to change the address", "en", question) is None
    assert answer("Yes, change the address", "en", "You would like it sent to 3 High St.") is True


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("My order number is.", "en"),
        ("Where is my", "en"),
        ("How much is a large er?", "en"),
        ("Where is my order, umm?", "en"),
        ("Où est ma commande, euh ?", "fr"),
        ("27 Beecham Road, that's B.", "en"),
        ("Order CMD.", "en"),
        ("Order one, zero.", "en"),
        ("6, 1, 4", "en"),
        ("one zero double", "en"),
        ("SW1A", "en"),
        ("my postcode is 750", "en"),
        ("jane at example dot", "en"),
        ("Je voudrais annuler ma", "fr"),
        ("zéro six douze trente-quatre", "fr"),
    ],
)
def test_a_caller_with_more_to_say(text, language):
    assert unfinished(text, language)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "en"),
        ("Where is my order?", "en"),
        ("Tell me where my order is.", "en"),
        ("Order CMD-1042.", "en"),
        ("SW1A 1AA", "en"),
        ("Yes it is.", "en"),
        ("n1 3er", "en"),
        ("The second one.", "en"),
        ("Two.", "en"),
        ("Annulez-la.", "fr"),
        ("75011", "fr"),
    ],
)
def test_a_caller_who_has_finished(text, language):
    assert not unfinished(text, language)


def test_plain_text_has_no_case_accents_punctuation_or_number_words():
    assert plain("Déjà vingt-deux, n'est-ce pas ? #1050", "fr") == "deja 22 nest ce pas 1050"
