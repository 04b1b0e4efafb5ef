import pytest

from tools.spoken.verbatim import is_all_of


@pytest.mark.parametrize(
    ("text", "said", "language", "is_verbatim"),
    [
        ("Send it to SW1A 1AA?", "Right: send it to S W 1 A, 1 A A.", "en", True),
        ("Annuler la commande 97 ?", "annuler la commande quatre-vingt-dix-sept?", "fr", True),
        ("Refund £12.50?", "Refund £12.50?", "en", True),
        ("Refund £12.50?", "Refund $12.50?", "en", False),
        ("Refund £12.50?", "Refund £1250?", "en", False),
        ("Flat 1, 23 Mill Road?", "Flat 12, 3 Mill Road?", "en", False),
        ("Cancel it?", "Do not cancel it?", "en", False),
        ("Annuler la commande ?", "Ne pas annuler la commande ?", "fr", False),
        ("Book slot 409?", "Book slot -409?", "en", False),
        ("Cancel it?", "Yes means no. Cancel it?", "en", False),
        ("On annule ?", "Très bien, je récapitule : on annule ?", "fr", True),
        ("Cancel it?", "", "en", False),
        ("", "", "en", False),
    ],
)
def test_only_spelling_may_differ(text, said, language, is_verbatim):
    assert is_all_of(said, text, language) is is_verbatim
