from dataclasses import replace

import pytest

from tools.definitions.spec import Knows, ToolSpec
from tools.results import from_json
from voiceapp.conversation.events import LanguageRequested, QuestionUnanswered, ToolChosen
from voiceapp.conversation.history import Message, ToolUse
from voiceapp.providers.builtin.dialogue.policy import MAX_TURN_CHARS
from voiceapp.providers.builtin.provider import policy_for

PROOFS = ["postcode", "phone_digits", "email"]
NEEDS_NUMBER = {"error": "needs_number", "message": "Which order?", "ask": ["order_number"]}
NEEDS_PROOF = {"error": "needs_proof", "message": "What is the postcode?", "ask": PROOFS}
NOT_FOUND = {
    "error": "not_verified",
    "message": "No such order. Try again, or ask for a person.",
    "ask": ["order_number", *PROOFS],
    "offer": "transfer_to_operator",
}
SHIPPED = {"summary": "It has been shipped.", "order_number": "CMD-1042"}
READ_BACK = {"status": "needs_confirmation", "read_back": "Order CMD-1042. Shall I cancel it?"}
LIST = {"summary": "Two orders.", "orders": [{"order_number": "A-71"}, {"order_number": "A-55"}]}
CANCEL = ("request_cancellation", {"order_number": "1042"})


async def test_number_and_proof_in_one_breath(talk_with):
    talk = talk_with(check_order=[SHIPPED])

    assert await talk.say("Where is order CMD-1042? My postcode is SW1A 1AA.") == SHIPPED["summary"]
    assert talk.calls == [("check_order", {"order_number": "CMD1042", "postcode": "SW1A1AA"})]


@pytest.mark.parametrize(
    ("answer", "proof"),
    [
        ("seven five zero one one", {"postcode": "75011"}),
        ("it's 4321", {"phone_digits": "4321", "postcode": "4321"}),
        ("jo at example dot com", {"email": "jo@example.com"}),
    ],
)
async def test_number_and_proof_over_several_turns(talk_with, answer, proof):
    talk = talk_with(check_order=[NEEDS_NUMBER, NEEDS_PROOF])

    assert await talk.say("Where is my order?") == "Which order?"
    assert talk.policy.expected_formats() == ["order-number"]
    assert await talk.say("ten forty-two") == "What is the postcode?"
    await talk.say(answer)
    assert talk.calls == [("check_order", {"order_number": "1042", **proof})]


@pytest.mark.parametrize(
    ("answer", "arguments"),
    [
        ("1043", {"order_number": "1043", "postcode": "75011"}),
        ("75012", {"order_number": "1042", "postcode": "75012"}),
        ("8765", {"order_number": "8765", "postcode": "75011"}),
        ("my phone ends in 8765", {"order_number": "1042", "phone_digits": "8765"}),
    ],
)
async def test_a_second_try_replaces_only_what_was_put_right(talk_with, answer, arguments):
    talk = talk_with(check_order=[NOT_FOUND])
    await talk.say("Where is order 1042, postcode 75011?")

    await talk.say(answer)

    assert talk.calls == [("check_order", arguments)]


async def test_okay_to_try_again_is_no_yes_to_a_person(talk_with):
    talk = talk_with(check_order=[NOT_FOUND])
    await talk.say("Where is order 1042, postcode 75011?")

    await talk.say("Okay")

    assert talk.calls == []


async def test_a_caller_without_one_proof_is_asked_for_the_next(talk_with):
    talk = talk_with(check_order=[NEEDS_PROOF])
    await talk.say("Where is order 1042?")

    assert "last four digits" in await talk.say("I don't know it")


async def test_a_caller_without_the_number_chooses_from_a_list(talk_with):
    talk = talk_with(request_cancellation=[NEEDS_NUMBER], list_orders=[LIST])
    await talk.say("I want to cancel an order")

    assert await talk.say("I don't have it") == "Two orders. Which order?"
    await talk.say("The last one")
    assert talk.calls == [("request_cancellation", {"order_number": "A-55"})]


