"""Follow-ups and examples of choices, which staff give by name and a config keeps by language."""

import re
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tools.models.config import Wording
from tools.registry import Json

MOST_FOLLOW_UPS = 30


def transposed(table: Json) -> Json:
    """By name and then language, from by language and then name, or back. Blanks are left out."""
    turned: Json = {}
    for outer, row in table.items():
        for inner, value in row.items():
            if value:
                turned.setdefault(inner, {})[outer] = value
    return turned


def check_follow_ups(wording: Wording, *, needs_templates: bool) -> None:
    """Only a Python tool can word its own facts, and so do without a template."""
    questions, templates = transposed(wording.follow_ups), transposed(wording.fact_replies)
    if len(questions | templates) > MOST_FOLLOW_UPS:
        raise ValidationError(_("A tool may have at most %d follow-ups.") % MOST_FOLLOW_UPS)
    for name in questions | templates:
        if not re.fullmatch(r"[\w -]{1,64}", name):
            raise ValidationError(_("“%s” cannot name a follow-up: use a word or two.") % name)
        unanswered = questions.get(name, {}).keys() - templates.get(name, {}).keys()
        if needs_templates and unanswered:
            raise ValidationError(
                _("The follow-up “%(name)s” has questions but no answer (%(language)s).")
                % {"name": name, "language": min(unanswered)}
            )


def check_choice_examples(examples: Json, parameters: Json) -> None:
    if unknown := transposed(examples).keys() - set(choices_in(parameters)):
        raise ValidationError(_("“%s” is not a choice of any parameter.") % min(unknown))


def choices_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("enum"), list):
        yield from map(str, schema["enum"])
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from choices_in(part)
