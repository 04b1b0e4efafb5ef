"""What callers say at a read-back, and after it. Their words are model-written."""

import pytest

from tests.support.scripts import CAMILLE, ELSE, PASS_ON, RINGS_AGAIN, Script, faults_in

BROKEN = "The teapot in order 1034 is cracked, postcode 75011"
CASSEE = "La lampe de la commande 1033 est cassée, code postal SW1A 1AA"
LATE = "Where is order 1041? Postcode SW1A 1AA"
CANCEL = "Cancel order 1043, zip 90210"
ITEM, DELIVERY = "item_problem CMD-1034", "delivery_problem CMD-1041"
NEXT = "Our team will go through it. I can't say how long they will need. They have *."
QUESTION_ADDED = f"I can't answer that myself, so I have added your question for our team. {ELSE}"

YES_WITH_MORE = [
    Script(f"{BROKEN} | Yes. I'd like a new one, not a refund", files=ITEM, keeps="a new one"),
    Script(f"{BROKEN} | Yes please. I needn't send the pan back too, do I?", files=ITEM),
    Script(f"{BROKEN} | Good. Yes, report it then", files=ITEM),
    Script(f"{BROKEN} | Yes please. What happens now?", f"*CMD-1034. {NEXT} {ELSE}", ITEM),
    Script(f"{BROKEN} | Yes, hang on, let me look at it again"),
    Script(f"{BROKEN} | Yeah, no need actually"),
    Script(f"{CANCEL} | Yes, I suppose I should think it over"),
    Script(
        "I was charged twice for 1043, zip 90210 | Yes, they're both for 48.00",
        files="payment CMD-1043",
        keeps="48.00",
    ),
    Script(f"{LATE} | Yes", f"I have passed that on *. {ELSE}", DELIVERY),
    Script(f"{LATE} | Yes. If it's lost I want my money back", files=DELIVERY, keeps="money back"),
    Script(f"{LATE} | Who is delivering it? | Yes", "Shall I ask our team to chase it?"),
    Script(
        f"{LATE} | Yes, and I want someone to call me back | 07700 900123 | Yes",
        files=f"callback CMD-1041, {DELIVERY}",
    ),
    Script(f"{CANCEL} | Yes. I used a voucher, does that matter?", files="cancellation CMD-1043"),
    Script(f"{CANCEL} | Yes. Are you sure that is wise?"),
    Script(f"{LATE} | OK, never mind"),
    Script("Cancel 1041, postcode SW1A 1AA | Yes", f"You would like a return *. {PASS_ON}"),
]
AT_THE_READ_BACK = [
    Script(
        f"{BROKEN} | Did anyone sign for it?", f"I have no signature*. I can report *. {PASS_ON}"
    ),
    Script(f"{BROKEN} | I want my money back | Yes", files=ITEM, keeps="money back"),
    Script(
        f"{BROKEN} | Don't bother, I'll glue it", f"All right. Nothing has been passed on. {ELSE}"
    ),
    Script(f"{BROKEN} | Thanks, bye", f"Before you go*. *. {PASS_ON}"),
    Script(f"{BROKEN} | Thanks, bye | Goodbye", "Nothing has been passed on. *. Goodbye."),
    Script(
        "Cancel my order, the iron has broken | 1042 | The one on the order is 75011",
        "Order CMD-1042 has been shipped. *. *?",
    ),
    Script(
        "Can I swap the lamp in 1033? SW1A 1AA | A taller one | Yes",
        files="exchange CMD-1033",
        keeps="taller",
    ),
    Script(
        "You still haven't sent my teapot, order 1048, postcode 1012 AB"
        " | No, forget it, just cancel the whole thing. I'll buy it in town | Yes",
        files="cancellation CMD-1048",
    ),
]
AFTERWARDS = [
    *(
        Script(f"{BROKEN} | Yes | {question}", NEXT, ITEM)
        for question in ("How long will that take?", "When will I hear back?", "What now?")
    ),
    Script(f"{BROKEN} | Yes | I'd like it replaced, or a refund", files=ITEM, keeps="replaced"),
    Script(f"{BROKEN} | Yes | No thanks", "Thank you for calling. Goodbye.", ITEM),
    Script(f"{BROKEN} | Yes | I also need an invoice | Yes", files=f"invoice CMD-1034, {ITEM}"),
    Script(
        f"{CANCEL} | Yes | Will that affect my loyalty points?",
        QUESTION_ADDED,
        "cancellation CMD-1043",
        keeps="loyalty",
    ),
    Script(
        f"{CANCEL} | Yes | Oh no, don't cancel it after all",
        "The request has already gone, and I can't take it back. *. *?",
        "cancellation CMD-1043",
        has={"urgent": True},
        keeps="after all",
    ),
    Script(
        "Change the address of 1043, zip 90210 | 12 Mill Lane, Leeds LS1 4AP | Yes"
        " | I meant number 21, not 12",
        f"You would like order CMD-1043 sent to 21 Mill Lane, Leeds LS1 4AP. {PASS_ON}",
        "address_change CMD-1043",
    ),
    Script(f"{BROKEN} | Yes | Please add that my flat is 2140", files=ITEM, keeps="my flat"),
    Script(f"{CANCEL} | Yes, I mean no", "All right. Nothing has been passed on. *. *?"),
    Script(
        "I want to leave a message | jo@example.com | My teapot lid is purple | Yes",
        files="question",
        keeps="purple",
    ),
    Script(
        f"{LATE} | Yes | Can they leave it with my neighbour at number 14?",
        f"I can't promise *. Your delivery instruction for order CMD-1041 *. {PASS_ON}",
        DELIVERY,
    ),
    Script(
        "Your lamp caught fire | Is it safe to unplug it? | The lamp in 1033 is faulty, SW1A 1AA"
        " | Yes",
        files="item_problem CMD-1033",
        has={"urgent": True},
        keeps="unplug",
    ),
    Script("Where is 1042? | Where is my other order?", "Order CMD-1034 *. *. *.", email=CAMILLE),
    Script(
        "I need to change the delivery date, I'm away | 1043 | 90210",
        f"Your delivery instruction for order CMD-1043 is: change the delivery date. {PASS_ON}",
    ),
    Script(
        "Where is 1044? M1 1AE | What's in the other parcel?",
        "We have shipped *teapot. We have not shipped Desk lamp yet.",
    ),
    Script(
        "Where is my order? | I don't have the number, my email is camille@example.com | 75011"
        " | Can they leave it behind the shed? | Yes",
        files="question",
        has={"contact": CAMILLE},
    ),
    Script("Has my refund for 1019 been paid? 90210", "*returned*. *within 5 working days*. *?"),
    Script(
        f"{BROKEN} | Yes | I'm worried that it is going to catch fire",
        files=ITEM,
        has={"urgent": True},
    ),
    Script(f"{BROKEN} | Yes | No. Just get it sorted please. Bye.", "*. Goodbye.", ITEM),
    Script(f"{LATE} | Never mind, I'll wait and ring back", f"All right. {ELSE}"),
    *(
        Script(
            f"I found the teapot cheaper, I want to cancel | 1048 | 1012 AB | {answer} | Yes",
            files=f"{kind} CMD-1048",
        )
        for answer, kind in {"The whole order": "cancellation", "Just that": "order_edit"}.items()
    ),
    Script(
        f"{BROKEN} | How long is the return period? | Don't bother. What was that period again?",
        "All right. Nothing has been passed on. Here it is again. *within 30 days*. *. *?",
    ),
    Script(
        f"{BROKEN} | Yes | I need it for a party on Sunday. Who pays for returns?",
        files=ITEM,
        keeps="party",
    ),
    *(
        Script(
            f"{CANCEL} | Yes | {RINGS_AGAIN} | {words} | 90210",
            "The request has already gone*. *. *?",
            "cancellation CMD-1043",
            has={"urgent": True},
        )
        for words in (
            "Please don't cancel my order 1043",
            "I want to withdraw my cancellation of 1043",
        )
    ),
    Script(
        f"{BROKEN} | Yes | Do you take PayPal? | Then put the difference on that, it's urgent",
        files=ITEM,
        has={"urgent": True},
        keeps="PayPal",
    ),
    Script(
        "The teapot in 1034 is cracked | Is my other order on its way? | Yes",
        files=ITEM,
        email=CAMILLE,
    ),
    Script("Where is 1042? 75011 | And my other order?", "What is the order number?"),
    Script(
        "Why was order 1008 cancelled? Postcode 1012 AB | Yes please", files="question CMD-1008"
    ),
    Script(
        "I was charged twice | I don't have it, it was a lamp, no wait, a pan | 07700 900104 | Yes",
        files="payment",
    ),
]
IN_FRENCH = [
    Script(
        f"{CASSEE} | Oui, et j'en veux une neuve, pas un remboursement",
        files="item_problem CMD-1033",
        keeps="une neuve",
    ),
    Script("Bonjour, le pot est arrivé en mille morceaux", "Quel est le numéro de la commande*?"),
    Script(
        "J'ai trouvé la teapot moins chère, je veux annuler | 1048 | 1012 AB | Tout | Oui",
        files="cancellation CMD-1048",
    ),
    Script(f"{CASSEE} | Oui attendez, je vérifie"),
    Script(
        f"{CASSEE} | D'accord, pas la peine de signaler", "Très bien. Rien n'a été transmis. *?"
    ),
    Script(
        f"{CASSEE} | Oui | On me répondra sous combien de temps ?",
        "Notre équipe va *. Je ne peux pas vous dire sous quel délai. *.",
        "item_problem CMD-1033",
    ),
    Script(
        "Un article de la commande 1034 est cassé, code postal 75011 | La théière | Oui",
        files=ITEM,
        has={"items": ["Ceramic teapot"]},
    ),
]


@pytest.mark.parametrize(
    ("language", "scripts"),
    [("en", YES_WITH_MORE + AT_THE_READ_BACK + AFTERWARDS), ("fr", IN_FRENCH)],
    ids=["en", "fr"],
)
def test_the_talk_stays_on_the_request(transactional_db, agent, language, scripts):
    assert not (faults := faults_in(agent, language, scripts)), faults
