"""Amounts of money, numbers with units, ranges and ordinals."""

import re
from decimal import Decimal

from babel.numbers import get_currency_name, get_currency_precision, get_decimal_symbol
from babel.units import format_unit

from tools.language import packs
from tools.spoken.pronunciation.reader import ALONE, DASH, Match, Reader, Rule, any_of, rule

PLAIN = r"(?:\d{1,12}(?:[.,]\d{1,6})?|(?<=[£$€])\.\d\d)(?![.,]?\d)"
SIDE = re.compile(r"([\d.,]+) ?(.*?)(?: ?[x×*] ?(?=\d)|$)")
NEXT_WORD = re.compile(r" ([a-z]+)")
IN_QUOTATION = re.compile(r'(?<![^\s(])"[^"]*$')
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
        self._other_units = {unit: names for unit, *names in self.pack["other_units"]}
        self._fractions = {written: words for written, *words in self.pack["fractions"]["names"]}
        self._names = {code: names for code, *names in self.pack["money"]["names"]}
        local = {
            s: str(code) for code, s in self.locale.currency_symbols.items() if not s.isalpha()
        }
        self._currencies = {str(code): str(code) for code in self.locale.currencies}
        self._currencies |= local | SYMBOLS
        self._no_nouns = set(self.pack["no_nouns"].split())
        self._no_nouns.update(packs.read(language, "search.common_words").split())
        self._in_words = {names[1]: code for code, names in self._names.items()}

    def rules(self) -> list[Rule]:
        number = rf"(?:{self._grouped}|{PLAIN})"
        figures = rf"(?:(?P<first>{number}){DASH})?(?P<number>{number})"
        minus = r"(?P<minus>(?<![^\s(])(?<!\d[ ])[-−])?"
        currency, unit = any_of(self._currencies), any_of([*self._units, *self._other_units])
        scale = rf"(?:[ ]?(?P<scale>{any_of(dict(self.pack['money']['scales']))})\b)?"
        periods = any_of(self.pack["periods"].split())
        per = rf"(?:[ ]?/[ ]?(?:(?P<per_count>\d{{1,4}})[ ]?)?(?P<per>{unit}|{periods})(?!\w))?"
        nouns = any_of(self.pack["feminine"]["nouns"].split())
        # "£5 - 10 each" is a range, but "£5 - 10 bulbs" is not.
        price_ends = rf"(?:[.,;:!?)/]|$|[ ]{any_of(self.pack['after_a_price'].split())}\b)"
        size = r"\d{1,4}(?:[.,]\d\d?)?"
        length = any_of(u for u, name in self._units.items() if name.startswith("length"))
        stars, pence = self.words["stars"], any_of(self.pack["money"]["pence"].split())
        return [
            rule(
                rf"""{minus}(?<![A-Z])(?<!\d(?=€))(?<!\d[ ](?=€[ ]))
                (?P<currency>{currency})[ ]?
                (?:(?P<first>{number})(?:[-–—]|{DASH}(?={number}{price_ends})))?(?P<number>{number})
                {scale}(?!\w){per}""",
                self._money,
            ),
            rule(
                rf"""{minus}{ALONE}{figures}{scale}[ ]?(?P<currency>{currency})
                (?:(?<=€)[ ]?(?P<cents>\d\d)(?![.,]\d|[ ]?(?:{unit}|{periods}s?|{currency})(?!\w)))?
                (?!\w){per}""",
                self._money,
            ),
            rule(rf"{ALONE}(\d{{1,9}}[.,]\d\d)[ ]({any_of(self._in_words)})\b", self._named_money),
            rule(rf"{ALONE}(\d\d?){pence}\b{per}", self._pence),
            rule(
                rf"""{ALONE}(?P<sides>(?:{size}(?:[ ]?{length})?[ ]?[x×*][ ]?){{1,2}}{size})
                (?:[ ]?(?P<unit>{unit}))?(?!\w)""",
                self._dimensions,
            ),
            rule(
                rf"""{ALONE}(?:(?P<whole>\d{{1,3}})[ -])?(?P<part>{any_of(self._fractions)})
                (?:[ ]?(?!(?<=[ ])in\b(?!\.[ ][a-z]))(?P<unit>{unit})(?:\.(?=[ ][a-z]))?)?
                (?![\w/'’])""",
                self._fraction,
            ),
            rule(rf"""{ALONE}(\d)['′’][ ]?(\d\d?)["″”]""", self._feet_and_inches),
            rule(rf"{ALONE}({size})-(?=[a-z])({unit})(?![\w'’]|-\d)", self._adjective),
            rule(rf"{ALONE}(\d\d)/(\d\d)[ ]?({unit})(?![\w'’])", self._either),
            rule(
                rf"""{minus}{ALONE}{figures}[ ]?(?P<unit>{unit})(?![\w'’]|/\d)
                (?P<stop>\.(?=[ ][a-z]))?{per}""",
                self._measure,
            ),
            rule(rf"(?<=\b{self.words['per']}[ ]){unit}(?![\w'’-])", self._one_unit),
            rule(rf"{ALONE}(?P<first>{number}){DASH}(?P<number>{number})(?!\w|-\d)", self._range),
            rule(rf"{ALONE}(\d(?:[.,]\d\d?)?)/(5|10)(?![\w/])(?=([ ]{stars})?)", self._score),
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
            count = int(parts["per_count"] or 1)
            if per not in self.pack["periods"].split():
                per = self._unit(per, count)
            words += f" {self.words['per']} {f'{self.number(count)} ' * (count != 1)}{per}"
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
        return self._around(match, self._amount(Decimal(match[1]) / 100, self._names["GBP"]))

    def _measure(self, match: Match) -> str | None:
        after = NEXT_WORD.match(match.string, match.end())
        is_a_length = after and after[1] in self.pack["after_inches"].split()
        is_apart = " " in match[0] and not (match["stop"] or is_a_length)
        if is_apart and match["unit"].lower() in self.pack["only_joined"].split():
            return None
        if match["unit"] == '"' and IN_QUOTATION.search(match.string, 0, match.start()):
            return None  # it closes a quotation
        value = self._value(match["number"])
        unit = self._unit(match["unit"], 1 if self._is_before_its_noun(match) else value)
        return self._around(match, f"{self.number(value, of=unit)} {unit}")

    def _one_unit(self, match: Match) -> str | None:
        """As in "£2 per kg"."""
        return None if match[0] in self.pack["only_joined"].split() else self._unit(match[0], 1)

    def _is_before_its_noun(self, match: Match) -> bool:
        """As in "a 2 kg bag" and "5 in. pots", but not "500 g flour" or "2 m long"."""
        noun = NEXT_WORD.match(match.string, match.end())
        if not (noun and self.pack["singular_before_a_noun"]) or noun[1] in self._no_nouns:
            return False
        before = match.string[max(match.start() - 5, 0) : match.start()].lower().split()[-1:]
        is_length = self._units.get(match["unit"], "").startswith("length")
        return is_length or not set(before).isdisjoint(self.pack["articles"].split())

    def _adjective(self, match: Match) -> str:
        """As in "a 2-yr warranty"."""
        value = self._value(match[1])
        unit = self._unit(match[2], 1 if self.pack["singular_before_a_noun"] else value)
        return f"{self.number(value, of=unit)} {unit}"

    def _either(self, match: Match) -> str:
        """As in "48/72 h"."""
        first, second = int(match[1]), int(match[2])
        unit = self._unit(match[3], second)
        return f"{self.number(first)} {self.words['or']} {self.number(second)} {unit}"

    def _feet_and_inches(self, match: Match) -> str | None:
        if "ft" not in self._units:
            return None
        return f"{self.number(int(match[1]))} {self._unit('ft', 1)} {self.number(int(match[2]))}"

    def _fraction(self, match: Match) -> str:
        alone, after_whole, before_unit = self._fractions[match["part"]]
        fractions, written = self.pack["fractions"], match["unit"]
        if match["whole"]:
            whole = int(match["whole"])
            unit = self._unit(written, whole + Decimal("0.5")) if written else ""
            number = self.number(whole, of=unit)
            words = fractions["mixed"].format(whole=number, part=after_whole, unit=unit)
        elif written:
            words = f"{before_unit} {self._unit(written, 1)}"
        else:
            after = NEXT_WORD.match(match.string, match.end())
            words = dict(fractions["before_a_word"]).get(match["part"], alone) if after else alone
        for wrong, right in fractions["respelt"]:
            words = words.replace(wrong, right)
        return " ".join(words.split())

    def _unit(self, written: str, value: int | Decimal) -> str:
        if names := self._other_units.get(written):
            return str(names[self.locale.plural_form(value) != "one"])
        with_number = format_unit(value, self._units[written], format="0", locale=self.locale)
        return " ".join(with_number.lstrip("0123456789").split())

    def _dimensions(self, match: Match) -> str:
        sides = []
        for figures, unit in SIDE.findall(match["sides"] + (match["unit"] or "")):
            value = self._value(figures)
            sides.append(f"{self.number(value)} {unit and self._unit(unit, value)}".strip())
        is_size = not match["unit"] or self._units.get(match["unit"], "").startswith("length")
        link = self.words["by" if is_size else "times"]
        return f" {link} ".join(sides)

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
        is_score = value % 1 or match[3]
        return f"{self.number(value)} {self.words['out_of']} {match[2]}" if is_score else None

    def _dash(self, match: Match) -> str:
        return f" {self.link(match)} "

    def _ordinal(self, match: Match) -> str:
        noun = dict(self.pack["ordinal_endings"])[match[2]]
        return self.number(int(match[1]), "ordinal", of=noun)
