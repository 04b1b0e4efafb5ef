"""The signs by which a reply says no, or leaves a change in doubt.

They are read in the reply and in whatever it merely wraps, and not in the records that it
describes: a cancelled order may hold a payment that failed.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tools.definitions.success import is_blank, is_false
from tools.kinds.prose import is_prose, prose_refuses
from tools.kinds.reasons import ERROR, MESSAGES, field_names, fields_of, folded, reasons_in, wording

_FLAGS = {"success", "successful", "succeeded", "issuccess", "issuccessful", "ok"}
_ERROR_FLAGS = {"failed", "iserror", "haserror", "haserrors", "rejected"}
STATUSES = {"status", "result", "outcome", "state", "code", "statuscode", "resultcode", "typename"}
ENVELOPES = {
    *("data", "result", "results", "response", "body", "payload", "output"),
    *("attributes", "meta", "status"),
}
_TRACING = {
    *("jsonrpc", "requestid", "traceid", "correlationid", "timestamp", "path", "type", "title"),
    *("extensions", "clientmutationid"),
}
_ID = re.compile(r"(id|ref|reference|number)$")
_ROWS_CHANGED = re.compile(
    r"(n|num|rows?)?(matched|modified|affected|updated|deleted|inserted|upserted)(count|rows)?|rowcount"
)
_NOT_DATA = {*_FLAGS, *_ERROR_FLAGS, *STATUSES, *MESSAGES, *_TRACING, "meta"}
# As in `"booked": false`. Any other participle counts only for a tool that is named after it.
_OUTCOMES = {
    *("accepted", "allowed", "applied", "approved", "booked", "changed", "confirmed", "created"),
    *("done", "eligible", "processed", "reserved", "saved", "updated", "valid"),
}


@dataclass(frozen=True)
class Sign:
    field: str
    refuses: bool  # or else it only leaves a doubt
    words: str = ""  # the field's text, if it is prose


class Layer:
    """One object of a reply, by its fields' folded names."""

    def __init__(self, value: dict[str, Any]) -> None:
        self.names, self.fields = field_names(value), fields_of(value)
        self.data = {
            name: field
            for name, field in self.fields.items()
            if name not in _NOT_DATA and not ERROR.fullmatch(name)
        }
        self.has_id = any(
            _ID.search(name) and field and field is not True for name, field in self.data.items()
        )
        self.statuses = [words_of(self.fields.get(name)) for name in STATUSES]
        self.affirms = any(wording("succeeded").fullmatch(each) for each in self.statuses) or any(
            _is_true(self.fields.get(name)) for name in _FLAGS | _OUTCOMES - {"valid"}
        )

    @property
    def says_ok(self) -> bool:
        """In a message, which is too little to outweigh a bad sign."""
        texts = (words_of(self.fields.get(name)) for name in MESSAGES)
        return any(map(wording("succeeded").fullmatch, texts))

    @property
    def changed_no_rows(self) -> bool:
        counts = [field for name, field in self.fields.items() if _ROWS_CHANGED.fullmatch(name)]
        return set(map(str, counts)) == {"0"} and not self.has_id


def lookup_failed(reply: Any) -> bool:
    """Whether the lookup itself went wrong, rather than something that it reports on."""
    if not isinstance(reply, dict):
        return False
    layer = Layer(reply)
    fields = layer.fields
    reports_a_failure = any(wording("failed", "refused").fullmatch(each) for each in layer.statuses)
    is_error = not {"error", "fail"}.isdisjoint(layer.statuses)
    if len(layer.data) > 1 and layer.has_id:
        return False
    if not is_blank(layer.data) and reports_a_failure and not is_error:
        return False
    errors = fields.get("errors")
    return (
        any(is_false(fields.get(name)) for name in _FLAGS)
        or is_set(fields.get("error"))
        or (not isinstance(errors, int) and is_set(errors) and is_blank(fields.get("data")))
        or (is_error and not layer.has_id and bool(reasons_in(reply)))
        or any(lookup_failed(fields.get(name)) for name in ENVELOPES)
    )