async def test_a_caller_who_paused_between_digits_has_one_turn(talk_with):
    talk = talk_with()
    talk.history.append(Message("caller", "Where is order one zero"))

    await talk.say("four two")

    assert talk.calls == [("check_order", {"order_number": "1042"})]


@pytest.mark.parametrize("text", ["CMD-1042", "C M D one zero four two.", "It's order CMD 1042"])
async def test_a_bare_number_is_looked_up(talk_with, text):
    talk = talk_with()

    await talk.say(text)

    assert talk.calls == [("check_order", {"order_number": "CMD1042"})]


@pytest.mark.parametrize(
    ("language", "listing", "choice", "tool"),
    [
        ("en", "List my orders", "the second one", "check_order"),
        ("en", "List my orders", "cancel the second one", "request_cancellation"),
        ("fr", "Mes commandes", "la deuxième", "check_order"),
    ],
)
async def test_the_second_one_after_a_list(talk_with, language, listing, choice, tool):
    talk = talk_with(language=language, list_orders=[LIST])
    await talk.say(listing)

    await talk.say(choice)

    assert talk.calls == [(tool, {"order_number": "A-55"})]


async def test_yes_takes_the_one_order_suggested(talk_with):
    near_miss = NEEDS_NUMBER | {"message": "Did you mean A-71?", "orders": LIST["orders"][:1]}
    talk = talk_with(check_order=[near_miss])
    await talk.say("Where is order 171?")

    await talk.say("Yes")

    assert talk.calls == [("check_order", {"order_number": "A-71"})]


async def test_it_is_the_order_last_discussed_but_another_is_not(talk_with):
    talk = talk_with(check_order=[SHIPPED])
    await talk.say("Where is order 1042?")

    await talk.say("I want to cancel it")
    assert talk.calls == [("request_cancellation", {"order_number": "CMD-1042"})]
    await talk.say("Can you check another order?")
    assert talk.calls == [("check_order", {})]


async def test_two_requests_are_called_together_and_answered_once(talk_with):
    talk = talk_with(check_order=[SHIPPED], delivery_schedule=[{"summary": "Every day."}])

    said = await talk.say("Where is order 1042, and do you deliver on Saturdays?")

    assert said == "It has been shipped. Every day."
    assert [item.name for item in talk.history[2:4]] == ["check_order", "delivery_schedule"]


async def test_two_orders_are_looked_up_together(talk_with):
    talk = talk_with()

    await talk.say("Has anything shipped from 1042 and 1043?")

    assert [arguments for _, arguments in talk.calls] == [
        {"order_number": "1042"},
        {"order_number": "1043"},
    ]


async def test_two_changes_are_read_back_one_at_a_time(talk_with):
    second = READ_BACK | {"read_back": "Shall I return it?"}
    talk = talk_with(request_cancellation=[READ_BACK], request_return=[second])

    assert await talk.say("Cancel 1042 and return 1035") == READ_BACK["read_back"]
    assert await talk.say("Yes") == "Done. Shall I return it?"


async def test_a_change_that_waits_its_turn_is_not_lost_among_other_answers(talk_with):
    talk = talk_with(request_cancellation=[READ_BACK])
    await talk.say("Do you deliver on Sundays? Please cancel 1042, and return 1035.")

    await talk.say("Yes")

    assert [name for name, _ in talk.calls] == ["request_cancellation", "request_return"]


async def test_a_number_after_a_change_of_subject_is_for_the_first_request(talk_with):
    talk = talk_with(request_cancellation=[NEEDS_NUMBER])
    await talk.say("I want to cancel")

    await talk.say("What's your returns policy?")
    assert talk.calls == [("search_documents", {"query": "What's your returns policy?"})]
    await talk.say("1042")
    assert talk.calls == [CANCEL]


