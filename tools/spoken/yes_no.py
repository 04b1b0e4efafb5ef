"""Yes, no or neither. A yes changes an order, so every word of it must be known to be harmless.

All languages count at once: a button may say "Yes" in any call, and any caller may say "OK".
"""

import re
import unicodedata

from tools.language import packs
from tools.language.sentences import sentences
from tools.spoken.unfinished_turns import unfinished
from tools.spoken.words import fold, plain


def _phrases(key: str) -> re.Pattern[str]:
    longest_first = sorted(packs.listed(f"yes_no.{key}"), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(longest_first)})\b")


FIRM_YES, MILD_YES, NOT_QUITE = map(_phrases, ("firm_yes", "mild_yes", "not_quite"))
NO, TAKEN_BACK, UNSURE = map(_phrases, ("no", "taken_back", "unsure"))
COURTESIES = _phrases("courtesies")
HARMLESS = packs.words("yes_no.harmless")
AFTER_A_FIRM_YES = packs.words("yes_no.after_a_firm_yes")
AND = packs.pattern("yes_no.and_also")
CUT = re.compile(rf"[.,;!]+\s+|\s+(?={AND}\b)", re.IGNORECASE)
FURTHER_QUESTION = re.compile(
    rf"(?:(?:{AND} )*{packs.pattern('yes_no.further_questions')}"
    rf"|(?:{AND} )+{packs.pattern('yes_no.further_requests')}) \w"
)
OPENING_YES = re.compile(rf"(?:{packs.pattern('yes_no.before_a_yes')} )*{FIRM_YES.pattern}")
LAST_QUESTION = re.compile(r"(?<=[.!] )[^.!]*\?\s*$")
SECOND_THOUGHTS = _phrases("second_thoughts")
ONE_QUESTION = re.compile(r"(?:[^\s.!?]+ ){3,}[^.!?]*\?\s*")
DOUBT = _phrases("doubts")
RESERVATION = _phrases("reservations")
CHANGES = [
    re.compile(packs.pattern(f"yes_no.changes.{key}"))
    for key in ("cancel", "address", "return", "exchange", "removal", "report")
]


def answer(text: str, language: str, question: str = "") -> bool | None:
    """True for a plain yes, False for a refusal, and None for anything else.

    "Yes, cancel it" is no yes to a `question` about something other than cancelling.
    """
    return True if after_yes(text, language, question) else _alone(text, language, question)


def agrees_to_report(text: str, language: str, question: str = "") -> bool:
    """A report changes nothing, so a firm yes may come before or after more of the story."""
    said = LAST_QUESTION.sub("", text)
    ends = [plain(each, language) for each in (said, *sentences(said)[-1:])]
    is_firm = any(map(OPENING_YES.match, ends)) and not any(map(SECOND_THOUGHTS.search, ends))
    return bool(is_firm or answer(text, language, question))


def after_yes(text: str, language: str, question: str = "") -> str:
    """The question that follows a firm yes and takes nothing from it, or "".

    In "Yes. And how long will it take?" the caller has agreed, and in "Yes, but how long?" not.
    """
    for cut in CUT.finditer(text):
        head, rest = text[: cut.start()], text[cut.end() :]
        words = " ".join(map(fold, re.findall(r"[\w'’]+", rest.replace("’", "'"))))
        is_question = cut[0][0] in ".!" and ONE_QUESTION.fullmatch(rest) and not DOUBT.search(words)
        if (is_question or FURTHER_QUESTION.match(words)) and not RESERVATION.search(words):
            is_firm = FIRM_YES.search(plain(head, language))
            return rest.strip() if is_firm and _alone(head, language, question) else ""
    return ""


def _alone(text: str, language: str, question: str) -> bool | None:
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
    numbers = re.findall(r"\d{4,}", asked)
    echoed = set(numbers if len(set(numbers)) == 1 else ())  # "Yes, cancel 1042"
    return set(rest.split()) <= (HARMLESS | AFTER_A_FIRM_YES | echoed if firm else HARMLESS) or None


def _leaves_doubt(text: str) -> bool:
    """It asks, trails off, or holds a picture that may say the opposite of its words."""
    has_picture = any(unicodedata.category(c) == "So" for c in text.replace("👍", ""))
    trails_off = any(unfinished(text.rstrip(", "), language) for language in packs.languages())
    return "?" in text or has_picture or trails_off
