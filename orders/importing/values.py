"""One cell's text as a value. What could be read two ways is settled by the rest of its column."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache, lru_cache, reduce
from typing import Any

from babel.numbers import list_currencies
from django.utils.translation import gettext as _

from orders.importing.drafts import BadValue, Texts
from orders.importing.synonyms import WITH_TAX
from orders.store.exporting import FORMULA_STARTS
from tools.language import packs

_ENOUGH_EXAMPLES = 3
_FREE = packs.words("orders.free")
_NOT_KNOWN = {"?", "??", "???", "tbd"}
_NOTHING = {"", "-", "--", "–", "—", "/", "\\n", *_NOT_KNOWN}
_NOTHING |= {"n/a", "#n/a", "n/c", "null", "none", "nan", "nat"}
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_ENTITY = re.compile(r"&#?\w+;")
_BREAK = re.compile(r"(?i)</?(?:br|p|div|li|ul)(?:\s[^<>]*)?/?>")
_TAG = re.compile(r"(?i)</?(?:span|a|b|i|u|em|strong|small|sup|sub|font|mark|bdi)(?:\s[^<>]*)?>")
_CARRIER_CODE = re.compile(r"[a-z\d]+(?:[-_][a-z\d]+)*")
_CARRIER_WORDS = {word.lower(): word for word in packs.listed("orders.carrier_words")}
# With a figure in it, or else a long code in capitals that is no word.
_TRACKABLE = re.compile(r"[1-9]|^(?=[A-Z]{8,}$).*[B-DF-HJ-NP-TV-XZ]{4}")
_EMAIL = re.compile(r"[^\s<>,;:\"()@]+@[^\s<>,;:\"()@]+")
_NO_BOX = "".join(f"(?<!{box} )" for box in packs.listed("orders.post_boxes"))
# As in France and the US, Britain, and Canada. Only a town or a country may follow.
_ENDING_POSTCODE = re.compile(
    rf"(?i)(?<=[ ,]){_NO_BOX}"
    r"(\d{5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)([ ,]\D*)?$"
)
_STREET = re.compile(rf"(?i)\b{packs.pattern('orders.streets')}\b")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][+-]\d{1,2}")
_PLAIN_AMOUNT = re.compile(r"\d{1,12}(\.\d{1,2})?")
_AMOUNT = re.compile(r"(-?)([^\d.,-]*|Rs\.\s*)(-?)([\d.,][\d.,'’ ]*)(?:-|([^\d]*))")
_GROUPS = re.compile(r"\d*|[1-9]\d{0,2}(?:([.,'’ ])\d{2,3})*[.,'’ ]\d{3}")
_SIGNS = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "₹": "INR", "US$": "USD"}
_SIGNS |= {"$US": "USD", "CA$": "CAD", "C$": "CAD", "$CA": "CAD", "A$": "AUD", "AU$": "AUD"}
_SIGNS |= {"£GB": "GBP", "NZ$": "NZD", "R$": "BRL", "ZŁ": "PLN"}
# Each of these is the sign of several currencies, or of none.
_SIGNS |= dict.fromkeys(["", "$", "¥", "KR", "RS", *WITH_TAX], "")


class Choice:
    """What a file does one way throughout: its order of day and month, or its decimal mark."""

    def __init__(self, told: str = "", remembered: str = "") -> None:
        self.told, self.remembered = told, remembered
        self.seen: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # by field and way
        self.is_final = False  # the whole file has been seen
        self.doubts = 0
        self.open_example = ""  # a value that nothing has settled

    def saw(self, field: str, way: str, text: str) -> None:
        """Note a value that can only be read one way."""
        if len(examples := self.seen[field, way]) < _ENOUGH_EXAMPLES:
            examples.add(text)

    def settle(self, field: str, example: str, usual: str = "") -> str:
        if self.is_final:
            if way := self._way(field, usual):
                return way
            self.open_example = self.open_example or example
        self.doubts += 1
        return ""

    def _way(self, field: str, usual: str) -> str:
        """A column may have a way of its own, but one odd cell is a slip."""
        own = {way: len(texts) for (name, way), texts in self.seen.items() if name == field}
        if list(own.values()) == [_ENOUGH_EXAMPLES]:
            return next(iter(own))
        votes = Counter(way for (_name, way), texts in self.seen.items() for _text in texts)
        if not votes:
            return self.told or self.remembered or usual
        (way, most), (_other, fewest) = [*votes.most_common(), ("", 0)][:2]
        if fewest <= 1 and most >= _ENOUGH_EXAMPLES:
            return way
        if self.told or self.remembered in votes:
            return self.told or self.remembered
        return way if fewest <= 1 and most > fewest and not self.remembered else ""


def text_of(cell: Any) -> str:
    """A cell of a table or a workbook, or a JSON value, as clean text: blank if it says nothing."""
    if type(cell) is not str:
        return _spelled(cell)
    if not cell.isprintable():
        cell = _UNSEEN.sub("", cell)
    text = " ".join(cell.split())
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    if len(text) < 5 and text.lower() in _NOTHING:
        return ""
    if text[0] == "'" and (text[1:2].isdigit() or text.startswith(FORMULA_STARTS, 1)):
        return text[1:]  # how a spreadsheet is told that this is text
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def quantity_of(cell: Any) -> str:
    """A blank quantity is one, so a cell that says it is not known must not pass for blank."""
    is_unknown = type(cell) is str and cell.strip().lower() in _NOT_KNOWN
    return cell.strip() if is_unknown else text_of(cell)


def drop_placeholder(values: Texts) -> None:
    """Take out a tracking number such as "TBC", "none yet" or a row of zeros."""
    if "tracking_number" in values and not _TRACKABLE.search(values["tracking_number"]):
        del values["tracking_number"]


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        # A workbook keeps 15 digits. Longer numbers are given an exponent, and so are refused.
        return f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, date):
        return cell.isoformat()
    if type(cell) is list and len(cell) == 1 and type(cell[0]) is str:
        return text_of(cell[0])
    return str(cell) if type(cell) in (int, Decimal, time, timedelta) else ""


def prose(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def title(text: str) -> str:
    """Without the mark-up that a shop's theme puts in it. Other angle brackets are text."""
    text = prose(text)
    return " ".join(_TAG.sub("", _BREAK.sub(" ", text)).split()) if "<" in text else text


