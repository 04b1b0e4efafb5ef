"""Yes, no or neither. A yes changes an order, so every word of it must be known to be harmless.

Both languages count at once: a button says "Yes" in either, and a French caller says "OK".
"""

import re
import unicodedata

from tools.spoken.unfinished_turns import unfinished
from tools.spoken.words import plain, vocabulary


def _phrases(listed: str) -> re.Pattern[str]:
    phrases = sorted((phrase.strip() for phrase in listed.split(",")), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


FIRM_YES = _phrases(
    """yes, ^y$, yeah, yep, yup, go ahead, i confirm,
    oui, mais oui, ouais, allez y, je confirme, je valide"""
)
MILD_YES = _phrases(
    """yea, aye, sure, ok, okay, alright, all right, correct, exactly, absolutely, definitely,
    certainly, of course, confirm, confirmed, go for it, do it, please do, proceed, thats right,
    that is right, thats it, thats fine, sounds good, perfect, i agree, i do, daccord, bien sur,
    exact, exactement, absolument, tout a fait, cest ca, cest bien ca, cest cela, cest bon, vas y,
    confirmer, confirmez, faites le, parfait, volontiers, entendu, ca marche, ca me va,
    ca me convient, bien entendu, sure thing, go on then, that works, affirmative, im sure,
    (?:its|it is|this is) (?:right|correct),
    (?:that would|thatd) be (?:great|good|fine), (?:sounds good|fine) (?:to|by|with) me"""
)
COURTESIES = _phrases(
    """no problem, not a problem, no worries, pas de probleme, pas de souci, a lot,
    (?:this|that|the) (?:1|one)"""
)
HARMLESS = vocabulary(
    """please thanks thank you very much cheers that thats is then now well oh ah uh um er sounds
    good great fine right lovely indeed sir madam merci beaucoup sil vous te plait cest ca cela bien
    tres bon voila alors euh ben bah eh monsieur madame"""
)
# These need a firm yes: "I'm OK" declines, and "OK, so change the address" is a new request.
AFTER_A_FIRM_YES = vocabulary(
    """this it its i id im am do would like want to can may and so all lets said go on cancel
    cancellation return change send pass the my order request address et donc je suis sur veux
    souhaite pouvez annulez annuler lannuler lannulation retourner retour changez changer
    transmettez transmettre le la ma cette commande demande ladresse bonne adresse"""
)
# Made of the words above, yet no consent.
NOT_QUITE = _phrases(
    # A question whose mark was lost.
    """is (?:that|it|this) (?:right|correct|ok|okay|the|my), (?:can|may|do|would|am) (?:i|you),
    would that, pouvez vous, ^(?:you|vous) (?:sure|confirm|confirmez), please confirm$,"""
    # A wish to drop the matter.
    """cancel (?:that(?! order)|(?:the|this|my) (?:request|change|return|cancellation)), yeah right,
    annule[rz] (?:ca|lannulation|(?:la|le|ma|cette) (?:demande|retour)), pass(?! (?:it|that|the)),
    ^(?:thats (?:ok|okay|alright|all right|fine|it)|cest bon) (?:thanks|thank you|merci),"""
    # Something to mend, or something more.
    """correct (?:it|that|this|the|my), (?:yes|yeah) and(?! thank), oui et(?! merci),"""
    # The opening of a longer sentence.
    "(?:so|well|alors|donc|bon(?<!cest bon))$"
)
NO = _phrases(
    """no, nope, nah, not, dont, never, nevermind, stop, wrong, incorrect, forget it, leave it,
    keep it, changed my mind, non, nan, pas, jamais, faux, arretez, laissez tomber, laisse tomber,
    gardez, change davis"""
)
TAKEN_BACK = _phrases("(?:yes|oui|allez y|(?<!not )(?<!dont )go ahead)$")
UNSURE = _phrases(
    """know, not (?:\\w+ )?(?:sure|certain), idea, understand, hear, catch, remember, dont mind,
    why not, maybe, perhaps, sais, pas sure?, compris, comprends, entendu, pourquoi pas,
    peut etre"""
)
CHANGES = list(map(re.compile, ["cancel|annul", "chang|add?ress|sent to", "return|retour"]))


def answer(text: str, language: str, question: str = "") -> bool | None:
    """True for a plain yes, False for a refusal, and None for anything else.

    "Yes, cancel it" is no yes to a `question` about something other than cancelling.
    """
    words = COURTESIES.sub(" ", plain(text, language))
    rest, firm = FIRM_YES.subn(" ", words)
    rest, mild = MILD_YES.subn(" ", rest)
    if NO.search(words):
        agrees = FIRM_YES.match(words) or MILD_YES.match(words)
        is_mixed = agrees and not NO.fullmatch(rest.strip())
        return None if is_mixed or TAKEN_BACK.search(words) or UNSURE.search(words) else False
    if not (firm or mild) or NOT_QUITE.search(words) or _leaves_doubt(text):
        return None
    asked = question.lower()
    if asked and any(change.search(words) and not change.search(asked) for change in CHANGES):
        return None
    return set(rest.split()) <= (HARMLESS | AFTER_A_FIRM_YES if firm else HARMLESS) or None


def _leaves_doubt(text: str) -> bool:
    """It asks, trails off, or holds a picture that may say the opposite of its words."""
    has_picture = any(unicodedata.category(c) == "So" for c in text.replace("👍", ""))
    trails_off = any(unfinished(text.rstrip(", "), language) for language in ("en", "fr"))
    return "?" in text or has_picture or trails_off
