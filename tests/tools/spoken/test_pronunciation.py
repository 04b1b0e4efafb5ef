"""Written text as it is said. The shop text is model-written."""

import re
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.language.sentences import sentences
from tools.spoken import find, pronounceable, verbatim
from tools.spoken.markup import without_markup

ENGLISH = """
Repairs cost £12.50. | Repairs cost twelve pounds fifty.
$4.95, £0.99 or 50p | four dollars ninety-five, ninety-nine pence or fifty pence
3.50 euros, or 1.5 pounds | three euros fifty, or one point five pounds
The 1990s, and the 2000s | The nineteen nineties, and the two thousands
Pay in 3 x £20, or £2 per kg | Pay in 3 times twenty pounds, or two pounds per kilogram
0% APR. 12 payments | zero per cent eigh P R. 12 payments
6 ft 2 in long, a 3/4 in. pipe | six feet two inches long, a three quarters of an inch pipe
Closed 24 December - 2 January | Closed the twenty-fourth of December to the second of January
Rated ★★★★ | Rated 4 star
£4.50 - 10 bulbs, or £5 - 10 each | four pounds fifty, 10 bulbs, or five to ten pounds each
Delivery £5 - 3-5 days | Delivery five pounds, three to five days
Mar-May, 10am-noon | March to May, ten AM to noon
20% OFF, £25 p/m | twenty per cent off, twenty-five pounds per month
Was ~~£49~~, now £39 | now thirty-nine pounds
£1.05 | one pound and five pence
€1,250.00 | one thousand two hundred and fifty euros
28.50 EUR, or 45.00 SEK | twenty-eight euros fifty, or forty-five Swedish kronor
£5-£10, or £3/month | five pounds to ten pounds, or three pounds per month
2-3 days, or 1–2 years | two to three days, or one to two years
between 10-20% | between ten and twenty per cent
100-200 g at -18°C | one hundred to two hundred grams at minus eighteen degrees Celsius
20x30 cm, 1.5kg | twenty by thirty centimetres, one point five kilograms
12 in stock, in "size 12" | 12 in stock, in "size 12"
Mon-Fri 9:00-17:30 | Monday to Friday nine o'clock to five thirty PM
From 09:05 to 4 p.m. Thanks. | From nine oh five AM to four PM. Thanks.
Monday 5 April | Monday the fifth of April
April 7th, 2027 | the seventh of April twenty twenty-seven
2027-04-05 | the fifth of April twenty twenty-seven
12/25/2026 | the twenty-fifth of December twenty twenty-six
05/01/2027 | 5, 1, twenty twenty-seven
ORGANIC LAVENDER SHAMPOO 500ML | organic lavender shampoo five hundred millilitres
It EXCLUDES VAT 😊 and UPS 👍🏽. | It excludes V eigh T and U P S.
Ask Dr. Lee, e.g. at 4 Oak Dr. | Ask Doctor Lee, for example at 4 Oak Drive.
#1 seller, 5* rated, $.99 | number 1 seller, 5 star rated, ninety-nine cents
SCHWARZKOPF 2.0 | schwarzkopf two point zero
No. 30 days is the limit. | No. 30 days is the limit.
2 x Mug (Blue / Large) | 2 Mug, Blue, Large
Cup &amp; Saucer &#8211; <b>Blue</b> | Cup and Saucer, Blue
See **[our policy](https://example.com/a)**. | See our policy.
See https://www.example.com/returns. | See example dot com slash returns.
See https://example.com/t?n=1Z99. | See a page on example dot com.
Write to jo_2@example.co.uk. | Write to J O underscore 2 at example dot co dot U K.
Call +44 20 7946 0958. | Call plus 4 4, 2 0, 7 9 4 6, 0 9 5 8.
Order CMD-1042 has shipped. | Order C M D, 1 0 4 2 has shipped.
Order #1050, or order 1051. | Order 1 0 5 0, or order 1 0 5 1.
It is XKBKNZBJK. | It is X K B, K N Z, B J K.
It is 100000004. | It is 1 0 0, 0 0 0, 0 0 4.
1Z999BB10123456784 | 1, Z, 9 9 9, B B, 1 0 1 2, 3 4 5 6, 7 8 4
9400 1000 0000 12 | 9 4 0 0, 1 0 0 0, 0 0 0 0, 1 2
N1 3RD, or 1012 KG | N, 1, 3, R D, or 1 0 1 2, K G
Sun 10.00-16.00 GMT | Sunday ten o'clock to four PM GMT
Open 9.00 to 17.30, closed Sun. | Open nine o'clock to five thirty PM, closed Sunday.
Weds 9-5, Sat & Sun 10-4 | Wednesday 9 to 5, Saturday and Sunday 10 to 4
Sun cream, Saturday 4.50 EUR | Sun cream, Saturday four euros fifty
Saturday delivery is 4.50 | Saturday delivery is four point five zero
by 31/12, or Oct 2027 | by the thirty-first of December, or October twenty twenty-seven
+44 (0)20 7946 0018 | plus 4 4, 2 0, 7 9 4 6, 0 0 1 8
12" x 8.5" or 5'6" | twelve inches by eight point five inches or five foot six
It is 10" or 12" wide | It is ten inches or twelve inches wide
1 1/2 gal, ¾ lb, 3/8" | one and a half gallons, three quarters of a pound, three eighths of an inch
£45/pc, £2/100g | forty-five pounds per piece, two pounds per one hundred grams
a 2-yr warranty, 2-in-1 | a two year warranty, 2-in-1
YES, IN THE US AND UK! CONTACT US | yes, in the U S and U K! contact us
4/5 stars, max. 5, £9 inc. VAT. | four out of 5 stars, maximum 5, nine pounds including V eigh T.
Closed 25/12 and 26/12 | Closed the twenty-fifth of December and the twenty-sixth of December
Open 27/12-31/12 | Open the twenty-seventh of December to the thirty-first of December
18/10 steel | 18/10 steel
99p/kg, 5p/item | ninety-nine pence per kilogram, five pence per item
Now 1/2 price | Now half price
5 in. pots, 5 in stock | five inch pots, 5 in stock
A 1.8m pole, a 2 kg bag | A one point eight metre pole, a two kilogram bag
It is 2 m long, with 500 g flour | It is two metres long, with five hundred grams flour
Est. 1987, est. delivery soon | established nineteen eighty-seven, estimated delivery soon
Write to _jo_@shop.com | Write to underscore J O underscore at shop dot com
"""
FRENCH = """
Fermé 25/12 et 01/01 | Fermé vingt-cinq décembre et premier janvier
À 1/2 tarif | À demi tarif
4,90 € sous 2-3 jours | quatre euros quatre-vingt-dix sous deux à trois jours
1 250,50 € | mille deux cent cinquante euros cinquante
4,90 euros | quatre euros quatre-vingt-dix
12€50 ou 0,50 € | douze euros cinquante ou cinquante centimes
5 000 clients, en 3x sans frais | cinq mille clients, en 3 fois sans frais
21 £ | vingt et une livres
-20 % sur 1,5 kg | moins vingt pour cent sur un virgule cinq kilogramme
de 9h30 à 21 h | de neuf heures trente à vingt et une heures
sous 24-48h, 7j/7 | sous vingt-quatre à quarante-huit heures, sept jours sur sept
le 1er janvier, le 05/01/2027 | le premier janvier, le cinq janvier deux mille vingt-sept
1re commande, 2e étage | première commande, deuxième étage
M. Dupont, 12 av. Foch | Monsieur Dupont, 12 avenue Foch
En taille M. Merci. | En taille M. Merci.
THÉIÈRE EN FONTE, 10 € HT | théière en fonte, dix euros hors taxes
le 01 23 45 67 89 | le 0 1, 23, 45, 67, 89
aide@ma-boutique.fr | aide arobase ma tiret boutique point F R
la commande n° 1042 | la commande numéro 1 0 4 2
sam. 10.00-16.00, fermé dim. | samedi dix heures à seize heures, fermé dimanche.
Un jeu de 6 verres, vue sur mer | Un jeu de 6 verres, vue sur mer
9h-12h/14h-18h | neuf heures à douze heures, quatorze heures à dix-huit heures
jusqu'au 31/12 | jusqu'au trente et un décembre
le 15 janv., sous 48/72h | le quinze janvier, sous quarante-huit ou soixante-douze heures
+33 (0)1 23 45 67 89 | plus 33, 1, 23, 45, 67, 89
0 800 123 456 | 0, 8 0 0, 1 2 3, 4 5 6
30 cm x 20 cm | trente centimètres sur vingt centimètres
1 1/2 l en ½ h | un litre et demi en une demi-heure
45 €/pce ou 1 € 50 | quarante-cinq euros par pièce ou un euro cinquante
5 € 30 jours | cinq euros 30 jours
"""
seeded = settings(derandomize=True, deadline=None, database=None)
languages = st.sampled_from(["en", "fr"])


