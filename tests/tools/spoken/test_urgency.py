import pytest

from tools.spoken import is_urgent


@pytest.mark.parametrize(
    "text",
    [
        "I burnt my hand, the handle came off",
        "I don't care about a refund, it's dangerous",
        "The kettle caught fire",
        "My face is red and burning since I used it",
        "Mon visage est tout gonflé",
        "You'll be hearing from my solicitor",
        "I'm going to do a chargeback",
        "Je me suis brûlée avec la théière",
        "Je vais porter plainte",
        "Sinon je fais opposition",
    ],
)
def test_an_injury_a_danger_or_a_threat_is_urgent(text):
    assert is_urgent(text)


@pytest.mark.parametrize(
    "text",
    [
        "It's not dangerous, just chipped",
        "Nobody was hurt",
        "My name is Sue",
        "Send it to 4 Hospital Road",
        "You cut me off",
        "The burnt orange one",
        "Ce n'est pas dangereux",
        "Le coupe-avocat est cassé",
    ],
)
def test_a_like_word_or_a_denial_is_not(text):
    assert not is_urgent(text)
