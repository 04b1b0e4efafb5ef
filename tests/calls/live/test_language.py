from tools.language import embedding
from voiceapp.calls.agents import warmup


def test_the_turn_that_switches_language_is_answered_in_the_new_one(dial, agent):
    agent.provider, agent.languages = "builtin", ["en", "fr"]
    agent.save()
    warmup.prepare(warmup.profiles(agent)[0])
    embedding.prepare("fr")
    caller = dial(language="en")

    answer = caller.ask("Où est ma commande ?")

    assert answer == "Quel est le numéro de la commande ?"
    assert caller.captions("agent") == [answer]
