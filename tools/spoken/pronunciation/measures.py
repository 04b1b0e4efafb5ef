"""Amounts of money, numbers with units, ranges and ordinals."""

import re
from decimal import Decimal

from babel.numbers import get_currency_name, get_currency_precision, get_decimal_symbol
from babel.units import format_unit

from tools.spoken.pronunciation.reader import ALONE, DASH, Match, Reader, Rule, any_of, rule

PLAIN = r"(?:\d{1,12}(?:[.,]\d{1,6})?|(?<=[£$€])\.\d\d)(?![.,]?\d)"
# What the usual symbols mean in a shop that has no reason to say which dollar.
SYMBOLS = {"£": "GBP", "$": "USD", "€": "EUR", "C$": "CAD", "¥": "JPY", "₹": "INR"}


class Measures(Reader):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._point = get_decimal_symbol(self.locale)
        # In English, "2 100 g bars" are two bars.
        gap = "[,.]" if self._point == "." else "[,. ]"
        self._grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}}){{1,3}}(?:[.,]\d\d?)?(?![.,]?\d)"
        self._units = dict(self.pack["units"])
        self._units |= {u.upper(): name for u, name in self._units.items() if len(u) > 1}
        self._names = {code: names for code, *names in self.pack["money"]["names"]}
        local = {
            s: str(code) for code, s in self.locale.currency_symbols.items() if not s.isalpha()
        }
        self._currencies = {str(code): str(code) for code in self.locale.currencies}
        self._currencies |= local | SYMBOLS
        self._in_words = {names[1]: code for code, names in self._names.items()}

    def rules(self) -> list[Rule]:
        number = rf"(?:{self._grouped}|{PLAIN})"
        figures = rf"(?:(?P<first>{number}){DASH})?(?P<number>{number})"
        minus = r"(?P<minus>(?<![^\s(])(?<!\d[ ])[-−])?"
        currency, unit = any_of(self._currencies), any_of(self._units)
        scale = rf"(?:[ ]?(?P<scale>{any_of(dict(self.pack['money']['scales']))})\b)?"
        periods = any_of(self.pack["periods"].split())
        per = rf"(?:[ ]?/[ ]?(?P<per>{unit}|{periods})(?!\w))?"
        nouns = any_of(self.pack["feminine"]["nouns"].split())
        size = r"\d{1,4}(?:[.,]\d\d?)?"
        return [
            rule(
                rf"""{minus}(?<![A-Z])(?<!\d(?=€))(?P<currency>{currency})[ ]?
                {figures}{scale}(?!\w){per}""",
                self._money,
            ),
            rule(
                rf"""{minus}{ALONE}{figures}{scale}[ ]?(?P<currency>{currency})
                (?:(?<=€)(?P<cents>\d\d))?(?!\w){per}""",
                self._money,
            ),
            rule(rf"{ALONE}(\d{{1,9}}[.,]\d\d)[ ]({any_of(self._in_words)})\b", self._named_money),
            rule(rf"{ALONE}(\d\d?){any_of(self.pack['money']['pence'].split())}\b", self._pence),
            rule(
                rf"""{ALONE}(?P<sides>{size}(?:[ ]?[x×*][ ]?{size}){{1,2}})
                (?:[ ]?(?P<unit>{unit}))?(?!\w)""",
                self._dimensions,
            ),
            rule(rf"{minus}{ALONE}{figures}[ ]?(?P<unit>{unit})(?![\w'’]|/\d){per}", self._measure),
            rule(rf"{ALONE}(?P<first>{number}){DASH}(?P<number>{number})(?!\w|-\d)", self._range),
            rule(rf"{ALONE}(\d(?:[.,]\d\d?)?)/(5|10)(?![\w/])", self._score),
            rule(rf"(?<=\d){DASH}(?=[£$€]\d)|(?<=[%€]){DASH}(?=\d)", self._dash),
            rule(
                rf"{ALONE}(\d{{1,3}})({any_of(dict(self.pack['ordinal_endings']))})\b",
                self._ordinal,
            ),
            # Of bare numbers, only those that a synthesiser gets wrong.
            rule(rf"{ALONE}(?:{self._grouped}|\d{{1,12}}[.,]\d{{1,6}}(?![.,]?\d))", self._bare),
            rule(rf"{ALONE}\d?1(?=[ ](?P<noun>{nouns})s?\b)", self._bare),
        ]

    def _bare(self, match: Match) -> str:
        return self.number(self._value(match[0]), of=match.groupdict().get("noun", ""))

    def _value(self, written: str, decimals: int = 3) -> Decimal:
        """Shops write 1,250.50 and 1.250,50 in either language."""
        *groups, last = re.split("[., ]", written)
        is_point = written[-4:-3] == self._point and len(groups) == 1 and decimals >= 3
        if groups and (len(last) != 3 or is_point or groups == ["0"]):
            return Decimal(f"{''.join(groups)}.{last}")
        return Decimal("".join([*groups, last]))

    def _around(self, match: Match, words: str) -> str:
        """With the sign, the start of a range, and the "per month"."""
        parts = match.groupdict()
        if first := parts.get("first"):
            words = f"{self.number(self._value(first))} {self.link(match)} {words}"
        if per := parts.get("per"):
            words += f" {self.words['per']} {self._unit(per, 1) if per in self._units else per}"
        return f"{self.words['minus']} {words}" if parts.get("minus") else words

    def _money(self, match: Match) -> str | None:
        written, cents = match["currency"], match.groupdict().get("cents")
        code = self._currencies[written]
        precision = get_currency_precision(code)
        amount = self._value(match["number"], precision) + Decimal(cents or 0) / 100
        if written.isalpha() and code not in self._names and amount.as_tuple().exponent != -2:
            return None  # "TOP 10" is not in Tongan money
        names = self._names.get(code) or [get_currency_name(code, n, self.locale) for n in (1, 2)]
        if scale := match["scale"]:
            scale = dict(self.pack["money"]["scales"])[scale]
            return self._around(match, f"{self.number(amount.normalize())} {scale} {names[1]}")
        return self._around(match, self._amount(amount, names, precision))

    def _amount(self, amount: Decimal, names: list[str], precision: int = 2) -> str:
        whole, cents = divmod(amount * 100, 100)
        if precision != 2 or cents % 1 or not cents:
            return self.counted(amount.normalize(), *names[:2])
        small = self.counted(int(cents), *(names[2:] or self.pack["money"]["cents"]))
        if not whole:
            return small
        rest = self.number(int(cents)) if cents >= 10 else f"{self.words['and']} {small}"
        return f"{self.counted(int(whole), *names[:2])} {rest}"

    def _named_money(self, match: Match) -> str:
        return self._amount(self._value(match[1]), self._names[self._in_words[match[2]]])

    def _pence(self, match: Match) -> str:
        return self._amount(Decimal(match[1]) / 100, self._names["GBP"])

    def _measure(self, match: Match) -> str | None:
        if match["unit"].lower() in self.pack["only_joined"].split() and " " in match[0]:
            return None
        if match["unit"] == '"' and match.string.count('"', 0, match.start()) % 2:
            return None  # it closes a quotation
        value = self._value(match["number"])
        unit = self._unit(match["unit"], value)
        return self._around(match, f"{self.number(value, of=unit)} {unit}")

    def _unit(self, written: str, value: int | Decimal) -> str:
        with_number = format_unit(value, self._units[written], format="0", locale=self.locale)
        return " ".join(with_number.lstrip("0123456789").split())

    def _dimensions(self, match: Match) -> str:
        sides = [self._value(side.strip()) for side in re.split("[x×*]", match["sides"])]
        unit = self._unit(match["unit"], sides[-1]) if match["unit"] else ""
        is_size = not match["unit"] or self._units[match["unit"]].startswith("length")
        link = self.words["by" if is_size else "times"]
        return f" {link} ".join(map(self.number, sides)) + f" {unit}".rstrip()

    def _range(self, match: Match) -> str | None:
        """Unlike a code such as 112-4455, it rises, and its ends are short, round or years."""
        ends = match["first"], match["number"]
        low, high = map(self._value, ends)
        if 1900 < low < high < 2100:
            return f"{self.number(low, 'year')} {self.link(match)} {self.number(high, 'year')}"
        is_likely = high < 1000 or low % 10 == high % 10 == 0
        if low >= high or not is_likely or any(re.match(r"0\d", end) for end in ends):
            return None
        return self._around(match, self.number(high))

    def _score(self, match: Match) -> str | None:
        """As in "4.5/5". A whole number may be a flat or a date."""
        value = self._value(match[1])
        return f"{self.number(value)} {self.words['out_of']} {match[2]}" if value % 1 else None

    def _dash(self, match: Match) -> str:
        return f" {self.link(match)} "

    def _ordinal(self, match: Match) -> str:
        noun = dict(self.pack["ordinal_endings"])[match[2]]
        return self.number(int(match[1]), "ordinal", of=noun)