async def test_a_yes_to_the_read_back_calls_again_with_the_same_arguments(talk_with):
    talk = talk_with(request_cancellation=[READ_BACK])

    assert await talk.say("Cancel order 1042") == READ_BACK["read_back"]
    assert await talk.say("Sorry, what?") == READ_BACK["read_back"]
    assert await talk.say("Yes please") == "Done."
    assert talk.calls == [CANCEL]


@pytest.mark.parametrize("text", ["No", "No, don't cancel it", "never mind", "No, where is it?"])
async def test_a_refused_change_is_dropped_aloud(talk_with, text):
    talk = talk_with(request_cancellation=[READ_BACK])
    await talk.say("Cancel order 1042")

    assert "Nothing has been passed on." in await talk.say(text)
    calls = talk.calls
    await talk.say("Yes")

    assert "request_cancellation" not in [name for name, _ in calls + talk.calls]


async def test_a_yes_to_some_other_line_brings_the_read_back_again(talk_with):
    talk = talk_with(request_cancellation=[READ_BACK])
    await talk.say("Cancel order 1042")
    talk.history.append(Message("agent", "Are you still there?"))

    assert await talk.say("Yes") == READ_BACK["read_back"]
    assert talk.calls == []


async def test_a_yes_on_the_button_needs_no_read_back_aloud(talk_with):
    talk = talk_with()
    talk.history += [
        Message("caller", "Cancel order 1042"),
        ToolUse("a", "request_cancellation", '{"order_number": "1042"}', from_json(READ_BACK)),
        Message("caller", "Yes", answers=READ_BACK["read_back"]),
        ToolUse("b", "request_cancellation", '{"order_number": "1042"}', from_json(SHIPPED)),
    ]

    assert await talk.respond() == SHIPPED["summary"]
    assert talk.calls == []


async def test_a_read_back_can_be_put_right(talk_with):
    talk = talk_with(request_cancellation=[READ_BACK])
    await talk.say("Cancel order 1042")

    await talk.say("No, it's 1043")

    assert talk.calls == [("request_cancellation", {"order_number": "1043"})]


@pytest.mark.parametrize("text", ["uh-huh", "maybe", "cancel it"])
async def test_half_a_yes_is_asked_for_again(talk_with, text):
    talk = talk_with(request_cancellation=[READ_BACK])
    await talk.say("Cancel order 1042")

    assert await talk.say(text) == f"Please say yes or no. {READ_BACK['read_back']}"
    assert talk.calls == []


async def test_an_address_can_be_put_right_at_its_read_back(talk_with):
    talk = talk_with(request_address_change=[READ_BACK])
    await talk.say("Change my address to 10 Mill Lane, Leeds LS1 4AP")

    await talk.say("No, it's 11 Mill Lane, Leeds LS1 4AP")

    assert talk.calls == [
        ("request_address_change", {"new_address": "11 Mill Lane, Leeds LS1 4AP"})
    ]


@pytest.mark.parametrize("text", ["Wait, don't cancel it", "actually no"])
async def test_a_change_already_made_is_not_said_to_be_dropped(talk_with, text):
    talk = talk_with(request_cancellation=[READ_BACK])
    await talk.say("Cancel order 1042")
    await talk.say("Yes")

    assert "already been passed on" in await talk.say(text)


async def test_a_new_address_gives_no_order_number_and_no_proof(talk_with):
    talk = talk_with()

    await talk.say("Please send my order to 221 Baker Street, London NW1 6XE instead")

    address = {"new_address": "221 Baker Street, London NW1 6XE"}
    assert talk.calls == [("request_address_change", address)]


async def test_say_that_again_repeats_an_answer_that_was_cut_short(talk_with):
    talk = talk_with(check_order=[{"summary": "It has left. It comes on Monday."}])
    said = await talk.say("Where is order 1042?")
    talk.history[-1].text = "It has left."

    assert await talk.say("Could you say that again?") == said
    assert talk.calls == []


