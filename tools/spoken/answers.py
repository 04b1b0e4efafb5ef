"""Yes, no or neither. A yes changes an order, so every word of it must be known to be harmless.

Both languages count at once: a button says "Yes" in either, and a French caller says "OK".
"""

import re

from tools.spoken.words import plain, vocabulary


def _phrases(listed: str) -> re.Pattern[str]:
    phrases = sorted((phrase.strip() for phrase in listed.split(",")), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


FIRM_YES = _phrases("yes, yeah, yep, yup, go ahead, i confirm, oui, ouais, allez y, je confirme")
MILD_YES = _phrases(
    """yea, aye, sure, ok, okay, alright, all right, correct, exactly, absolutely, definitely,
    certainly, of course, confirm, confirmed, go for it, do it, please do, proceed, thats right,
    that is right, thats it, thats fine, sounds good, perfect, i agree, i do, daccord, bien sur,
    exact, exactement, absolument, tout a fait, cest ca, cest bien ca, cest cela, cest bon, vas y,
    confirmer, confirmez, faites le, parfait, volontiers, entendu, ca marche, ca me va"""
)
COURTESIES = _phrases(
    "no problem, no worries, pas de probleme, pas de souci, (?:this|that|the) (?:1|one)"
)
HARMLESS = vocabulary(
    """please thanks thank you very much that thats this is it its i id im am do would like want
    to can may and so then now well oh ah uh um er sounds good great fine right lovely indeed sir
    madam merci beaucoup sil vous te plait cest ca cela bien tres bon voila alors euh ben bah eh
    et donc je suis sur veux souhaite pouvez monsieur madame"""
)
# These need a firm yes: "OK, so change the address" may be a new request and not an answer.
ACTIONS = vocabulary(
    """cancel cancellation return change send pass on the my order request address annulez annuler
    lannuler lannulation retourner retour changez changer transmettez transmettre le la ma cette
    commande demande ladresse"""
)
# Made of the words above, but a question, or a wish to drop the matter.
NOT_QUITE = _phrases(
    """is (?:that|it|this) (?:right|correct|ok|okay|the|my), (?:can|may|do|would|am) (?:i|you),
    cancel (?:that$|(?:the|this|my) (?:request|change|return|cancellation)), yeah right,
    pouvez vous, annule[rz] (?:ca|lannulation|(?:la|le|ma|cette) (?:demande|retour))"""
)
NO = _phrases(
    """no, nope, nah, not, dont, never, nevermind, stop, wrong, incorrect, forget it, leave it,
    keep it, changed my mind, non, nan, pas, jamais, faux, arretez, laissez tomber, laisse tomber,
    gardez, change davis"""
)
UNSURE = _phrases(
    """know, not (?:\\w+ )?(?:sure|certain), idea, understand, hear, catch, remember, dont mind,
    why not, maybe, perhaps, sais, pas sure?, compris, comprends, entendu, pourquoi pas,
    peut etre"""
)


def answer(text: str, language: str) -> bool | None:
    """True for a plain yes, False for a refusal, and None for anything else."""
    words = COURTESIES.sub(" ", plain(text, language))
    rest, firm = FIRM_YES.subn(" ", words)
    rest, mild = MILD_YES.subn(" ", rest)
    if NO.search(words):
        is_mixed = (FIRM_YES.match(words) or MILD_YES.match(words)) and not NO.fullmatch(
            rest.strip()
        )
        takes_it_back = words.endswith(("yes", "oui"))
        return None if is_mixed or takes_it_back or UNSURE.search(words) else False
    if "?" in text or NOT_QUITE.search(words) or not (firm or mild):
        return None
    return set(rest.split()) <= (HARMLESS | ACTIONS if firm else HARMLESS) or None