@pytest.mark.parametrize(
    ("language", "text", "said"),
    [
        (language, *line.split(" | "))
        for language, table in (("en", ENGLISH), ("fr", FRENCH))
        for line in table.strip().splitlines()
    ],
)
def test_text_is_said_as_a_person_would_read_it(language, text, said):
    assert pronounceable(text, language) == said


def test_for_a_caller_who_is_writing_each_letter_has_its_word():
    said = pronounceable("It is QZ447109, or jo@b.com.", "en", carefully=True)

    assert said == (
        "It is Q for Quebec, Z for Zulu; 4, 4, 7; 1, 0, 9, "
        "or J for Juliet, O for Oscar; at; B for Bravo; dot; com."
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("# Returns\n\n- *Pack* it\n- Send it", "Returns. Pack it. Send it"),
        ("1. Pack it\n2. Send it", "1. Pack it. 2. Send it"),
        ("| To | Cost |\n|---|---|\n| UK | £3 |", "To, Cost. UK, £3"),
        ("<p>Hi</p><ul><li>Mug<br/>Pan</li></ul><script>x()</script>", "Hi. Mug. Pan"),
        ("**~~£20~~ £15** a mug", "£15 a mug"),
        ("Prix : ~~20 €~~15 €", "Prix : 15 €"),
        ("It is ~~£20. Or *£18*.~~ £15 ~~each~~.", "It is £15."),
        ('<del aria-hidden="true"><span>£20</span></del> <ins>£15</ins>', "£15"),
        ("Only <S>£20</S> <strike>£18</strike> <span>£15</span>", "Only £15"),
        ('<span style="text-decoration: line-through"><span>£</span>20</span> £15', "£15"),
        ("<s>£20</s><s>£18</s>£15", "£15"),
        ("About ~5 kg or ~6 kg", "About ~5 kg or ~6 kg"),
        ("Apron<span> - </span>Large &amp;amp; blue", "Apron - Large & blue"),
    ],
)
def test_a_caption_has_no_mark_up(text, shown):
    assert without_markup(text) == shown