async def test_thanks_and_then_no_ends_the_call(talk_with):
    talk = talk_with()

    assert "anything else" in await talk.say("Thank you")
    await talk.say("No")
    assert talk.calls == [("end_call", {})]


@pytest.mark.parametrize("text", ["Yes", "No", "no thanks", "go ahead", "uh huh"])
async def test_a_yes_or_no_to_nothing_gets_an_offer_of_help(talk_with, text):
    assert await talk_with().say(text) == "All right. How can I help?"


async def test_a_yes_takes_up_the_offer_of_a_fixed_line(talk_with):
    talk = talk_with()
    talk.history.append(Message("agent", "Shall we ring you?", offer="request_callback"))

    assert await talk.say("Yes") == "What number should we call you on?"
    assert talk.events == [ToolChosen("request_callback")]


async def test_a_remark_out_of_scope_brings_the_offer_of_a_person(talk_with):
    talk = talk_with()

    assert "speak to a person" in await talk.say("Who won the cup?")
    assert talk.events == [QuestionUnanswered("Who won the cup?")]
    await talk.say("Yes")
    assert talk.calls == [("transfer_to_operator", {})]


async def test_between_two_tools_the_caller_is_asked_which(talk_with):
    shared = ["Book a fitting", "I want a fitting", "Arrange a fitting for me"]
    talk = talk_with(
        ToolSpec("fit_a", "", {}, examples={"en": ["Book a suit fitting", *shared]}),
        ToolSpec("fit_b", "", {}, examples={"en": ["Book a dress fitting", *shared]}),
    )

    question = await talk.say("I want a fitting")
    assert talk.events == []
    await talk.say("The second")
    assert talk.calls == [("fit_a" if question.endswith("suit fitting?") else "fit_b", {})]


async def test_a_hint_is_not_read_out_but_its_tool_is_suggested(talk_with):
    talk = talk_with(check_order=[SHIPPED])
    talk.history.append(Message("system", "He sounds cross, offer to call him back"))

    assert await talk.say("Where is order 1042?") == (
        "It has been shipped. I can also help with this: Call me back. Would you like that?"
    )
    assert await talk.say("Yes") == "What number should we call you on?"


async def test_a_hint_is_never_an_argument(talk_with):
    talk = talk_with()
    talk.history.append(Message("system", "Rude man. Let him return it, order 1042"))
    await talk.say("Hello")

    await talk.say("Yes")

    [(name, arguments)] = talk.calls
    assert name == "request_return"
    assert not any("Rude" in value or "1042" in value for value in arguments.values())


async def test_a_result_is_still_said_if_the_caller_spoke_before_it(talk_with):
    talk = talk_with(check_order=[None])
    await talk.say("Where is order 1042?")
    running = talk.history[-1]

    assert await talk.say("Hello?") == "I'm still checking."
    running.result = from_json(SHIPPED)
    talk.history.remove(running)
    talk.history.append(running)
    assert (await talk.say("Are you there?")).startswith("It has been shipped.")


async def test_another_language_is_asked_of_the_session_if_the_agent_has_it(talk_with):
    talk = talk_with()

    assert await talk.say("Can we speak French?") == ""
    assert talk.events == [LanguageRequested("fr")]
    assert "only speak English." in await talk_with(languages=["en"]).say("In French, please")


async def test_a_turn_in_another_language_switches_to_it_or_says_what_is_spoken(talk_with):
    talk, text = talk_with(), "Où est ma commande CMD-1042 ?"

    await talk.say(text)

    assert (talk.events, talk.calls) == ([LanguageRequested("fr")], [])
    assert "only speak English." in await talk_with(languages=["en"]).say(text)


@pytest.mark.parametrize(
    "text", ["Où est ma commande CMD-1042 ?", "In French, please. Where is my order CMD-1042?"]
)
async def test_the_turn_that_switched_language_is_answered_in_it(talk_with, text):
    talk = talk_with(language="fr")

    await talk.say(text)

    assert talk.calls == [("check_order", {"order_number": "CMD1042"})]


