"""The parameters that the order tools share."""

from typing import Annotated

from pydantic import StringConstraints
from typing_extensions import TypedDict  # pydantic refuses the one in Python 3.11

from tools.language import packs
from tools.registry import parameter

Short = Annotated[str, StringConstraints(max_length=254)]

OrderNumber = Annotated[
    Short,
    parameter(
        "The order number, as the caller gave it. Leave it out if they gave none.",
        format="order-number",
        ask=packs.by_language("labels.questions.order_number"),
    ),
]
Postcode = Annotated[
    Short,
    parameter(
        "Proof: the delivery postcode on the order, if the caller gave it.",
        format="postcode",
        ask=packs.by_language("labels.questions.postcode"),
        secret=True,
    ),
]
PhoneDigits = Annotated[
    Short,
    parameter(
        "Proof: the last four digits of the phone number on the order, if the caller gave them.",
        format="phone-digits",
        ask=packs.by_language("labels.questions.phone_digits"),
        secret=True,
    ),
]
Email = Annotated[
    Short,
    parameter(
        "Proof: the email address on the order, if the caller gave it.",
        format="email",
        ask=packs.by_language("labels.questions.email"),
        secret=True,
    ),
]
Total = Annotated[
    Short,
    parameter(
        "Proof: the order total, only if this tool has asked for it.",
        format="amount",
        ask=packs.by_language("labels.questions.total"),
        secret=True,
    ),
]
NewAddress = Annotated[
    str,
    StringConstraints(max_length=300),
    parameter(
        "The whole new delivery address, with its town and postcode.",
        format="text",
        ask=packs.by_language("labels.questions.new_address"),
    ),
]
Reason = Annotated[
    str,
    StringConstraints(max_length=4000),
    parameter(
        "Which items the caller wants to return and why, if they said.",
        format="utterance",
    ),
]
Phone = Annotated[
    Short,
    parameter(
        "Proof: the whole phone number on the order, if the caller has no order number.",
        format="phone",
        ask=packs.by_language("labels.questions.phone_on_order"),
        secret=True,
    ),
]
Words = Annotated[
    str,
    StringConstraints(max_length=4000),
    parameter(
        "All that the caller has said about this matter, in their own words.",
        format="utterance",
        ask=packs.by_language("labels.questions.words"),
    ),
]
Items = Annotated[
    str,
    StringConstraints(max_length=1000),
    parameter(
        "The caller's answer, only if this tool has asked which items.",
        format="text",
        ask=packs.by_language("labels.questions.items"),
    ),
]


class WhichOrder(TypedDict, total=False):
    """How a caller says which order they mean, and shows that it is theirs."""

    order_number: OrderNumber
    postcode: Postcode
    phone_digits: PhoneDigits
    email: Email
    total: Total
    phone: Phone
