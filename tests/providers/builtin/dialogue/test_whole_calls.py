"""Whole calls to the demo shop. The callers' words are model-written."""

import pytest

from orders.models import Case
from tests.support.scripts import (
    CAMILLE,
    DECLINED,
    ELSE,
    NOBODY,
    PASS_ON,
    RINGS_AGAIN,
    Script,
    faults_in,
    play,
)
from voiceapp.demo import loading

NOOR, OLIVER = "noor@example.com", "oliver@example.com"
LESS = "I want to remove something from 1048 | the candle"
CHARGED = "Where is 1042? 75011 | I was charged twice | Yes"
MOVED = "Change the address of order 1043, postcode 90210 | 72 Ondine Road, London SE15 4EB | Yes"
PROBLEMS = [
    Script(
        "The teapot from CMD-1034 is broken, postcode 75011 | Yes", files="item_problem CMD-1034"
    ),
    Script(
        "Where is CMD-1041? Postcode SW1A 1AA"
        " | No! I'm not saying goodbye. I want someone to chase it | Yes",
        files="delivery_problem CMD-1041",
    ),
    Script(
        "The tracking says it was delivered but I never got it | 1034 | 75011 | Yes",
        files="delivery_problem CMD-1034",
        keeps="never got it",
    ),
    Script("Where is 1034? 75011 | No it hasn't | Yes | Yes", files="delivery_problem CMD-1034"),
    Script(
        "I burnt my hand, the handle came off your teapot",
        "I'm very sorry to hear that. *. I have marked it as urgent. Please stop using *. *?",
        "question",
        has={"urgent": True},
        keeps="burnt",
    ),
    Script(
        "Where is 1034? 75011 | I don't care about a refund, it's dangerous",
        files="question CMD-1034",
        has={"urgent": True},
        keeps="dangerous",
    ),
    Script(
        "The lamp's too small, can I swap it? | 1033 | SW1A 1AA | Yes",
        files="exchange CMD-1033",
        has={"items": ["Desk lamp"]},
    ),
    Script("Where is 1042? 75011 | I was charged twice | Yes", files="payment CMD-1042"),
    Script("Where is 1042? 75011 | can you send me an invoice? | Yes", files="invoice CMD-1042"),
    Script(
        "Where is 1042? 75011 | I want to cancel my return | Yes",
        files="question CMD-1042",
        keeps="cancel my return",
    ),
    Script(
        "Please remove one item from order 1043, I still want the rest. Postcode's 90210 | yes",
        files="order_edit CMD-1043",
        has={"items": ["Linen tablecloth"]},
    ),
    Script(
        "Can you change it to a large before it goes out? | 1048 | 1012 AB | The teapot | Yes",
        files="order_edit CMD-1048",
        has={"items": ["Ceramic teapot"]},
        keeps="a large",
    ),
    Script(
        "Leave it with my neighbour at number 12. Order 1042, 75011",
        f"*. Your delivery instruction for order CMD-1042 is: *neighbour at number 12. {PASS_ON}",
    ),
    Script(
        "Has my refund been paid? | 1034 | 75011 | My refund hasn't come, please chase it | Yes",
        files="payment CMD-1034",
    ),
    Script(
        "Where is my parcel? | I haven't got the number, my email is priya@example.com"
        " | SW1A 1AA | Yes please | Yes",
        files="delivery_problem CMD-1041",
    ),
    Script(
        "Where's my order | I want to return the teapot | The first one | Yes",
        files="return CMD-1034",
        email=CAMILLE,
        has={"items": ["Ceramic teapot"]},
    ),
]
FOLLOW_UPS = [
    Script(
        f"{CHARGED} | How long before someone gets back to me?",
        "Our team will go through it. *. *.",
        "payment CMD-1042",
    ),
    Script(
        f"{CHARGED} | It was only pending. Forget that, sorry",
        "All right. I have told our team that you no longer need it. *?",
        "payment CMD-1042",
        has={"urgent": False},
    ),
    Script(
        "Has my refund gone out? 1030, K1A 0B1 | But I can't see it in my account | Yes",
        files="payment CMD-1030",
    ),
    Script("Where is 1030? K1A 0B1 | What day?", "A refund was made *."),
    Script(
        "My parcel never came and I have no order number | priya@example.com | SW1A 1AA",
        f"I found your latest open order. *. I can ask our team to chase it, *.com. {PASS_ON}",
    ),
    Script("How much is delivery? | And if I spend eighty pounds?", "This is what I have. *.*."),
    Script(
        "Where is my pan? | And my teapot, has it shipped? | Who delivered it?",
        "It was sent with DHL.",
        email=CAMILLE,
    ),
    Script(
        "Where is my pan? | Has my drone shipped yet?",
        "I couldn't match “drone” to * in your recent orders. Order CMD-1042 *. *. *. *. *.",
        email=CAMILLE,
    ),
    Script("Where is 1042? | Has it been shipped?", "It was shipped *.", email=CAMILLE),
    Script(
        f"{MOVED}. It hasn't gone out yet, has it?",
        "*. *. It has not been shipped yet. *.",
        "address_change CMD-1043",
    ),
    Script(
        "Please chase order 1046, postcode K1A 0B1"
        " | Actually no, forget it, I'll get one in town. Just cancel it. | Yes",
        files="cancellation CMD-1046",
    ),
    Script(
        f"{MOVED} | How long will that take? I am only there until the end of the month.",
        "I have added that *. Our team will go through it. *. *. *?",
        "address_change CMD-1043",
        keeps="end of the month",
    ),
    Script(
        "I want to return the teapot from 1034 | It is the wrong colour | Yes",
        files="return CMD-1034",
        email=CAMILLE,
        keeps="wrong colour",
    ),
    Script(
        "Change the address of 1048 | um yeah so I've moved to 7 Elm Close, Derby DE1 1AA | Yes",
        files="address_change CMD-1048",
        email=NOOR,
        has={"detail": "7 Elm Close, Derby DE1 1AA"},
    ),
    Script(
        "Change the address of 1048 | It's not 12 Engine Row, it's 21 Engine Row, Leeds LS1 4AB",
        f"* sent to 21 Engine Row, Leeds LS1 4AB. {PASS_ON}",
        email=NOOR,
    ),
    Script(
        "Change the billing address on order 1048 to 4 Park Road, Hull HU1 1AA | Yes",
        files="question CMD-1048",
        email=NOOR,
        keeps="4 Park Road",
    ),
    Script("Cancel the serviettes on order 1048", "Which items do you mean: *?", email=NOOR),
    Script(
        "Cancel the express shipping on order 1048",
        f"Your delivery instruction *: Cancel the express shipping. {PASS_ON}",
        email=NOOR,
    ),
    Script(
        "I ordered a candle and nothing's happened, order 1048. Just cancel it",
        "Would you like to cancel the whole order, or only Scented candle?",
        email=NOOR,
    ),
    Script(
        f"{MOVED} | The flat is above the bakery, by the way. How will they get hold of me?",
        files="address_change CMD-1043",
        keeps="above the bakery",
    ),
    Script(f"{LESS} | No, the whole order | Yes", files="cancellation CMD-1048", email=NOOR),
    Script(f"{LESS} | Cancel both | Yes", files="cancellation CMD-1048", email=NOOR),
    Script(
        f"{LESS} | Sorry, not the candle, the teapot | Yes",
        files="order_edit CMD-1048",
        email=NOOR,
        has={"items": ["Ceramic teapot"]},
    ),
    Script(
        f"{LESS} | Yes please. Will I get the 14 quid back? | Is the candle coming off or not?"
        " | Is the teapot still on that order?",
        "The order is for *. That is before the change that is waiting for our team.",
        "order_edit CMD-1048",
        NOOR,
    ),
    Script(
        "Can I upgrade order 1048 to next day delivery?",
        f"Your delivery instruction *: upgrade * to next day delivery. {PASS_ON}",
        email=NOOR,
    ),
    Script(
        "Leave order 1042 with my neighbour at number 12 | Sorry, number 14, not 12",
        f"*. Your delivery instruction * at number 14. {PASS_ON}",
        email=CAMILLE,
    ),
    Script(
        "I want a copy of my data, don't delete anything | Yes, but don't delete my account",
        "I'll include that. You would like a copy of your personal data. *example.com. *?",
        email=CAMILLE,
    ),
    Script(
        "Please delete my data. I don't need a copy",
        "You would like your personal data erased. *example.com. *?",
        email=CAMILLE,
    ),
    Script(
        "Has my refund for 1030 been paid? | How much was it and when did it go out?",
        "The total is €88.50. We refunded €88.50 *. It was shipped *.",
        email="maya@example.com",
    ),
    Script(
        f"{MOVED} | Will my next orders go there too, or do I need to change it on the website?",
        "I can't answer that myself, so I have added your question for our team. *?",
        "address_change CMD-1043",
    ),
    Script(
        f"{MOVED} | So is the change going through or not?",
        "Our team will go through it. *. *.",
        "address_change CMD-1043",
    ),
    Script(
        f"{MOVED} | Actually, can you cancel the order as well? | No",
        "All right. Nothing more has been passed on. *. *?",
        "address_change CMD-1043",
    ),
    Script(
        f"{MOVED} | Scrap that, my sister will be in. Leave the order as it was.",
        files="address_change CMD-1043",
        has={"urgent": True},
    ),
    Script(
        "Change the address of order 1043, postcode 90210 | I told you that already, didn't I",
        "*. What is the new address*?",
    ),
    Script(
        "I was charged twice for 1042, 75011 | Yes. And I need an invoice too | Yes",
        files="invoice CMD-1042, payment CMD-1042",
    ),
    Script(
        "A mug was missing from the box | I don't have the number, my email is camille@example.com"
        " | Yes OK. Oh wait, I've found it, it's CMD-1034 | The teapot | Yes",
        files="item_problem CMD-1034",
    ),
    Script(
        "The teapot in 1034 came cracked | Yes | While I'm on, where's my blanket got to?",
        "Order CMD-1042 has been shipped. *. *. *. *.",
        "item_problem CMD-1034",
        email=CAMILLE,
    ),
    Script(
        "I phoned yesterday about my cracked teapot, is there any news? | 1034 | 75011",
        "I can't see any earlier request about Ceramic teapot. If you made one while*. *?",
    ),
    Script(
        "Where is 1041? SW1A 1AA | Could you ask them to try again on Wednesday? | Yes",
        files="delivery_problem CMD-1041",
        keeps="Wednesday",
    ),
    Script(
        "Cancel order 1046 and tell me whether the refund on 1030 went through | K1A 0B1 | Yes"
        " | How much was that refund?",
        "A refund was made on *. I can only tell the amount to *. *.",
        "cancellation CMD-1046",
    ),
    Script(
        "Where's CMD-1044? Postcode M1 1AA | Sorry, A E, not A A. M1 1AE",
        "Order CMD-1044 has been partly shipped. *. *. *. *.",
    ),
    Script(
        "Where is 1042? 75011 | Has my refund been paid?",
        "I can't see any refund for this order yet.",
    ),
    Script(
        "Where's my order | Who is delivering it? | Who is delivering it?",
        "This is what I have. It was sent with FedEx. Would you like to speak to a person?",
        email=CAMILLE,
    ),
    *(
        Script(f"Where's my order | {question}", answer, email=CAMILLE)
        for question, answer in {
            "Who is delivering it?": "It was sent with FedEx.",
            "Will it be here by Tuesday?": "Your parcel is expected on *.",
            "How much did I pay?": "The total is €121.00.",
            "Which day did you say?": "Your parcel is expected on *.",
            "Who is delivering it and how much did I pay?": (
                "It was sent with FedEx. The total is €121.00."
            ),
            "No, not the pan, the teapot": "Order CMD-1034 *. *. The order is for *teapot. *. *.",
        }.items()
    ),
    Script(
        "Who is delivering my order and how much did I pay?",
        "It was sent with FedEx. The total is €121.00.",
        email=CAMILLE,
    ),
    Script(
        "Where is the teapot I ordered?", "*. *. The order is for *teapot. *. *.", email=CAMILLE
    ),
    Script(
        "Where is my order? | I don't have the number, my email is camille@example.com | 75011",
        "I found your latest open order. Its status is: shipped. Your parcel is expected on *.",
    ),
    Script(
        "Cancel 1043, zip 90210 | Yes | Was my cancellation accepted?",
        "Your cancellation request is waiting for our team.",
        "cancellation CMD-1043",
    ),
    *(
        Script(
            f"Cancel 1043, zip 90210 | Yes | {DECLINED} | {RINGS_AGAIN} | {words} | 1043 | 90210",
            "*cancellation*declined*.",
            "cancellation CMD-1043",
        )
        for words in ("What's happening with my complaint?", "It's about the case I opened")
    ),
    Script(
        f"Cancel 1043, zip 90210 | Yes | {DECLINED} | Was my cancellation accepted?",
        "*cancellation*declined*.",
        "cancellation CMD-1043",
    ),
]
READ_BACKS = [
    *(
        Script(
            f"Return the blanket and candle from 1038, K1A 0B1 | {correction} | Yes",
            files="return CMD-1038",
            has={"items": ["Scented candle"]},
        )
        for correction in ("No, just the candle", "No, the blanket's fine, I'm keeping that")
    ),
    Script(
        "I need an invoice for order 1036, M1 1AE"
        " | Yes, and it needs to say Grant Joinery on it | Yes",
        files="invoice CMD-1036",
        keeps="Grant Joinery",
    ),
    Script(
        "Order 1041 is late, postcode SW1A 1AA, please chase it | Yes please, chase it"
        " | When will I hear back from them?",
        "Our team will go through it. *. *.",
        "delivery_problem CMD-1041",
    ),
    Script("Cancel 1043, zip 90210 | Yes, chase it"),
    Script(
        "Cancel 1043, zip 90210 | No thanks, bye",
        "Nothing has been passed on. Thank you for calling. Goodbye.",
    ),
    Script(
        "Cancel order CMD-1043, zip code 90210 | Yes. How long will the refund take?",
        "I have passed on your request for order CMD-1043. *. *. *within 5 working days. *. *?",
        "cancellation CMD-1043",
    ),
    Script(
        "Cancel order CMD-1043, zip code 90210 | Is there a fee? | OK, yes, go ahead",
        files="cancellation CMD-1043",
    ),
    Script("Cancel order CMD-1043, zip code 90210 | Yes, but only if it's free"),
    Script(
        "Cancel order CMD-1043, zip code 90210 | Get me a human",
        f"Nothing has been passed on. {NOBODY}",
    ),
    Script(
        "Change the address of 1043, zip 90210 | Flat 3, 10 Mill Lane, Leeds LS1 4AP"
        " | Sorry, flat 13 not flat 3",
        f"You would like order CMD-1043 sent to flat 13, 10 Mill Lane, Leeds LS1 4AP. {PASS_ON}",
    ),
    Script(
        "Call me back | 07700 900123 | No | 07700 900124 | Yes",
        files="callback",
        has={"contact": "07700900124"},
    ),
    Script(
        "I was charged twice for 1043, zip 90210 | No, that's not it. I want to cancel the order",
        f"*. Nothing has been passed on. You would like to cancel order CMD-1043. {PASS_ON}",
    ),
    Script(
        "I was charged twice for 1048, postcode 1012 AB"
        " | No, that's not it. I added the candle by accident | Yes",
        files="order_edit CMD-1048",
        has={"items": ["Scented candle"]},
    ),
    Script(
        "Cancel order 1043, zip 90210, and send me an invoice for it | Yes | Yes",
        files="cancellation CMD-1043, invoice CMD-1043",
    ),
    Script(
        "Cancel 1043 and 1048 | 90210 | Yes",
        "*CMD-1043. *. Now for 1048. What is the delivery postcode?",
        "cancellation CMD-1043",
    ),
    Script(
        "Cancel 1043 and 1048 | 90210 | Yes | 1012 AB | Yes",
        files="cancellation CMD-1043, cancellation CMD-1048",
    ),
]
OTHER_SUBJECTS = [
    Script(
        "Call me back | 07700 900456 | yes | Tell them it's about a gift card",
        files="callback",
        keeps="gift card",
        has={"contact": "07700900456"},
    ),
    Script("Put me through to a real person, my parcel never arrived", NOBODY),
    Script("Can I talk to a human about my refund", NOBODY),
    Script(
        "I don't need a human, where is order 1042? Postcode 75011",
        "Order CMD-1042 has been shipped. *. *. *.",
    ),
    Script(
        "I'd like to leave a message | tell them the driver was very rude | I have none | Yes",
        files="question",
        keeps="very rude",
    ),
    Script(
        "Where is order 1042? | 75012 | 75013 | Yes | No | Yes | 07700 900123 | Yes",
        files="question",
        keeps="1042",
    ),
    Script("Is this a real person?", "I'm an AI assistant. How can I help?"),
    Script(
        "Please answer in English, where is CMD-1042 | 75011",
        "Order CMD-1042 has been shipped. *. *. *.",
    ),
    Script("I prefer Italian leather, where is my order?", "What is the order number?"),
    Script("How many days do I have to send something back?", "*within 30 days of delivery. *."),
    Script("How long is the return period?", "*within 30 days of delivery. *."),
    Script("How much is delivery?", "*Standard delivery costs 5 euros*. *12 euros."),
    Script("Do you ship to Australia?", "*We ship to the European Union*Canada. *."),
    Script("Do you take paypal", "*You can pay by*PayPal*. *."),
    Script(
        "Can I exchange for a different size?",
        "*To exchange an item*. *. Would you like me to start that request for you?",
    ),
    Script(
        "How do I return an item?",
        "*To make a return*. Would you like me to start that request for you?",
    ),
    Script(
        "Do you sharpen lawnmower blades? | Get me a person | No | Yes | jo@example.com | Yes",
        files="question",
        has={"contact": "jo@example.com"},
        keeps="lawnmower",
    ),
    Script("Cancel order 1043, zip 90210. Thanks, bye", f"*cancel order CMD-1043. {PASS_ON}"),
]
STATUS = "Order CMD-104* has been shipped. *. *. *."
MISHEARD = [
    Script(
        "Tell your manager that I loved the shop | It's Dan Webb, on 07700 900222 | Yes",
        files="question",
        keeps="Dan Webb",
    ),
    Script(
        "Where is my order? | I don't have the number | priya@example.com | SW1A 1AA"
        " | Who is delivering it? | Report that it is lost",
        f"*. *. I can ask our team to chase it, *.com. {PASS_ON}",
    ),
    Script(
        "I was charged twice | 1024, 75011 | Sorry, I swapped them round, it's 1042 | 75011 | Yes",
        files="payment CMD-1042",
    ),
    Script(
        "Can I swap the lamp from 1033? SW1A 1AA | Yes | Forget the swap",
        files="exchange CMD-1033",
        has={"urgent": True},
    ),
    Script(
        "Can I leave a message about the oven and the warranty? | Yes",
        files="question",
        email=CAMILLE,
        keeps="the warranty",
    ),
    Script(
        "Where is 1042? 75011 | Has anyone signed for it?", "I can't tell whether it will need *."
    ),
    Script(
        "The teapot from 1034 is lovely but it's too small, can I swap it? | Yes",
        files="exchange CMD-1034",
        email=CAMILLE,
        has={"items": ["Ceramic teapot"]},
    ),
    Script(
        "Can I exchange the lamp from 1033? SW1A 1AA | Well, I want a refund really | Yes",
        files="return CMD-1033",
    ),
    Script(
        "Where is 1034? | How much was the teapot?",
        "Ceramic teapot is priced at €32.50 and the whole order came to *.*.",
        email=CAMILLE,
    ),
    Script(
        "Remove the candle from 1048 | Yes | Oh and can the teapot be a blue one instead? | Yes",
        files="order_edit CMD-1048, order_edit CMD-1048",
        email=NOOR,
    ),
    Script(
        "1041 never came, SW1A 1AA | DHL, figures. Yes, chase it", files="delivery_problem CMD-1041"
    ),
    Script(
        "I returned it in December and haven't heard a thing. Order 1019, postcode 90210 | Yes",
        files="payment CMD-1019",
    ),
    Script(
        "The lamp from 1033 is broken, SW1A 1AA | No! Don't report it. Has the refund gone out?",
        "All right. Nothing has been passed on. I can't see any refund for this order yet. *?",
    ),
    Script(
        f"Remove the candle from 1048 | Yes | {RINGS_AGAIN}"
        " | I asked you to take something off 1048, and I want to know if that's been done",
        "Your request to change the order is waiting for our team.",
        "order_edit CMD-1048",
        NOOR,
    ),
    Script(
        "The candle I bought with my teapot is too small, can I swap it? 1034 | Yes",
        files="exchange CMD-1034",
        email=CAMILLE,
        has={"items": ["Scented candle"]},
    ),
    Script(
        "My parcel came but the teapot leaks, I've tried glue and everything. 1034 | Yes",
        files="item_problem CMD-1034",
        email=CAMILLE,
        has={"items": ["Ceramic teapot"]},
    ),
    Script(
        "I was charged twice | I don't have it | priya@example.com | Yes",
        files="payment",
        has={"words": "I was charged twice. I don't have it."},
    ),
    Script(
        "Where is my order? | Hang on, it's on my phone. 1042 | 75011", "Order CMD-1042 *. *. *. *."
    ),
    Script(
        "Can I swap the lamp from 1033 for a large? SW1A 1AA | Actually make that extra large",
        f"*. You would like to exchange Desk lamp, from order CMD-1033, for extra large. {PASS_ON}",
    ),
    Script(
        "Can I swap the lamp from 1033 for a large? SW1A 1AA | No, not large. Extra large",
        f"You would like to exchange Desk lamp, from order CMD-1033. {PASS_ON}",
    ),
    Script(
        "Remove the candle from 1048 | Yes | That's too late. Well, cancel it all then | Yes",
        files="cancellation CMD-1048, order_edit CMD-1048",
        email=NOOR,
    ),
    Script(
        "Remove the candle from 1048 | Yes. Oh and it needs to go to my work instead | Yes"
        " | 12 Canal Street, London N1 7GU | Yes",
        files="address_change CMD-1048, order_edit CMD-1048",
        email=NOOR,
    ),
    Script(
        "Could you pass something on to the manager for me?", "What would you like me to tell *?"
    ),
    Script(
        "I need an invoice for 1034, 75011 | Yes, but send it to accounts@example.com | Yes",
        files="invoice CMD-1034",
        has={"contact": "accounts@example.com"},
    ),
    Script(
        "And if I don't like the lamp, how long do I have to send it back? | Yes", "*30 days*. *."
    ),
    Script("Where is 1041? Postcode SW1A 1AB | E, not A", "What is the delivery postcode?"),
    Script(
        "I want to remove the candle from 1048 | No | The teapot | Yes",
        files="order_edit CMD-1048",
        email=NOOR,
        has={"items": ["Ceramic teapot"]},
    ),
    Script(
        "I want to remove the candle from 1048 | No | I want to remove the teapot | Yes",
        files="order_edit CMD-1048",
        email=NOOR,
        has={"items": ["Ceramic teapot"]},
    ),
    Script(
        "Where is 1042? | 75012",
        "I could not find *. I heard order number 1042 and postcode 75012. *keypad*.",
    ),
    Script(
        "Where is 9999? | 75012",
        "I could not find *. I heard order number 9999 and postcode 75012. *keypad*.",
    ),
    Script("Where is 1042? | 75012 | Sorry, the postcode ends in 1", STATUS),
    Script("Where is 1042? | 75012 | 1, not 2", "Is that for the order number or postcode?"),
    Script("Where is 1042? | 75012 | 1, not 2 | The postcode", STATUS),
    Script("Where is 1043? | 75011 | No, the last digit is 2 | The order number", STATUS),
    Script(
        "Where is my order KB7405? My postcode is NW1 6XD. | No, the last letter is E.",
        "I could not find *. I heard order number KB7405 and postcode NW16XE. *. *. *?",
    ),
    Script("Where is 10442? | 75011 | 1042", STATUS),
    Script("Where is 1042? | 75012 | camile at example dot com | No, it is C-A-M-I-L-L-E", STATUS),
    Script("Where is 1042? | 7501 | 75011", STATUS),
    Script("Where is 1042? | camile at example dot com | Camille with two Ls", STATUS),
    Script("Where is 1041? | FW1A 1AA | No, it starts with S for sugar", STATUS + " *. *?"),
    Script(
        "I'd like to change the address of 1043, postcode 90210"
        " | 12 Lee Road, Bristol, B for Bob, S for sugar, 6, 7, R-D"
        " | No, Leigh, L-E-I-G-H | It's T, not D | Slower please | Yes",
        files="address_change CMD-1043",
        has={"detail": "12 Leigh Road, Bristol, BS6 7RT"},
    ),
    Script(
        "Please call me back | 07700 900123 | No, the last digit is 4 | Yes",
        files="callback",
        has={"contact": "07700900124"},
    ),
    Script(
        "I'd like a copy of my personal data, my name is Shavorn Murphy, that's S-I-O-B-H-A-N"
        " | s.murfy at gmail.com | No, it's M-U-R-P-H-Y | Hotmail, not Gmail | Yes",
        files="data_request",
        has={"name": "Siobhan Murphy", "contact": "s.murphy@hotmail.com"},
    ),
    Script(
        "Where's my order | What's the tracking number? | Read me the tracking number slowly",
        "The tracking number is DEMO1042.",
        email=CAMILLE,
    ),
]
WITH_A_STORY = [
    Script(
        "Can you cancel order 1044? | Yes",
        files="order_edit CMD-1044",
        email=OLIVER,
        has={"items": ["Desk lamp"]},
    ),
    Script(
        "Cancel the teapot on 1044",
        "Order CMD-1044 has been partly shipped. We have shipped Ceramic teapot. So I can't *. *?",
        email=OLIVER,
    ),
    Script(
        "I'd like an invoice for 1034, postcode 75011 | Yes | When will I get it?",
        "Your request for an invoice is waiting for our team. I can't say how long they will need.",
        "invoice CMD-1034",
    ),
    Script(
        "Where is 1041? SW1A 1AA | Yes | " + RINGS_AGAIN + " | Where is 1041? SW1A 1AA",
        "*. *. *. *. *. From an earlier call: Your request about the delivery is waiting *.",
        "delivery_problem CMD-1041",
    ),
    Script(
        "My parcel never came, 1034, 75011 | Yes. I asked all the neighbours. Who signed for it?",
        files="delivery_problem CMD-1034",
        keeps="all the neighbours",
    ),
    Script(
        "I forgot my SAVE15 code on order 1043, can you knock the 15% off? | 90210 | Yes",
        files="payment CMD-1043",
    ),
    Script(
        "Where is 1024? | Sorry, my mistake, it's 1042. Postcode 75011",
        "Order CMD-1042 has been shipped. *. *. *.",
    ),
    Script(
        "Where is 1042? | I don't know it. Forget it, I'll get her to ring",
        f"All right. {ELSE}",
    ),
    Script(
        "I want to remove something from 1048 | the hammock | the gazebo | the trampoline",
        "Sorry. I can't do that without it. Would you like to speak to a person?",
        email=NOOR,
    ),
    Script(
        "Can you leave 1042 with the neighbour at flat 1? | Flat 1 are away. Make it flat 3",
        "*. *: leave 1042 with the neighbour at flat 3. *?",
        email=CAMILLE,
    ),
    Script("Call me back on 07700 900123 | Yes, thanks, bye", files="callback"),
    Script("Can you send a candle to Canada?", "*We cannot send candles outside Europe."),
    Script("Do you take PayPal? And do you ship to Canada?", "*PayPal*. *. *Canada. *."),
    Script(
        "Change the address of order 1043, postcode 90210 | 72 Ondine Road, London SE15 4EB"
        " | Yes. And can you put a card in saying Happy Birthday? | Yes | No",
        files="address_change CMD-1043",
    ),
    Script(
        "Cancel 1043, postcode 90210 | Yes | How long will the refund take?",
        "Any refund is for our team to decide. A cancelled order is refunded *. I have added *. *?",
        "cancellation CMD-1043",
    ),
    Script(
        "Where is 1041? SW1A 1AA | Yes | Oh forget it, I still want my money back",
        files="delivery_problem CMD-1041",
        has={"withdrawn_at": None},
    ),
    Script(
        "Where is 1041? SW1A 1AA | Yes please. And can you ring me instead, on 07700 900555 | Yes",
        files="callback CMD-1041, delivery_problem CMD-1041",
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes. Just refund it, no need to send a new one",
        files="item_problem CMD-1034",
        keeps="refund it",
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes. I'd prefer an exchange. Are returns free?",
        files="item_problem CMD-1034",
        keeps="prefer an exchange",
    ),
    Script(
        "1034 never came, 75011 | No, the parcel did come. The teapot is missing | Yes",
        files="item_problem CMD-1034",
    ),
    Script(
        "Cancel order 1048, well no, just the thingy",
        "Which items do you mean: *?",
        email=NOOR,
    ),
    Script(
        f"{LESS} | Yes | Leave the candle in actually | What's on the order?",
        "The order is for Scented candle and Ceramic teapot.",
        "order_edit CMD-1048",
        NOOR,
    ),
    Script(
        f"{MOVED} | So that's going to London, yes?",
        f"Our team has your *. {ELSE}",
        "address_change CMD-1043",
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes. I don't want a refund, I want a new one sent",
        files="item_problem CMD-1034",
        keeps="new one sent",
    ),
    Script(
        "1034 never came, 75011 | Well I've been home all week waiting. Yes report it.",
        files="delivery_problem CMD-1034",
        keeps="home all week",
    ),
    Script(
        "1034 never came, 75011 | Yes, but ring me rather than email, 07700 900555 | Yes",
        files="delivery_problem CMD-1034",
    ),
    Script(
        "Change the address of order 1043, postcode 90210 | 72 Ondine Road, London SE15 4EB"
        " | Yes fine. Is it still coming for the 12? | Yes",
        files="address_change CMD-1043",
        has={"detail": "72 Ondine Road, London SE15 4EB"},
    ),
    Script(
        "Cancel 1043, postcode 90210, but only if it can't be here by Friday",
        f"You would like to cancel order CMD-1043. That is on the condition *. {PASS_ON}",
    ),
    Script(
        "Where is 1042? 75011 | Have I been charged for it?",
        "I can't see what was taken from your card. *.",
    ),
    Script(
        "Can the driver leave my blanket with next door?",
        f"I can't promise *. Your * CMD-1042 is: leave my blanket with next door. {PASS_ON}",
        email=CAMILLE,
    ),
    Script(
        "My teapot arrived smashed and I have no order number | camille@example.com | Yes"
        " | Who signed for it?",
        f"I can't answer that myself, so I have added *. {ELSE}",
        "item_problem",
    ),
    Script(
        "1041 never came, SW1A 1AA | Yes. If it's not here by Friday I want to cancel",
        files="delivery_problem CMD-1041",
        keeps="by Friday I want to cancel",
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes"
        " | Do I have to send the pieces back first? I've thrown the box out already",
        files="item_problem CMD-1034",
        keeps="send the pieces back",
    ),
    Script(
        "1046 never came, K1A 0B1 | I don't want it chased, I want it cancelled | Yes",
        files="cancellation CMD-1046",
    ),
    Script(
        "Change the address of order 1043, postcode 90210 | 72 Ondine Road, London SE15 4EB"
        " | Yep. Oh and it's floor 2, forgot to say | Yes",
        files="address_change CMD-1043",
        has={"detail": "Floor 2, 72 Ondine Road, London SE15 4EB"},
    ),
    Script(
        "Leave 1042 in the shed | Actually no, that's locked. Next door at number 63 is better",
        f"Your * CMD-1042 is: Next door at number 63. {PASS_ON}",
        email=CAMILLE,
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes | Will I get a new one or my money back?",
        files="item_problem CMD-1034",
        keeps="new one or my money back",
    ),
    Script(
        "I want to cancel my order, I have no number | Oh here it is, 1043 | 90210 | Yes",
        files="cancellation CMD-1043",
    ),
    Script(
        "1034 never came, 75011 | I'm just asking, I don't know if it's lost. Go on then, yes.",
        files="delivery_problem CMD-1034",
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes | I'd prefer a replacement. That's all, bye",
        files="item_problem CMD-1034",
        keeps="prefer a replacement",
    ),
    Script(
        "Leave it with the neighbour at 122 | Yes. Oh wait, 122 are away. Make it 118.",
        f"*. Your * CMD-1042 is: Leave it with the neighbour at 118. {PASS_ON}",
        email=CAMILLE,
    ),
    Script(
        "Change the address of order 1043, postcode 90210 | 72 Ondine Road, London SE15 4EB"
        " | Yes. Will that hold it up at all?",
        f"I have passed on *. *. I can't answer that myself, *. {ELSE}",
        "address_change CMD-1043",
    ),
    Script(
        "The teapot I got keeps leaking. Is that under warranty?",
        f"*two-year*. I'm sorry about that. I can report *. {PASS_ON}",
        email="hugo@example.com",
    ),
    Script(
        "Call me back | 07700 900123, ask for Mr Okafor | Yes", files="callback", keeps="Okafor"
    ),
    Script("Cancel 1043, postcode 90210 | Yes, cancel 1043", files="cancellation CMD-1043"),
    Script("Cancel 1043, postcode 90210 | Yes, cancel 1046"),
    Script(
        "Where is 1043? 90210 | Why is that? Is there a problem with it?",
        "Order CMD-1043 is being prepared. Your parcel is expected *.",
    ),
    Script(
        "Where is 1041? SW1A 1AA | Yes please, I still want it. Who is the carrier?",
        files="delivery_problem CMD-1041",
    ),
    Script(
        "I've had an email saying 1008 has been cancelled?? I never cancelled anything",
        "*. Order CMD-1008 has been cancelled. I can ask our team to look into *. *?",
        email=NOOR,
    ),
    Script(
        "Can I add some napkins to order 1048? | How much are they?",
        f"I can't answer that myself, so *. You would like to add some napkins *. {PASS_ON}",
        email=NOOR,
    ),
    Script(
        "The teapot from 1034 is broken, 75011 | Yes, but I don't want to return it | Yes",
        files="item_problem CMD-1034",
        keeps="don't want to return it",
    ),
]
IN_FRENCH = [
    Script(
        "Je veux changer l'adresse de la commande 1043, code postal 90210"
        " | C'est au 15 rue Paul Bert, pas au 5. Toujours 69003 Lyon | Oui",
        files="address_change CMD-1043",
        has={"detail": "15 rue Paul Bert. 69003 Lyon"},
    ),
    Script(
        "Où est la commande 1034 ? 75011 | Ça me coûterait combien, un retour ?",
        "*: *retour*.",
    ),
    Script(
        "Je pars en vacances le 15, ma commande arrivera avant ?",
        "Votre colis est attendu *.",
        email=CAMILLE,
    ),
    Script(
        "Je veux échanger la teapot de la 1034"
        " | Oui. Et je voudrais aussi rendre la candle | Oui | Oui",
        files="exchange CMD-1034, return CMD-1034",
        email=CAMILLE,
    ),
    Script(
        "Commande 1048 : je ne veux plus la candle, je garde juste la teapot | Oui",
        files="order_edit CMD-1048",
        email=NOOR,
        has={"items": ["Scented candle"]},
    ),
    Script(
        "J'ai été débitée alors que ma carte a été refusée | Justement je n'en ai pas",
        "Nous pouvons nous passer du numéro. *?",
    ),
    Script(
        "Je veux échanger la théière de la 1034 | Non, je veux savoir où elle est",
        "*. Votre colis est arrivé *. *?",
        email=CAMILLE,
    ),
    Script(
        "Où est ma commande ? | Je pars vendredi, je l'aurai d'ici là ?",
        "Votre colis *.",
        email=CAMILLE,
    ),
    Script(
        f"Annulez la 1043, code postal 90210 | Oui | {DECLINED} | {RINGS_AGAIN}"
        " | J'appelle au sujet de la plainte que j'ai déposée | 1043 | 90210",
        "*annulation*refusée*.",
        "cancellation CMD-1043",
    ),
    Script(
        "Bonjour, mon colis est perdu, commande 1042 | 75011 | Oui",
        files="delivery_problem CMD-1042",
    ),
    Script("Où en est la 1048 ? | Elle est partie ?", "*pas encore été expédiée. *.", email=NOOR),
    Script(
        "Mon colis est perdu, commande CMD-1042, code postal 75011 | Oui",
        files="delivery_problem CMD-1042",
    ),
    Script(
        "Je n'ai jamais reçu mon colis, commande CMD-1034, code postal 75011 | Oui",
        files="delivery_problem CMD-1034",
    ),
    Script(
        "Je voudrais une copie de mes données personnelles"
        " | Oui. Mais ne supprimez rien, je veux juste une copie",
        "*. Vous souhaitez une copie de vos données personnelles. *example.com. *?",
        email=CAMILLE,
    ),
    Script(
        "Je veux changer l'adresse de la 1048 | C'est le 12 rue des Lilas, 69003 Lyon | Oui",
        files="address_change CMD-1048",
        email=NOOR,
        has={"detail": "12 rue des Lilas, 69003 Lyon"},
    ),
    Script(
        "Où en est ma commande 1042 ? | 75012 | Non, le dernier chiffre est un 1 | Le code postal"
        " | Vous pouvez l'épeler ?",
        "La commande CMD-1042 a été expédiée.",
    ),
    Script(
        "La théière est arrivée en mille morceaux, c'est la commande 1037",
        "Pour vérifier que cette commande est bien la vôtre*.",
    ),
    Script(
        "Annulez la commande 1047, code postal 10014"
        " | Mais non surtout pas ! Je veux la recevoir avant mardi",
        "Très bien. Rien n'a été transmis. *. *?",
    ),
    Script(
        "Je veux changer l'adresse de la commande 1043, code postal 90210"
        " | 12 rue des Lilas, 59000 Lille | Ah non, c'est au 12 bis",
        "* 12 bis rue des Lilas, 59000 Lille. *?",
    ),
    Script(
        "Mon colis est marqué livré mais je n'ai rien reçu | 1034 | 75011 | Oui",
        files="delivery_problem CMD-1034",
    ),
    Script("Je me suis brûlée avec votre théière", files="question", has={"urgent": True}),
    Script("Où est ma commande ? | Qui la livre ?", "*FedEx.", email=CAMILLE),
    Script(
        "Où est ma commande ? | Qui la livre et combien j'ai payé ?",
        "*FedEx. Le total est de 121,00*.",
        email=CAMILLE,
    ),
    Script(
        "Annulez la commande 1043, code postal 90210 | Oui. Et quand serai-je remboursé ?",
        files="cancellation CMD-1043",
    ),
    Script(
        "Je veux changer l'adresse de la commande 1043, code postal 90210"
        " | 3 rue des Lilas, 69002 Lyon | Non, c'est le 13, pas le 3",
        "* 13 rue des Lilas, 69002 Lyon. *?",
    ),
    Script(
        "J'ai été débitée deux fois pour la commande 1043, code postal 90210"
        " | Non, pas du tout. Je veux annuler la commande | Oui",
        files="cancellation CMD-1043",
    ),
    Script("Passez-moi un conseiller, mon colis n'est jamais arrivé", "*. *rappelions*?"),
    Script(
        "Où est la commande 1042 ? 75011 | J'ai été débitée deux fois | Oui",
        files="payment CMD-1042",
    ),
    Script(
        "Comment retourner un article ?", "*30 jours*. *. Voulez-vous que je lance cette demande*?"
    ),
    Script("Acceptez-vous PayPal ?", "*par PayPal*. *."),
    Script("C'est noté, merci, bonne fin de journée", "Merci de votre appel. Au revoir."),
]


@pytest.mark.parametrize(
    ("language", "scripts"),
    [
        ("en", PROBLEMS + FOLLOW_UPS + READ_BACKS + OTHER_SUBJECTS + MISHEARD + WITH_A_STORY),
        ("fr", IN_FRENCH),
    ],
    ids=["en", "fr"],
)
def test_calls_end_well(transactional_db, agent, language, scripts):
    assert not (faults := faults_in(agent, language, scripts)), faults


def test_a_correction_goes_to_the_request_that_it_is_about(transactional_db, agent):
    loading.load()
    turns = (
        "Can I change the candle on 1048 to five? | Yes"
        " | Oh and I've moved, can it go to 8 Park Road, Birmingham B13 8AB instead? | Yes"
        " | Actually, make it four, not five"
    )

    play(agent, "en", Script(turns, email=NOOR))

    [case] = Case.objects.filter(words__contains="four")
    assert (case.kind, case.urgent) == ("order_edit", True)
