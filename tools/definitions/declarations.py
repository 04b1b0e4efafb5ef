"""Tools as the providers' JSON, in and out. Neither direction makes a network request."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from tools.definitions.checks import clean_config, warnings
from tools.definitions.credentials import credentials
from tools.definitions.follow_ups import transposed
from tools.definitions.form_fields import MOST_SENTENCES, LinesField
from tools.definitions.success import SuccessField
from tools.definitions.toolbox import problem, toolbox_for
from tools.kinds.catalogue import KINDS, kind_of
from tools.kinds.mcp import McpServer
from tools.kinds.search import SearchOptions
from tools.models import ToolConfig
from tools.registry import Json, python_tools

MAX_BYTES = 1_000_000
MAX_DECLARATIONS = 200
_SCALARS = {
    "description": str,
    "enabled": bool,
    "changes_things": bool,
    "needs_verified_caller": bool,
    "needs_proved_order": bool,
    "role": str,
    "slow": bool,
    "timeout_s": int | float,
}
_TEXTS = ("reply", "read_back", "start_phrase", "failure_phrase")
_LISTS = ("examples", "waiting_phrases")
_FOLLOW_UP_KEYS = {"examples": "follow_ups", "reply": "fact_replies"}  # and the field of each
_OPENAI_ONLY = ("strict", "require_approval")  # we check arguments, and ask for a yes, ourselves
_VALUE_START = re.compile(r"[^\s,]")


class DeclarationError(Exception):
    """Its text names the declaration and what is wrong with it. Nothing was saved."""


@dataclass(frozen=True)
class Imported:
    config: ToolConfig
    created: bool
    notes: list[str]  # why it cannot work yet, and any warnings

    def __str__(self) -> str:
        done = _("%s: added") if self.created else _("%s: updated")
        state = "" if self.config.enabled else _(", switched off")
        return " ".join([f"{done % self.config.name}{state}.", *self.notes])


@dataclass(frozen=True)
class Owners:
    """The names of the tools of the agent that declarations are for, and of the other agents."""

    ours: Collection[str] = ()
    theirs: Collection[str] = ()

    def is_only_theirs(self, name: str) -> bool:
        return name in self.theirs and name not in self.ours


@transaction.atomic
def import_declarations(text: str | bytes, owners: Owners | None = None) -> list[Imported]:
    """Save one declaration or a list: all of them, or none.

    A declaration updates the tool of its name, but never one that only other agents have. One
    without a name takes its kind's, with a number if that would alter another agent's tool.
    """
    owners = owners or Owners()
    known = set(ToolConfig.objects.values_list("name", flat=True))
    saved: dict[str, ToolConfig] = {}
    for number, declaration in enumerate(_parse(text), 1):
        try:
            config = _import(dict(declaration), owners, saved)
        except ValidationError as error:
            label = declaration.get("name") or declaration.get("type")
            where = _("Declaration %(number)d (%(label)s)") % {"number": number, "label": label}
            raise DeclarationError(f"{where}: {_explain(error)}") from None
        saved[config.name] = config
    others = toolbox_for(ToolConfig.objects.all())
    return [
        Imported(
            config, name not in known, [*filter(None, [problem(config)]), *warnings(config, others)]
        )
        for name, config in saved.items()
    ]


def export_declaration(config: ToolConfig) -> Json:
    """The declaration that imports as this config: defaults and credentials are left out."""
    kind = kind_of(config)
    declaration: Json = {"type": config.kind}
    if config.kind == "function":
        spec = kind.tools()[0].spec
        declaration |= {"name": spec.name, "description": spec.description}
        own = kind.spec("", {}).parameters if config.needs_proved_order else spec.parameters
        declaration["parameters"] = config.parameters or own
        declaration |= {"http": config.options} if config.options else {}
    else:
        declaration |= config.options
        if config.name != _default_name(declaration):
            declaration["name"] = config.name
    if isinstance(kind, McpServer) and config.server_tools.exists():
        declaration["allowed_tools"] = [each.name for each in kind.enabled_tools]
    for key, default in _defaults(config).items():
        if getattr(config, key) != default:
            declaration[key] = getattr(config, key)
    for key in (*_LISTS, *_TEXTS):
        if by_language := getattr(config, key):
            declaration[key] = _once_if_alike(by_language)
    for key, field in _FOLLOW_UP_KEYS.items():
        for name, by_language in transposed(getattr(config, field)).items():
            follow_up = declaration.setdefault("follow_ups", {}).setdefault(name, {})
            follow_up[key] = _once_if_alike(by_language)
    for choice, by_language in transposed(config.choice_examples).items():
        declaration.setdefault("choice_examples", {})[choice] = _once_if_alike(by_language)
    return declaration


def _once_if_alike(by_language: Json) -> Any:
    first = next(iter(by_language.values()))
    return first if by_language == _for_all_languages(first) else by_language


def _parse(text: str | bytes) -> list[Json]:
    if len(text) > MAX_BYTES:
        raise DeclarationError(_("Declarations may take up 1 MB at most."))
    try:
        found = _loads(text)
        if b"\\u0000" in json.dumps(found, allow_nan=False, ensure_ascii=False).encode():
            raise ValueError("\\u0000")  # like NaN and a lone surrogate, no database takes it
    except (ValueError, RecursionError) as error:
        raise DeclarationError(_("This is not JSON: %s") % error) from None
    for wrapper in ("session", "tools"):  # as in a whole `session.update`
        found = found.get(wrapper, found) if isinstance(found, dict) else found
    found = found if isinstance(found, list) else [found]
    if not 0 < len(found) <= MAX_DECLARATIONS or not all(isinstance(d, dict) for d in found):
        raise DeclarationError(
            _("Give one declaration, in braces, or a list of up to %d.") % MAX_DECLARATIONS
        )
    for declaration in found:
        if isinstance(declaration.get("function"), dict):  # as chat APIs nest it
            declaration |= declaration.pop("function")
    return found


def _loads(text: str | bytes) -> Any:
    """JSON. Declarations that follow one another, as in a manual, make a list."""
    text = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
    values, end = [], 0
    while start := _VALUE_START.search(text, end):
        value, end = json.JSONDecoder().raw_decode(text, start.start())
        values.append(value)
    return values[0] if len(values) == 1 else values


def _import(declaration: Json, owners: Owners, saved: Collection[str]) -> ToolConfig:
    if (kind := str(declaration.get("type"))) not in KINDS:
        raise ValidationError({"type": _("It must be one of %s.") % ", ".join(KINDS)})
    secret = _take(declaration, "authorization", str) or _take(declaration, "secret", str) or ""
    name = _take(declaration, "name", str)
    fields = _take_fields(declaration)
    given = _given_options(declaration)
    options = _clean_options(kind, given)
    stated = fields | ({"secret": secret} if secret else {})
    name = name or next(_free_names(kind, options, stated, owners, saved))
    config = ToolConfig.objects.filter(name=name).first() or ToolConfig(name=name, kind=kind)
    if name in saved or config.kind != kind:
        raise ValidationError({"name": _("Another tool has this name.")})
    if kept := _options_left_out(config, given):
        options = _clean_options(kind, kept | given)
    theirs = _snapshot(config) if owners.is_only_theirs(name) else None
    _update(config, fields, options, secret)
    if theirs and theirs != _snapshot(config):
        reason = _(
            "Another agent has a different tool of this name. Choose another name, "
            "or tick this agent on that tool's page to share it."
        )
        raise ValidationError({"name": reason})
    return config


def _snapshot(config: ToolConfig) -> tuple[Json, Json]:
    return export_declaration(config), credentials(config)


def _options_left_out(config: ToolConfig, given: Json) -> Json:
    """The stored options of a search or a server that stay, beside those that are given."""
    if not config.pk or config.kind == "function":
        return {}
    replaced = set(given)
    form = KINDS[config.kind].options_form
    if issubclass(form, SearchOptions):
        if any(map(given.get, form.either)):
            replaced.update(form.either)
    elif urlsplit(given["server_url"]).netloc == urlsplit(config.options["server_url"]).netloc:
        replaced.add("allowed_tools")  # staff's ticks are on the server's own tools
    else:
        return {}
    return {key: value for key, value in config.options.items() if key not in replaced}


def _update(config: ToolConfig, fields: Json, options: Json, secret: str) -> None:
    """Apply a declaration. What it leaves out stays as staff set it."""
    was_switched_off = not config.enabled and _can_work(config)
    before = _defaults(config) if config.pk else {}
    if config.kind == "function":  # a provider's declaration does not say how it is bound here
        options = options or config.options
    elif config.kind == "mcp" and config.pk:
        options = McpServer(config).reconcile(options)
    for key, value in fields.items():
        setattr(config, key, value)
    config.full_clean()
    _check_questions(fields.get("parameters", {}))
    clean_config(config, options, secret)
    after = _defaults(config)
    for key in {"slow", "changes_things"} - set(fields):
        if after[key] and not before.get(key):
            setattr(config, key, True)
    config.enabled = _can_work(config) and fields.get("enabled", not was_switched_off)
    config.save()


def _check_questions(parameters: Json) -> None:
    for name, schema in parameters.get("properties", {}).items():
        asked = schema.get("x-ask") or ""
        texts = asked.values() if isinstance(asked, dict) else [asked]
        if not all(isinstance(text, str) for text in texts):
            raise ValidationError({f"{name}.x-ask": _("This value is of the wrong type.")})


def _take(declaration: Json, key: str, expected: Any) -> Any:
    value = declaration.pop(key, None)
    if value is not None and not isinstance(value, expected):
        raise ValidationError({key: _("This value is of the wrong type.")})
    return value


def _take_fields(declaration: Json) -> Json:
    fields = {key: _take(declaration, key, expected) for key, expected in _SCALARS.items()}
    if declaration["type"] == "function":
        fields["parameters"] = _take(declaration, "parameters", dict)
        fields |= _take_follow_ups(declaration)
        if (choices := _take(declaration, "choice_examples", dict)) is not None:
            fields["choice_examples"] = _by_language_and_name("examples", choices)
    if (lines := declaration.pop("success", None)) is not None:
        try:
            fields["success"] = SuccessField().clean(lines)
        except ValidationError as error:
            raise ValidationError({"success": error.messages}) from None
    for key in (*_LISTS, *_TEXTS):
        if (given := declaration.pop(key, None)) is not None:
            fields[key] = _by_language(key, given)
    return {key: value for key, value in fields.items() if value is not None}


def _take_follow_ups(declaration: Json) -> Json:
    if (given := _take(declaration, "follow_ups", dict)) is None:
        return {}
    for name, each in given.items():
        if not (isinstance(each, dict) and each.keys() <= _FOLLOW_UP_KEYS.keys()):
            reason = _("“%s” must be an object with examples and a reply.") % name
            raise ValidationError({"follow_ups": reason})
    return {
        field: _by_language_and_name(
            key, {n: each[key] for n, each in given.items() if key in each}
        )
        for key, field in _FOLLOW_UP_KEYS.items()
    }


def _by_language_and_name(key: str, by_name: Json) -> Json:
    return transposed({name: _by_language(key, given) for name, given in by_name.items()})


def _by_language(key: str, given: Any) -> Json:
    """Wording is given for each language, or once for all."""
    by_language = given if isinstance(given, dict) else _for_all_languages(given)
    try:
        if unknown := set(by_language) - set(dict(settings.LANGUAGES)):
            raise ValidationError(_("%s is not a language of this installation.") % min(unknown))
        if key in _LISTS:
            lines = LinesField(most=MOST_SENTENCES)
            return {code: lines.clean(each) for code, each in by_language.items()}
        if not all(isinstance(each, str) for each in by_language.values()):
            raise ValidationError(_("This value is of the wrong type."))
    except ValidationError as error:
        raise ValidationError({key: error.messages}) from None
    return by_language


def _for_all_languages(wording: Any) -> Json:
    return {code: wording for code, _name in settings.LANGUAGES}


def _given_options(declaration: Json) -> Json:
    """The keys that are left belong to the kind."""
    kind = declaration.pop("type")
    given = {key: value for key, value in declaration.items() if key not in _OPENAI_ONLY}
    if "user_location" in given:
        given["location"] = given.pop("user_location")
    if isinstance(names := given.get("allowed_tools"), dict):
        given["allowed_tools"] = names.get("tool_names")
    extra = {}
    if kind == "function":
        extra, given = given, _take(given, "http", dict) or {}
    known = KINDS[kind].options_form().fields
    if unknown := [*extra, *(key for key in given if key not in known)]:
        raise ValidationError({key: _("This key is not known.") for key in unknown})
    return given


def _clean_options(kind: str, given: Json) -> Json:
    form = KINDS[kind].options_form(given)
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return {key: value for key, value in form.cleaned_data.items() if value}


def _default_name(declaration: Json) -> str:
    label = slugify(declaration.get("server_label", "")).replace("-", "_")[:40]
    return label or KINDS[declaration["type"]].default_name


def _free_names(
    kind: str, options: Json, fields: Json, owners: Owners, saved: Collection[str]
) -> Iterator[str]:
    if not (default := _default_name({"type": kind, **options})):
        raise ValidationError({"name": _("A function needs a name.")})
    for number in count(1):
        name = default if number == 1 else f"{default}_{number}"
        stored = ToolConfig.objects.filter(name=name).first()
        if name in saved or name in python_tools or (stored and stored.kind != kind):
            continue
        if not stored or name not in owners.theirs:
            yield name
        elif name in owners.ours:
            if options.items() <= stored.options.items():
                yield name
        elif options == stored.options and all(getattr(stored, k) == fields[k] for k in fields):
            yield name


def _defaults(config: ToolConfig) -> Json:
    """What each setting is when a declaration leaves it out."""
    return {
        "description": "",
        "enabled": _can_work(config),
        "changes_things": kind_of(config).changes_by_default(),
        "needs_verified_caller": False,
        "needs_proved_order": False,
        "role": "",
        "success": [],
        "slow": kind_of(config).is_remote(),
        "timeout_s": ToolConfig._meta.get_field("timeout_s").default,
    }


def _can_work(config: ToolConfig) -> bool:
    """A search that lacks only a key counts: it starts to work when the key is set."""
    return config.kind.endswith("_search") or not kind_of(config).problem()


def _explain(error: ValidationError) -> str:
    by_key = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
    return " ".join(
        f"{key}: {message}" if key not in ("", NON_FIELD_ERRORS) else message
        for key, messages in by_key.items()
        for message in messages
    )
