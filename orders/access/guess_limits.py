"""Limits on guessing. They count distinct wrong proofs, whether or not the order exists."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from orders.models import Miss
from tools.addresses import shares_of
from tools.registry import ToolContext

PER_CALL = 4
PER_NUMBER = 10
PER_ADDRESS = 30
WINDOW = timedelta(hours=1)


class Guesses:
    """The wrong proofs that bear on one try. Use it inside one `locked` transaction."""

    def __init__(self, context: ToolContext, core: str) -> None:
        self.call_id = context.call_id
        self.core = _hashed(core)  # what was taken for an order's number may be half of a card's
        self.address = context.address and _hashed(context.address)
        self.shares = shares_of(context.address)
        self.since = timezone.now() - WINDOW
        related = Q(core=self.core)
        if self.call_id:
            related |= Q(call_id=self.call_id)
        if self.address:
            related |= Q(address=self.address)
        self.misses = list(Miss.objects.filter(related).exclude(guess=""))

    def are_spent(self) -> bool:
        recent = [miss for miss in self.misses if miss.at > self.since]
        by_call = {m.guess for m in self.misses if self.call_id and m.call_id == self.call_id}
        by_number = {m.guess for m in recent if m.core == self.core}
        from_here = [m for m in recent if self.address and m.address == self.address]
        by_address = {m.guess for m in from_here}
        by_both = {m.guess for m in from_here if m.core == self.core}
        return (
            len(by_call) >= PER_CALL
            or len(by_address) >= self.shares * PER_ADDRESS
            # An address stops once it has used as many of a number's tries as are left, so some
            # remain for the owner. When none is left, this stops everyone.
            or len(by_both) >= self.shares * (PER_NUMBER - len(by_number))
        )

    def add(self, proofs: dict[str, str]) -> None:
        guess = _hashed(f"{self.core} {proofs}")
        self.misses.append(
            Miss.objects.create(
                call_id=self.call_id, core=self.core, address=self.address, guess=guess
            )
        )


def _hashed(text: str) -> str:
    return salted_hmac("orders.limits", ascii(text), algorithm="sha256").hexdigest()