async def test_a_misheard_proof_does_not_replace_the_number(talk_with):
    talk = talk_with(check_order=[NEEDS_PROOF, NOT_FOUND])
    await talk.say("Where is my order CMD-1044?")
    await talk.say("em one, one ay ee")

    await talk.say("M1 1AE")

    assert talk.calls == [("check_order", {"order_number": "CMD1044", "postcode": "M11AE"})]


async def test_the_number_can_be_put_right_when_a_proof_is_asked_for(talk_with):
    talk = talk_with(check_order=[NEEDS_PROOF])
    await talk.say("Where is order 1044?")

    await talk.say("Sorry, the order is 773")

    assert talk.calls == [("check_order", {"order_number": "773"})]


async def test_a_new_policy_takes_the_conversation_up_from_its_history(talk_with):
    talk = talk_with(request_cancellation=[NEEDS_PROOF])
    await talk.say("Cancel order 1042")
    talk.policy = policy_for(talk.setup)

    await talk.say("75011")

    assert talk.calls == [("request_cancellation", {"order_number": "1042", "postcode": "75011"})]


async def test_only_the_end_of_an_endless_turn_is_read(talk_with):
    talk = talk_with()

    await talk.say("Order 1042. " + "Well, " * MAX_TURN_CHARS + "where is my order?")

    assert talk.calls == [("check_order", {})]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "I'm not done"),
        ("en", "no that's wrong"),
        ("en", "I'm done waiting"),
        ("en", "I'm not leaving until I get an answer"),
        ("en", "later today?"),
        ("fr", "j'ai pas fini"),
        ("fr", "c'est tout ce que j'ai reçu"),
    ],
)
async def test_what_only_sounds_like_a_goodbye_does_not_hang_up(talk_with, language, text):
    talk = talk_with(language=language)

    assert (await talk.say(text)).endswith("?")
    assert talk.calls == []


@pytest.mark.parametrize(
    "turns",
    [
        ["ok thanks bye"],
        ["That's all"],
        ["Thanks", "no I'm good"],
        ["Okay that answers my question, goodbye"],
        ["Thanks, you've been very helpful. Bye!"],
    ],
)
async def test_a_goodbye_hangs_up_once_it_is_beyond_doubt(talk_with, turns):
    talk = talk_with()

    for text in turns:
        await talk.say(text)

    assert talk.calls == [("end_call", {})]


@pytest.mark.parametrize("text", ["actually just cancel the order", "you are useless", "what?"])
async def test_a_change_of_subject_is_no_address(talk_with, text):
    needs_address = {"error": "needs_address", "message": "Where to?", "ask": ["new_address"]}
    talk = talk_with(request_address_change=[needs_address])
    await talk.say("Change my address")

    await talk.say(text)

    assert "request_address_change" not in dict(talk.calls)


async def test_a_yes_that_names_another_change_confirms_nothing(talk_with):
    talk = talk_with(request_return=[READ_BACK | {"read_back": "Shall I return it?"}])
    await talk.say("Return order 1042")

    await talk.say("Yes, cancel it")

    assert "request_return" not in dict(talk.calls)


@pytest.mark.parametrize("text", ["I don't know", "I can't find my order number"])
async def test_a_caller_with_no_number_and_no_list_is_offered_a_person(talk_with, text):
    no_list = {"error": "needs_sign_in", "message": "By its number?", "offer": "check_order"}
    no_other_way = {"error": "not_possible", "message": "I need it."}
    talk = talk_with(check_order=[NEEDS_NUMBER, no_other_way], list_orders=[no_list])
    await talk.say("Where is my order?")

    assert (await talk.say(text)).endswith("speak to a person?")
    assert talk.words["check_order"].endswith("I don't have the order number.")


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("can I give you my email instead", "What is your email address?"),
        ("why do you need that", "I need it to go on with your request. What is the delivery"),
        ("that's the wrong order", "What is the order number?"),
    ],
)
async def test_a_question_about_the_proof_is_answered(talk_with, text, reply):
    talk = talk_with(check_order=[NEEDS_PROOF])
    await talk.say("Where is order 1042?")

    assert (await talk.say(text)).startswith(reply)


