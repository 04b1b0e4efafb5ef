from dataclasses import dataclass, field

from tools.masking.cards import Span
from tools.masking.values import Value


@dataclass(slots=True, eq=False)
class Passage:
    """A text that a gate has read, and where its secrets are."""

    text: str
    language: str
    values: list[Value]
    cards: list[Span]  # the whole ones
    card_details: list[Span]  # those, parts of one, security codes and expiry dates
    proofs: list[Span] = field(default_factory=list)
    repeats: list[Span] = field(default_factory=list)  # of secrets from elsewhere in the call
    secrets_known: int = 0  # when `repeats` were looked for
    doubts: list[Span] = field(default_factory=list)  # what may be the start of an email address