@dataclass(frozen=True)
class ChangeReader:
    tool_name: str
    expected: Collection[tuple[str, str]]  # folded names, and values, that are no bad sign
    has_success_test: bool
    undoes: bool  # as a tool that cancels does

    def signs(self, value: Any, name: str = "result", certain: bool = True) -> Iterator[Sign]:
        """A sign that is not `certain` to be about the change itself never refuses."""
        if isinstance(value, list):
            for item in value:
                if isinstance(item, dict) or len(value) == 1:
                    yield from self.signs(item, name, certain and len(value) == 1)
        elif isinstance(value, dict):
            layer = Layer(value)
            for each, field in layer.fields.items():
                if (refuses := self._refuses(each, field, layer)) is not None:
                    words = field if is_prose(field) else ""
                    yield Sign(str(layer.names[each]), refuses and certain, words)
            yield from self._wrapped_signs(layer, name, certain)
        elif (refuses := self._refuses("result", value, Layer({}))) is not None:
            yield Sign(name, refuses and certain)

    def _wrapped_signs(self, layer: Layer, name: str, certain: bool) -> Iterator[Sign]:
        only_wraps = len(layer.data) == 1
        is_record = layer.affirms or not layer.fields.keys().isdisjoint(("id", "status"))
        is_answered = layer.affirms or layer.says_ok or "status" in layer.fields
        needs_payload = not (self.has_success_test or is_answered)
        for each, field in layer.fields.items():
            is_payload = each == "data" or (each in layer.data and only_wraps)
            if is_blank(field) or (field is False and "data" in (name, each)):
                is_id = each in layer.data and _ID.search(each) and not layer.has_id
                if needs_payload and field != [] and (is_payload or is_id):
                    yield Sign(each, refuses=False)
            elif each in ENVELOPES and isinstance(inner := unquoted(field), dict | list):
                yield from self.signs(inner, each, certain)
            elif each in MESSAGES and isinstance(field, dict) and not is_record:
                yield from self.signs(field, each, certain)
            elif is_payload and isinstance(field, dict | list):
                yield from self.signs(field, each, certain and not layer.affirms)
            elif isinstance(field, dict) and each in layer.data and not is_record:
                yield from self.signs(field, each, certain=False)

    def _refuses(self, name: str, value: Any, layer: Layer) -> bool | None:
        """True for a refusal, False for a doubt, and None for a field that is neither."""
        if (folded(layer.names.get(name, name)), str(value).casefold()) in self.expected:
            return None
        if name in _FLAGS:
            if value is None or is_false(value):
                return value is not None
            return self._status_refuses(name, value, layer)
        if ERROR.fullmatch(name) or name in _ERROR_FLAGS:
            if not is_set(value) or self.is_purpose(name):
                return None
            in_part = name == "errors" and isinstance(value, list) and _has_payload(layer)
            return not (layer.affirms or in_part)
        if name in STATUSES:
            return self._status_refuses(name, value, layer)
        if is_false(value) and self.is_purpose(name):
            return not (layer.affirms and name in ("created", "updated"))
        if _ROWS_CHANGED.fullmatch(name) and name not in _OUTCOMES and layer.changed_no_rows:
            return False
        if value is True and self._is_contrary(name):
            return False
        refuses = self._remark_refuses(name, value, layer)
        if refuses is None and not layer.affirms:
            refuses = self._weakly_refuses(name, value, layer)
        return refuses or self._names_a_failure(value, layer, otherwise=refuses)

    def _remark_refuses(self, name: str, value: Any, layer: Layer) -> bool | None:
        """Prose under any name. Beside a sign of success, it may be about something else."""
        if isinstance(value, list):
            value = " ".join(filter(is_prose, value))
        if name in MESSAGES:
            is_outweighed = layer.affirms
        elif is_prose(value) and not self.has_success_test and not self._echoes(value):
            is_outweighed = layer.affirms or layer.has_id
        else:
            return None
        refuses = prose_refuses(value, self.is_purpose)
        if is_outweighed:
            return False if refuses else None
        return refuses

    def _echoes(self, text: str) -> bool:
        return any(text.casefold() == sent for _, sent in self.expected)

    def _is_contrary(self, state: str) -> bool:
        """As "cancelled" is for a tool that books, and "booked" for one that cancels."""
        contrary = wording("standing" if self.undoes else "undone")
        return bool(contrary.fullmatch(state))

    def _names_a_failure(self, value: Any, layer: Layer, otherwise: bool | None) -> bool | None:
        """As in `"type": "error"`. Beside an id or a status, it may be about something else."""
        words, has_status = words_of(value), "status" in layer.fields
        if self.has_success_test or self.is_purpose(words) or (layer.has_id and has_status):
            return otherwise
        if wording("failed").fullmatch(words):
            return not (layer.affirms or layer.has_id or has_status)
        if wording("refused").fullmatch(words) and not (layer.affirms or layer.has_id):
            return False  # "full" may be said of a refund
        return otherwise

    def _weakly_refuses(self, name: str, value: Any, layer: Layer) -> bool | None:
        """These count only where nothing beside them reports a success."""
        if name.endswith(("status", "state")) and "status" not in layer.fields:
            refuses = self._status_refuses(name, value, layer)
            return refuses and not layer.has_id
        if name in _OUTCOMES and is_false(value):
            return not layer.has_id
        is_unavailable = name == "available" and is_false(value) and not layer.has_id
        return (
            False if is_unavailable or (name in ("pending", "queued") and value is True) else None
        )

    def _status_refuses(self, name: str, value: Any, layer: Layer) -> bool | None:
        words = words_of(value)
        if words in ("false", "no") and name != "state":
            return True
        if re.fullmatch(r"[45]\d\d|202", words):
            is_http = name != "result" and not (layer.affirms or (name == "code" and layer.has_id))
            return words[0] == "4" if is_http else None
        if len(words.split()) > 3:
            return prose_refuses(value, self.is_purpose)
        if self._is_contrary(words):
            return False
        if self.is_purpose(words) or wording("no_error").fullmatch(words):
            return None
        if wording("failed", "refused").search(
            words
        ):  # "payment failed" may be the state of a record
            return bool(wording("failed", "refused").fullmatch(words)) or not layer.has_id
        return False if wording("pending").search(words) else None

    def is_purpose(self, participle: str) -> bool:
        """Whether it says what the tool is for, as "declined" does of `decline_quote`."""
        verbs = re.findall(r"[A-Z]?[a-z]{4,}", self.tool_name)
        return participle.endswith("ed") and any(
            participle.startswith(verb[:6].lower()) for verb in verbs if not verb.endswith("ed")
        )


def unquoted(value: Any) -> Any:
    """A gateway may pass a reply on as a text of JSON."""
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def _has_payload(layer: Layer) -> bool:
    return not is_blank(layer.fields.get("data"))


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "yes")


def is_set(error: Any) -> bool:
    """Servers say that there is no error in many ways."""
    if isinstance(error, dict | list):
        return any(map(is_set, error.values() if isinstance(error, dict) else error))
    return not (
        is_blank(error) or is_false(error) or wording("no_error").fullmatch(words_of(error))
    )


def words_of(status: Any) -> str:
    """`SoldOut` and `SOLD_OUT` are "sold out"."""
    if not isinstance(status, str | int):
        return ""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", str(status)[:1000]).strip().lower()