@pytest.mark.parametrize(
    "text", ["20*30*40 cm", "a_b_c@example.com", "#1050 is <3 kg", "Say <your name>", "5* or 4 * 2"]
)
def test_what_only_looks_like_mark_up_stays(text):
    assert without_markup(text) == text


def test_hours_stay_in_the_sentence_of_their_weekday():
    assert sentences("Sat. 10.00-16.00, dim. 9.00-12.00") == ["Sat. 10.00-16.00, dim. 9.00-12.00"]


def test_a_title_ends_no_sentence():
    assert sentences("Ask Dr. Lee or Prof. Ito. Thanks.") == [
        "Ask Dr. Lee or Prof. Ito.",
        "Thanks.",
    ]


@seeded
@given(languages, st.integers(200, 99_999), st.sampled_from(["EUR", "GBP"]))
def test_an_amount_that_is_said_is_heard_as_the_same(language, cents, currency):
    amount = Decimal(cents).scaleb(-2)
    said = pronounceable(format_currency(amount, currency, locale=language), language)

    assert find("amount", said, language)[0].value == str(amount)


PIECES = (
    "£ $ € EUR % kg h am : - – / . , 0 1 05 12 31 99 2027 1000 April mai Mon Dr St. er x ° @ www. "
    'https:// com A UPS WORD é ² ٣ ** _ ` # [ ] ( ) <b> < > &amp; & | " \\ \n \0 \ud800 😊 ❤️ 🇫🇷'
)
texts = st.lists(st.sampled_from([*PIECES.split(" "), *" " * 12]) | st.text(max_size=2)).map(
    "".join
)


@settings(seeded, max_examples=600)
@given(texts, languages, st.booleans())
def test_any_text_can_be_said_and_has_no_picture_or_mark_left(text, language, carefully):
    said = pronounceable(text, language, carefully=carefully)

    assert not re.search("[][*_#<>`\\\\\0\n\ud800😊❤🇫]", said)


@settings(seeded, max_examples=300)
@given(texts, languages)
def test_a_read_back_counts_as_said_without_its_mark_up(text, language):
    question = f"Send it to {text}?"

    assert verbatim.is_same(without_markup(question), question, language)


def test_an_item_that_ends_in_a_sign_does_not_run_into_the_next():
    assert without_markup("- XL: 20+\n- Wash at 30°\n- Dry") == "XL: 20+. Wash at 30°. Dry"