async def test_anger_brings_the_offer_of_a_person(talk_with):
    talk = talk_with()

    assert (await talk.say("that's not good enough")).endswith("speak to a person?")
    assert talk.calls == []


async def test_a_fact_is_asked_for_in_the_callers_words_and_said_alone(talk_with):
    facts = {"total": "It was ten euros.", "address": "It goes to Leeds."}
    talk = talk_with(check_order=[SHIPPED | {"facts": facts}] * 2)

    assert await talk.say("how much did I pay") == facts["total"]
    assert await talk.say("what address is it going to") == facts["address"]
    assert [name for name, _arguments in talk.calls] == ["check_order"]


async def test_a_postcode_that_ends_in_letters_is_no_corrected_order_number(talk_with):
    talk = talk_with(check_order=[NOT_FOUND])
    await talk.say("Where is order 1048?")

    await talk.say("1012 AB")

    assert talk.calls == [("check_order", {"order_number": "1048", "postcode": "1012AB"})]


async def test_the_other_one_of_two(talk_with):
    talk = talk_with(list_orders=[LIST])
    await talk.say("List my orders")
    await talk.say("The first one")

    await talk.say("And the other one?")

    assert talk.calls == [("check_order", {"order_number": "A-55"})]


async def test_it_is_the_order_whose_change_was_just_refused(talk_with):
    talk = talk_with(request_cancellation=[{"error": "not_possible", "message": "Too late."}])
    await talk.say("Where is order 1035?")
    await talk.say("Cancel order 1042")

    await talk.say("Where is it?")

    assert talk.calls == [("check_order", {"order_number": "1042"})]


async def test_a_question_in_place_of_an_answer_is_a_change_of_subject(talk_with):
    talk = talk_with(request_return=[NEEDS_NUMBER])
    await talk.say("I want to return something")

    await talk.say("have you got my parcel")

    assert talk.calls == [("check_order", {})]


async def test_a_request_made_with_a_proof_is_for_the_same_order(talk_with):
    talk = talk_with(check_order=[NEEDS_PROOF])
    await talk.say("Where is order 1042?")

    await talk.say("it's 75011 and I want to cancel it")

    assert talk.calls[1] == ("request_cancellation", {"order_number": "1042", "postcode": "75011"})


async def test_a_second_change_is_known_by_its_verb(talk_with):
    talk = talk_with()

    await talk.say("Cancel 1042 and change the address of 1043")

    assert [name for name, _ in talk.calls] == ["request_cancellation", "request_address_change"]


@pytest.mark.parametrize(("thing", "is_offered"), [("a pattern", False), ("something", True)])
async def test_what_the_rules_forbid_is_not_offered(talk_with, thing, is_offered):
    rule = "Returns are free. Patterns cannot be returned."
    talk = talk_with(search_documents=[{"summary": rule}])
    talk.setup.tools[:] = [replace(t, knows=lambda *_: Knows.SURELY) for t in talk.setup.tools]

    answer = await talk.say(f"Can I return {thing}?")

    assert answer == rule + " Would you like me to start that request for you?" * is_offered


@pytest.mark.parametrize(
    ("language", "turns"),
    [
        ("en", ["Where is my obelisk?", "Where are my secateurs?", "Where's my dog bed?"]),
        ("fr", ["Où est mon obélisque ?", "Où sont mes bégonias ?"]),
    ],
)
async def test_where_is_my_anything_looks_up_the_orders(talk_with, language, turns):
    talk = talk_with(language=language)
    for text in turns:
        await talk.say(text)

        assert [name for name, _ in talk.calls] == ["check_order"], text