def link(text: str) -> str:
    """Blank unless it is a web address that fits its column, as a cut one leads nowhere."""
    return text if re.fullmatch(r"https?://[!-~]{1,492}", text) else ""


def carrier(text: str) -> str:
    """A plugin's code, such as "royal-mail" or "dhl_express", as a name."""
    if not _CARRIER_CODE.fullmatch(text):
        return text
    return " ".join(
        _CARRIER_WORDS.get(word) or (word.upper() if len(word) <= 3 else word.capitalize())
        for word in re.split("[-_]", text)
    )


def code(text: str) -> str | None:
    """An identifier, without what a spreadsheet adds to a number. None if it has lost digits."""
    if text.isascii() and text.lstrip("#+").isalnum():
        return text
    text = unicodedata.normalize("NFKC", text).strip('"')
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        is_whole = number < 10**11 or number.as_tuple().exponent == 0
        return str(int(number)) if is_whole else None
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        return text.replace(",", "")
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def postcode(text: str) -> str:
    text = code(text) or ""
    return re.sub(r"\D", "", text) if re.fullmatch(r"\d\d[. ]\d{3}", text) else text


def postcode_in(address: str) -> str:
    """The postcode that ends a whole address, as against a house or box number."""
    found = _ENDING_POSTCODE.search(address[:500])
    return found[1] if found and not _STREET.search(found[2] or "") else ""


def email(text: str) -> str:
    found = _EMAIL.search(text[:500])
    return found[0].lower() if found else ""


@lru_cache(maxsize=500)
def currency(text: str) -> str | None:
    """The ISO code for a code or sign. Blank if it could be several, None if it is no currency."""
    sign = unicodedata.normalize("NFKC", text).upper().replace(" ", "").strip(".")
    if sign in _SIGNS:
        return _SIGNS[sign]
    sign = reduce(str.removesuffix, WITH_TAX, sign)
    known = _currencies()
    return _SIGNS.get(sign) or next((c for c in (sign, sign.strip("$€£")) if c in known), None)


@cache
def _currencies() -> set[str]:
    return list_currencies()


def amount(text: str, field: str, mark: Choice, usual: str = "") -> tuple[Decimal | None, str]:
    """An amount and the currency written beside it. None while its decimal mark is in doubt."""
    if plain := _PLAIN_AMOUNT.fullmatch(text):
        if plain[1]:
            mark.saw(field, ".", text)
        return Decimal(text), ""
    if text.lower() in _FREE:
        return Decimal(0), ""
    written = re.sub(r"^\((.*)\)$", r"-\1", unicodedata.normalize("NFKC", text).replace("−", "-"))
    written = re.sub(r"^(.*\d)-$", r"-\1", written[:100])  # as ledgers do. "12.-" is only whole
    if _EXPONENT.fullmatch(written):
        return bounded(Decimal(written.replace(",", ".")), text), ""
    parts = _AMOUNT.fullmatch(re.sub(r"^(\d+) ?€ ?(\d\d)$", r"\1,\2 €", written))
    unit = currency(parts[2] + (parts[5] or "")) if parts else None
    if not parts or unit is None:
        raise _not_a_number(text)
    digits = parts[4].strip()
    point = max(".,", key=digits.rfind)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        point = mark.settle(field, text, usual if usual == point else "")
        if not point:
            return None, unit
    elif digits.count(point) > 1:
        point = ".,".replace(point, "")
    elif point in digits:
        mark.saw(field, point, text)
    whole, _point, fraction = digits.partition(point)
    if not (_GROUPS.fullmatch(whole) and (re.sub(r"\D", "", whole) + fraction).isdecimal()):
        raise _not_a_number(text)
    number = Decimal((parts[1] or parts[3]) + re.sub(r"\D", "", whole) + "." + fraction)
    return bounded(number, text), unit


def bounded(number: Decimal, text: str) -> Decimal:
    if abs(number) >= 10**12:
        raise _not_a_number(text)
    return round(number, 3)


def _not_a_number(text: str) -> BadValue:
    return BadValue(_("“%(text)s” is not a number") % {"text": text[:50]})
