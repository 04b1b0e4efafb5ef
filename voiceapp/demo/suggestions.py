"""What the call page suggests saying, while the demo shop is there."""

from typing import NamedTuple

from django.utils import translation
from django.utils.translation import gettext as _

from orders.models import Shop


class Suggestion(NamedTuple):
    say: str
    note: str


def suggestions(call_language: str) -> list[Suggestion]:
    """The words are in the call's language, and the notes in the page's."""
    if not Shop.objects.filter(is_demo=True).exists():
        return []
    with translation.override(call_language):
        sayings = [
            _("Where is my order CMD-1042? My postcode is 75011."),
            _("Can you ask the carrier to track my parcel?"),
            _("Order CMD-1041 still hasn’t arrived. My postcode is SW1A 1AA."),
            _("Where is the rest of order CMD-1044? My postcode is M1 1AE."),
            _("Has my refund for order CMD-1030 gone out? My postcode is K1A 0B1."),
            _("What is your returns policy?"),
            _("Cancel order CMD-1043, zip code 90210."),
            _("I’d like to speak to a person."),
        ]
    notes = [
        _("With a wrong postcode, it tells you nothing."),
        _("A slow request: the simulated carrier takes 4 seconds."),
        _("A late parcel: it offers to have it chased."),
        _("A split order: one item has left, and one has not."),
        _("A refund: it tells the day that it was made."),
        _("Answered from the shop’s documents."),
        _("A change is read back, and waits for your yes."),
        _("Rings the desk, if you have it open."),
    ]
    return list(map(Suggestion, sayings, notes))
