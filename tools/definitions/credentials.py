"""A tool's credentials: stored encrypted, put into its requests, and kept out of all else.

Options hold only placeholders for them: `{secret}`, and `{hidden.NAME}` for a credential that
someone typed straight into an address, a header or a body.
"""

import json
import re
from base64 import b64encode
from copy import copy
from typing import Any
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tools.definitions.templating import PLACEHOLDER, map_texts, placeholders
from tools.fields import Unreadable
from tools.models import ToolConfig
from tools.registry import Json

MASK = "********"
_CREDENTIAL_NAME = re.compile(
    r"auth(?!or(?!i))|token|secret|passw|pwd|credential|session.?id|(?<!sort)(?<!sort.)key$", re.I
)
# A shop's own fields have these names too, so outside a header the value decides.
_AMBIGUOUS_NAME = re.compile(r"cookie|signature|session|key$", re.I)
# Ordinary words, a small number, a time or a date.
_WORD = r"(?:[^\W\d_][a-z\xe0-\xff]{0,13}|[A-Z]{2,9}|\d{1,4}(?:[ap]m|h\d{0,2})?)"
_PLAIN_VALUE = re.compile(rf"{_WORD}(?:[ _:/'-]{_WORD}){{0,5}}")
# A long mix of letters and digits, or a UUID.
_TOKEN = re.compile(
    r"(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}|\b[a-f\d]{8}(-[a-f\d]{4}){3}-", re.I
)
# What an error may quote of somebody else's: after its name, in an address, or by its prefix.
_QUOTED = re.compile(
    r"((?:password|passwd|pwd|secret|token|api[ _-]?key)[\"']? ?[=:] ?[\"']?|\bbearer )[^\s\"'&,;]+"
    r"|(://[^\s/:@]{0,100}:)[^\s/@]+(?=@)|\b(?:sk|xai|shpat)[_-][\w*-]{8,}",
    re.I,
)
_SHORTEST_REDACTED = 6  # anything shorter would match ordinary words and numbers


def credentials(config: ToolConfig) -> Json:
    """The values of the placeholders. One that has none is left out."""
    return {"secret": config.secret or None, "hidden": json.loads(config.hidden or "{}")}


def extract_credentials(config: ToolConfig, url_option: str) -> None:
    """Move whatever looks like a credential out of the options, leaving a placeholder."""
    options = config.options
    used, stored = placeholders(options), credentials(config)["hidden"]
    hidden = {key: value for key, value in stored.items() if f"hidden.{key}" in used}

    def hide(place: str, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hide(f"{place}-{name}", key, part) for key, part in value.items()}
        if isinstance(value, list):
            return [hide(f"{place}-{at}", name, part) for at, part in enumerate(value)]
        if not isinstance(value, str) or not value or PLACEHOLDER.search(value):
            return value
        plain = unquote_plus(value) if place == "query" else value
        if not _is_credential(name, plain, in_header=place.startswith("-headers")):
            return value
        key = re.sub(r"\W+", "-", f"{place}-{name}").strip("-").lower()
        while key in hidden:
            key += "-2"
        hidden[key] = {"query": unquote_plus, "path": unquote}.get(place, str)(value)
        return f"{{hidden.{key}}}"

    if url := options.get(url_option):
        parts = urlsplit(url)
        login, _at, host = parts.netloc.rpartition("@")
        if login:
            basic = f"Basic {b64encode(unquote(login).encode()).decode()}"
            options["headers"] = options.get("headers", {}) | {"Authorization": basic}
        query = re.sub(
            r"([^&=]+)=([^&]*)", lambda m: f"{m[1]}={hide('query', m[1], m[2])}", parts.query
        )
        path = "/".join(hide("path", "", step) for step in parts.path.split("/"))
        options[url_option] = parts._replace(netloc=host, path=path, query=query).geturl()
    for place in {"headers", "body"} & set(options):
        options[place] = hide("", place, options[place])
    reuses_hidden = any(path.startswith("hidden.") for path in used)
    if not (reuses_hidden and isinstance(config.hidden, Unreadable)):
        config.hidden = json.dumps(hidden) if hidden else ""
    elif hidden:  # they are stored as one text, so those that are still lost would be destroyed
        raise ValidationError(retype_hidden_keys(used))


def _is_credential(name: str, value: str, *, in_header: bool) -> bool:
    if _CREDENTIAL_NAME.search(name) or _TOKEN.search(value):
        return True
    return bool(_AMBIGUOUS_NAME.search(name)) and (in_header or not _PLAIN_VALUE.fullmatch(value))


def retype_hidden_keys(paths: list[str]) -> str:
    """What to tell staff when the keys behind these placeholders cannot be read."""
    hidden = (f"{{{path}}}" for path in paths if path.startswith("hidden."))
    return _("Type the key in place of %s too.") % ", ".join(hidden)


def redact(value: Any, config: ToolConfig) -> Any:
    """A server's reply without our credentials, which some servers echo."""
    known = [config.secret, *credentials(config)["hidden"].values()]
    tokens = {word for each in known for word in (each, quote(each, safe=""), *each.split()[-1:])}
    long_ones = sorted((t for t in tokens if len(t) >= _SHORTEST_REDACTED), key=len, reverse=True)
    if not long_ones:
        return value
    pattern = re.compile("|".join(map(re.escape, long_ones)))
    return map_texts(value, lambda text: pattern.sub(MASK, text))


def without_credentials(text: str, config: ToolConfig) -> str:
    """A server's error, without our credentials or anything that is written like one."""
    return _QUOTED.sub(lambda match: (match[1] or match[2] or "") + MASK, redact(text, config))


def masked_copy(config: ToolConfig) -> ToolConfig:
    """A copy, to be shown and never saved, whose credentials are masks."""
    masked = copy(config)
    masked.secret = config.secret and MASK
    masked.hidden = json.dumps(dict.fromkeys(credentials(config)["hidden"], MASK))
    return masked
