"""What staff say a change's reply looks like when it worked: lines such as `status = booked`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tools.definitions.form_fields import LinesField
from tools.definitions.templating import pick

MOST_CONDITIONS = 50
_LINE = re.compile(r"(?:([\w.-]+) *: *)?\{?([\w-]+(?:\.[\w-]+)*)\}? *(?:==? *([^=]+))?")


@dataclass(frozen=True)
class Condition:
    path: str
    values: tuple[str, ...] = ()  # the field must have one of them; with none, any value but false
    tool: str = ""  # the one tool of an MCP server that it is for

    @classmethod
    def parse(cls, line: str) -> Self:
        if match := _LINE.fullmatch(line):
            values = tuple(v.strip(" \"'") for v in match[3].split(",")) if match[3] else ()
            if all(values):
                return cls(match[2], values, match[1] or "")
        raise ValidationError(
            _("“%s” is not a field, such as booking.id, or a field and its value: status = booked.")
            % line
        )

    def __str__(self) -> str:
        test = f"{self.path} = {', '.join(self.values)}" if self.values else self.path
        return f"{self.tool}: {test}" if self.tool else test

    def is_met(self, reply: Any) -> bool:
        found = value_at(reply, self.path)
        each = found if isinstance(found, list) else [found]
        if self.values:
            wanted = {value.casefold() for value in self.values}
            return bool(each) and all(str(one).casefold() in wanted for one in each)
        return not is_blank(found) and not any(map(is_false, each))


class SuccessField(LinesField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            most=MOST_CONDITIONS, each=lambda line: str(Condition.parse(line)), **kwargs
        )


def conditions(lines: Iterable[str], server_tool: str = "") -> list[Condition]:
    return [each for each in map(Condition.parse, lines) if each.tool in ("", server_tool)]


def value_at(reply: Any, path: str) -> Any:
    try:
        return pick(reply, path)
    except KeyError:
        return None


def is_false(value: Any) -> bool:
    return str(value).strip().lower() in ("false", "0", "0.0", "no")


def is_blank(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or not str(value).strip()
