"""The parameters that the order tools share."""

from typing import Annotated

from pydantic import StringConstraints

from tools.registry import parameter

Short = Annotated[str, StringConstraints(max_length=254)]

OrderNumber = Annotated[
    Short,
    parameter(
        "The order number, as the caller gave it. Leave it out if they gave none.",
        format="order-number",
        ask={"en": "What is the order number?", "fr": "Quel est le numéro de la commande ?"},
    ),
]
Postcode = Annotated[
    Short,
    parameter(
        "Proof: the delivery postcode on the order, if the caller gave it.",
        format="postcode",
        ask={
            "en": "What is the delivery postcode?",
            "fr": "Quel est le code postal de livraison ?",
        },
        secret=True,
    ),
]
PhoneDigits = Annotated[
    Short,
    parameter(
        "Proof: the last four digits of the phone number on the order, if the caller gave them.",
        format="phone-digits",
        ask={
            "en": "What are the last four digits of your phone number?",
            "fr": "Quels sont les quatre derniers chiffres de votre numéro de téléphone ?",
        },
        secret=True,
    ),
]
Email = Annotated[
    Short,
    parameter(
        "Proof: the email address on the order, if the caller gave it.",
        format="email",
        ask={"en": "What is your email address?", "fr": "Quelle est votre adresse e-mail ?"},
        secret=True,
    ),
]
Total = Annotated[
    Short,
    parameter(
        "Proof: the order total, only if this tool has asked for it.",
        format="amount",
        ask={"en": "What was the order total?", "fr": "Quel était le total de la commande ?"},
        secret=True,
    ),
]
NewAddress = Annotated[
    str,
    StringConstraints(max_length=300),
    parameter(
        "The whole new delivery address, with its town and postcode.",
        format="text",
        ask={
            "en": "What is the new address, with its town and postcode?",
            "fr": "Quelle est la nouvelle adresse, avec la ville et le code postal ?",
        },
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
