"""What a call's gate hides, turn by turn. In a script, brackets are round what must be hidden."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.dialogues import Dialogue
from tools.definitions.spec import ToolSpec
from tools.kinds.base import Tool
from tools.masking import MASK, cards, gate
from tools.models import ToolRun
from tools.registry import ToolError
from voiceapp.calls.record.notes import RunNote

NOTE = Tool(None, ToolSpec("note", "", {"properties": {"words": {"format": "utterance"}}}), None)
HIDDEN = re.compile(r"\[(.*?)]")

ENGLISH = """
My card is [4539 1488] | agent: Go on. | [0343] | [six four six seven]
[4539] | [1488] | [0343] | [6467]
[45391488] | agent: I can't find order [45391488]. | [03436467]
[4539] | [1488] | [0334] | sorry, [0343] | [6467]
My card number is [4539 1488 0334], no sorry, [0343 6467]
My card is [4539 1488 0343 6468]
It's [4539 1488] | agent: I have [4539 1488] so far. | hang on | [0343 6467] | [09/29] | [737]
[3782] | [822463] | [10005]
[4539 1488 0343 6467], expiry [09/29], CVV [737]
[4539 1488 0343 6467] | it expires September [2029] | and the code is [737]
The security code is [seven three seven] | agent: Thanks, [737].
The three digits on the back are [737]
operator: What's the CVC? | [737]
operator: And your card number? | [4539] | [1488]
operator: What is the expiry date? | [09 29]
hint: her card is [4539 1488 0343 6467], cvv [737], postcode [90210]
notice: Refused [4539148803436467]
Card [4539 1488 0343 6467], send it to flat 301, 120 Hill Lane, Paris [75011]
[4539 1488 0343 6467] [12/28 737] John Smith
The code is [737], card [4539148803436467]
[4539148803436467] | agent: What is the order number? | 1043
I live at [90210], get me a person
Where is 1043? [75011]
My postcode, if you need it for the security check that you do, is [90210]
I paid [71.51] in total
I bought 2 at example.com | order 1042 at example.com | it's [jane at example.com]
agent: The cost of delivery depends on your postcode. Anything else? | I want 1000 of those
I want a person, my postcode is [90210] | unanswered: I want a person, my postcode is [90210]
[90210] is my zip code
The postcode for my order is [nine oh two one oh]
The postcode for order 1042 is [90210]
My postcode is [90211], not [90210]
Where is my order? [SW1A 1AA]
Order 1042, [75011]
[90210] | that was my postcode, [90210]
operator: Can I have your postcode please | [90210] | operator: Thanks, [90210] matches. | And 1043?
agent: What is the delivery postcode? | [SW1A] | [1AA]
agent: What is the delivery postcode? | agent: Sorry, I missed that. | it's [1043]
agent: What are the last four digits of your phone number? | [0123]
agent: What is the order number and the postcode? | 1042 and [75011]
My phone ends in [0123] | agent: The number ending [0123], thanks.
You can reach me on [07700 900123], or use [jane dot doe at example dot com]
It's [Jane.Doe@example.com] | agent: I have [jane.doe@example.com].
agent: What was the order total? | [fifty-five pounds twenty] | agent: Delivery is £4.95.
The total was [55.20]
agent: Thank you, postcode [90210]. | [90210]
my zip's [30318-4471]
my zip's [30318] | my cvv's [737]
agent: What is the order number? | [30318-4471]
agent: What is the order number? | my number is ([212) 555-0147]
agent: What is the order number? | [212 555 0147] | My order number is [212-555-0148]
[75011] | agent: I can't find order [75011].
10430 | agent: It has shipped.
12 Hill Lane, gate security code 5566 | The security code for the front door is 7788
Is 1042 out? | [10425] | agent: What is the order number? | 77123 | agent: Order 77123 has left.
agent: What is the delivery postcode? | No, I meant order 1044, or CMD-1045
I paid by card | agent: What is the order number? | 4012
My card was charged twice for 4012, £55.20 each time, on 12/03/2027
I ordered 250 cards and 3 mugs on 15 March 2027 | My voucher expires 15 March 2027
My loyalty card is 6229 1234 | My gift card number is 5512
agent: The total is £55.20. Write to help@shop.example or ring 020 7946 0000. | I want 12 more
agent: We are at 1 High Street, London SW1A 2AA. Refunds go to your card. | What about 4012?
CVV [123] | agent: That costs £1.23.
agent: What is the postcode for 1042? | The postcode for 1042 is [75011]
Orders 4012 and 4013 | and also for 4014 | tracking number 4111111111111112
[2000] | agent: I can't find order [2000].
Hello | it's [8001] | I have been a customer since 2019
Order 1042, [2000] | Get me a person, [3011] Bern
1043 | agent: What is the order number? | 2000
Hello | [jane dot doe] | [at example dot com] | agent: I have [jane.doe@example.com].
My email is [Jane dot Doe at]. | agent: Go on. | [Example dot com]. | Thanks
[jane.doe@] | [example.com]
It's [jane@example] | [.com]
agent: What is your email? | [jane at] | [example] | [dot co] | [dot uk], thanks
my email is [jane.doe] | agent: Sorry? | I give up
[jane@example]. | Hello?
agent: What is your email? | I'm at work | There is no point
I need 1500
My CVV? Hang on, let me get my wallet | agent: Take your time. | [356]
Do you need my CVV? | agent: What is the order number? | It is [357] | It's 1043
Do you need my CVV? | agent: What is the delivery postcode? | [three five seven]
I am just looking for the security code in my bag | agent: Okay. | Hmm | Nearly | it's [356] I think
My CVV? One moment | agent: Take your time. | [7373]
My CVV? One moment | agent: Sure. | It goes to 120 hill lane | It cost £356 | Where is 1042?
operator: What's the CVC? | Hang on | operator: Take your time. | Still looking | [737]
[4539 1488 0343 6467] | Hang on | agent: Take your time. | Still looking | [737] | [09/29]
The expiry date? Hang on | agent: Take your time. | [09/29]
Do you want the expiry date? | agent: What is the order number? | September [2029]
My card number? Hang on | agent: Take your time. | [4539] | [1489]
Do you need my postcode? | agent: What is the order number? | It is [75011] | And order 10425
My postcode? Hang on | agent: What is the order number? | 10430
Do you need the total? | agent: Take your time. | I want 12 more | [55.20]
Do you need my CVV? | agent: No. | Oh | Right | Well | So | Yes | Good | I want 250
[jane dot] | [doe at example dot com]
Hello | [jane at example dot com]
It's [camile at example dot com] | agent: I can't find it. | No, it is [C-A-M-I-L-L-E] | Thanks
It's [camille at example dot com] | [C A M I L L E] | unanswered: [C A M I L L E]
It's [camile at example dot com] | Sorry? | [Camille] with two Ls | It is order C-M-D 1042
It's [jo at gmail dot com] | No, [Hotmail], not [Gmail] | agent: I have [jo@hotmail.com].
It's [jane dot dough] | [at example dot com] | it's [D for dog, O for Oscar, E for echo]
It's [jane at example dot com] | The street is L-E-I-G-H | That is not what I ordered
I was not at home | at all | What is the point | of this? | I saw it at | the shop dot something
"""
FRENCH = """
Ma carte c'est [quarante-cinq trente-neuf quatorze quatre-vingt-huit] | [0343 6467]
[4539 1488 0343 6467] | date d'expiration [09/29] | le cryptogramme est [sept trois sept]
operator: Quel est le code de sécurité ? | [737]
Je veux un conseiller, mon code postal est le [soixante-quinze zéro onze]
Le code postal de ma commande est [75011]
agent: Quel est le code postal de livraison ? | [75011] | agent: Elle est partie. | Et la 1043 ?
Mon téléphone se termine par [0123], mon mail est [camille arobase example point fr]
J'habite au 120 rue de la Paix, [75002] Paris
Rappelez-moi au [06 39 98 48 21]
Le montant était de [55,20] €
agent: Quel est le numéro de la commande ? | 10425 | agent: La livraison coûte 4,95 €.
Le code de sécurité du portail est 5566 | code secret de l'immeuble 7788
Mon adresse est [camille point roux] | [arobase exemple] | [point fr]
C'est [camile arobase exemple point fr] | Non, [C-A-M-I-L-L-E] | Oui, [Camille] avec deux L
Mon cryptogramme ? Attendez, je cherche | agent: Prenez votre temps. | C'est le [356]
Il vous faut la date d'expiration ? | agent: Prenez votre temps. | Alors | [zéro neuf vingt-neuf]
Mon cryptogramme ? Attendez | agent: D'accord. | Livrez au 120 rue de la Paix
C'est le [1050] | J'en veux 1000 pour mars
Ma carte de fidélité est la 6229 | J'ai commandé 3 tasses le 15 mars 2027, commande 1042
"""
SCRIPTS = [("en", each) for each in ENGLISH.strip().splitlines()]
SCRIPTS += [("fr", each) for each in FRENCH.strip().splitlines()]


@pytest.fixture(autouse=True)
def order_1043_exists(monkeypatch):
    monkeypatch.setattr(cards, "_number_checks", [lambda digits: digits in ("1043", "10430")])


@pytest.mark.parametrize(("language", "script"), SCRIPTS)
def test_secrets_are_never_stored_and_the_rest_is_kept(language, script):
    dialogue = Dialogue(language)

    assert dialogue.play(HIDDEN.sub(r"\1", script)) == HIDDEN.sub(MASK, script)
    secrets = set(HIDDEN.findall(script))
    assert not [text for text in dialogue.ever_stored if any(each in text for each in secrets)]


def test_a_number_in_doubt_reaches_the_board_at_once_and_its_turn_is_stored_without_it():
    dialogue = Dialogue()
    dialogue.say("It is 10425 I think")

    assert dialogue.shown == {"0": "It is 10425 I think"}
    assert dialogue.stored == {"0": f"It is {MASK} I think"}


def test_a_name_that_proves_to_begin_an_email_address_is_hidden_afterwards():
    assert Dialogue().play("Hi | it's jane | at example dot com") == f"Hi | it's {MASK} | {MASK}"


def test_what_might_have_begun_an_email_address_is_put_back_with_the_next_turn():
    dialogue = Dialogue()
    dialogue.say("I saw it on example.com")
    dialogue.say("Is it in stock?")

    assert dialogue.stored == {"0": "I saw it on example.com", "1": "Is it in stock?"}


def test_a_number_stays_in_doubt_however_late_it_proves_to_be_a_postcode():
    dialogue = Dialogue()
    dialogue.play(" | ".join(["90210", *["Hello"] * 40, "My postcode is 90210"]))

    assert "90210" not in str(dialogue.ever_stored)


@pytest.mark.parametrize(
    ("said", "number", "stored"),
    [
        ("It's 5200 then 8282 then 8282 then 8210", "5200", MASK),
        ("It's 5200 then 8282 then 8282 then 8210", "82828210", MASK),
        ("5200828282828210", "8210", MASK),
        ("5200828282828210", "1042", "1042"),
        ("my zip's 30318-4471", "303184471", MASK),
        ("75011", "75011", MASK),
        ("2000", "2000", MASK),
        ("Where is 2000?", "2000", "2000"),
        ("Order 75011", "75011", "75011"),
    ],
)
def test_a_secret_that_is_tried_as_an_order_number_stays_hidden(said, number, stored):
    dialogue = Dialogue()
    dialogue.say(said)
    output = {"message": f"I can't find order {number}."}
    run = ToolRun(name="check_order", arguments={"order_number": number}, output=output)
    dialogue.record.add(RunNote.of(run, (), "en", final=True))
    live = dialogue.record.row_of(run.id)
    dialogue.record.close()

    for row in (live, dialogue.record.row_of(run.id)):
        assert row.arguments == {"order_number": stored}
        assert row.output == {"message": f"I can't find order {stored}."}


@pytest.mark.parametrize(
    ("named", "secret"), [("CVV", "356"), ("CVV", "7373"), ("expiry date", "09/29")]
)
def test_an_announced_card_detail_is_kept_from_tools(named, secret):
    dialogue = Dialogue()
    dialogue.play(f"My {named}? Hang on | agent: Take your time. | It is {secret}")

    given = dialogue.record.arguments_for(NOTE, {"words": f"It is {secret}"}, "en")

    assert given == {"words": f"It is {MASK}"}


def test_an_expiry_date_alone_is_kept_from_a_free_text():
    dialogue = Dialogue()
    dialogue.play("My expiry date? Hang on | agent: Which items do you mean? | 09/29")
    spec = replace(NOTE.spec, parameters={"properties": {"items": {"format": "text"}}})

    given = dialogue.record.arguments_for(replace(NOTE, spec=spec), {"items": "09/29"}, "en")

    assert given == {"items": MASK}


def test_an_announced_proof_is_kept_from_the_words_that_are_added_to_a_case():
    dialogue, words = Dialogue(), {"words": "It is 75011. Ring 07700 900123"}
    dialogue.play("My postcode? Hang on | agent: Take your time. | " + words["words"])
    adder = replace(NOTE, spec=replace(NOTE.spec, role="adds_words"))

    added = dialogue.record.arguments_for(adder, words, "en")
    assert added == {"words": f"It is {MASK}. Ring 07700 900123"}
    assert dialogue.record.arguments_for(NOTE, words, "en") == words


def test_a_security_code_is_no_order_number_until_the_caller_says_so():
    dialogue, arguments = Dialogue(), {"order_number": "357"}
    for turn in ("Do you need my CVV?", "agent: What is the order number?", "357"):
        dialogue.say(turn)
    with pytest.raises(ToolError, match="security code"):
        dialogue.record.arguments_for(NOTE, arguments, "en")

    dialogue.say("No, it is order 357")
    assert dialogue.record.arguments_for(NOTE, arguments, "en") == arguments


def test_a_long_call_parses_each_turn_a_few_times_at_most(monkeypatch):
    parsed, reading = [], gate.Reading
    monkeypatch.setattr(gate, "Reading", lambda *text: parsed.append(text) or reading(*text))

    def parses_a_turn(turns):
        parsed.clear()
        Dialogue().play(" | ".join(f"My postcode is {70000 + turn}" for turn in range(turns)))
        return len(parsed) / turns

    assert parses_a_turn(200) < 1.2 * parses_a_turn(50)


DIGIT_WORDS = {
    "en": "zero one two three four five six seven eight nine",
    "fr": "zéro un deux trois quatre cinq six sept huit neuf",
}


@st.composite
def card_numbers(draw):
    opening = draw(st.sampled_from(["45", "49", "51", "55"]))
    body = opening + draw(st.text("0123456789", min_size=13, max_size=13))
    return next(body + last for last in "0123456789" if cards.is_usual_card(body + last))


@settings(max_examples=150)
@given(st.data(), card_numbers(), st.sampled_from(["en", "fr"]))
def test_a_card_is_never_stored_however_it_is_cut_into_turns(data, card, language):
    cuts = sorted(data.draw(st.sets(st.sampled_from([4, 8, 12]))))
    turns = []
    for start, end in zip([0, *cuts], [*cuts, 16], strict=True):
        part = card[start:end]
        in_words = " ".join(DIGIT_WORDS[language].split()[int(digit)] for digit in part)
        turns.append(
            data.draw(st.sampled_from([part, " ".join(re.findall("....", part)), in_words]))
        )
    opening = data.draw(st.sampled_from(["", "Visa ", "Okay, "]))
    between = data.draw(st.sampled_from([" | ", " | agent: Yes? | "]))
    dialogue = Dialogue(language)
    dialogue.play(opening + between.join(turns))

    left = re.findall(r"\w+", " ".join(dialogue.ever_stored))
    assert set(left) <= {"Visa", "Okay", "Yes"}


@settings(max_examples=100)
@given(st.integers(1000, 99999), st.integers(10000, 99999), st.integers(1, 500))
def test_the_answer_to_each_question_is_told_apart(order, postcode, pounds):
    script = (
        f"agent: What is the order number? | {order} | agent: What is the delivery postcode? | {{}}"
        f" | agent: It cost £{pounds}.50."
    )
    if order != postcode:
        assert Dialogue().play(script.format(postcode)) == script.format(MASK)
