"""Yes, no or neither. A yes changes an order, so every word of it must be known to be harmless."""

import re

from tools.spoken.words import plain, vocabulary


def _phrases(listed: str) -> re.Pattern[str]:
    phrases = sorted((phrase.strip() for phrase in listed.split(",")), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


# Both languages at once: a button says "Yes" in either, and a French caller says "OK".
YES = _phrases(
    """yes, yeah, yep, yup, yea, aye, sure, ok, okay, alright, all right, correct, exactly,
    absolutely, definitely, certainly, of course, confirm, confirmed, go ahead, go for it, do it,
    please do, proceed, thats right, that is right, thats it, thats fine, sounds good, perfect,
    i agree, i do, oui, ouais, daccord, bien sur, exact, exactement, absolument, tout a fait,
    cest ca, cest bien ca, cest cela, cest bon, je confirme, confirmer, confirmez, allez y, vas y,
    faites le, parfait, volontiers, entendu, ca marche, ca me va"""
)
COURTESIES = _phrases(
    "no problem, no worries, pas de probleme, pas de souci, this 1, that 1, the 1"
)
HARMLESS = vocabulary(
    """please thanks thank you very much that thats this is it its the my i id im am do would like
    want to can and so then now well oh ah uh um er good great fine right lovely indeed sir madam
    order request cancel return change send pass on address
    merci beaucoup sil vous te plait cest ca bien tres bon voila alors euh ben bah eh et donc je
    le la ma cette veux souhaite pouvez monsieur madame commande demande annulez annuler lannuler
    retourner changez changer ladresse transmettez transmettre"""
)
# Made of harmless words, but a question or an order to drop the matter.
NOT_QUITE = _phrases(
    """is (?:that|it|this) (?:right|correct|ok|okay|the|my), (?:can|do|would|am) (?:i|you),
    cancel (?:that$|(?:the|this|my) (?:request|change|return)), yeah right,
    pouvez vous, annule[rz] (?:ca|(?:la|ma|cette) demande)"""
)
NO = _phrases(
    """no, nope, nah, not, dont, never, nevermind, stop, wrong, incorrect, forget it, leave it,
    keep it, changed my mind, non, nan, pas, jamais, faux, arretez, laissez tomber, laisse tomber,
    gardez, change davis"""
)
UNSURE = _phrases(
    """know, sure, certain, idea, understand, hear, catch, remember, mind if, dont mind, why not,
    maybe, perhaps, sais, sur, sure, compris, comprends, entendu, pourquoi pas, peut etre"""
)


def answer(text: str, language: str) -> bool | None:
    """True for a plain yes, False for a refusal, and None for anything else."""
    words = COURTESIES.sub(" ", plain(text, language))
    if NO.search(words):
        opens_with_yes = YES.match(words) and not NO.match(YES.sub("", words, count=1).lstrip())
        ends_with_yes = words.endswith(("yes", "oui"))
        return None if opens_with_yes or ends_with_yes or UNSURE.search(words) else False
    if "?" in text or NOT_QUITE.search(words):
        return None
    rest, agreements = YES.subn(" ", words)
    return True if agreements and HARMLESS.issuperset(rest.split()) else None
