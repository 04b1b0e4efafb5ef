"""Whether a reply with no bad sign shows that a change was made.

Servers say no in more ways than can be listed. So a reply that only remarks on the request, with
a status, a code or a message, must do so in words that we know for a success.
"""

import re
from typing import Any

from tools.definitions.success import is_blank
from tools.kinds.prose import is_prose
from tools.kinds.reasons import ERROR, MESSAGES, wording
from tools.kinds.signs import ENVELOPES, STATUSES, ChangeReader, Layer, is_set, unquoted, words_of

_STATUS = re.compile(rf"{'|'.join(STATUSES)}|\w+(status|result|outcome)")
_MESSAGE = re.compile(rf"{'|'.join(MESSAGES)}|text|description|title|type|\w+(message|msg|reason)")
_AN_ID = re.compile(r"(?!-)[\w#/-]*[1-9][\w/-]*")


def shows_success(value: Any, reader: ChangeReader) -> bool:
    value = unquoted(value)
    if is_blank(value):
        return True
    if isinstance(value, list):
        return all(shows_success(item, reader) for item in value)
    if isinstance(value, dict):
        return _fields_show_success(Layer(value), reader)
    return bool(_AN_ID.fullmatch(str(value))) or reads_as_success(value, reader)


def _fields_show_success(layer: Layer, reader: ChangeReader) -> bool:
    fields = {name: field for name, field in layer.fields.items() if not is_blank(field)}
    if layer.affirms or layer.has_id or "summary" in fields:
        return True
    sent = {value for _name, value in reader.expected if value not in ("0", "1", "true", "false")}
    if any(str(field).casefold() in sent for field in fields.values()):
        return True
    unread, facts = [], 0
    for name, field in fields.items():
        if name in ("meta", "extensions"):
            continue
        if ERROR.fullmatch(name):
            shows = not is_set(field)
        elif _is_a_remark(name, field):
            shows = reads_as_success(field, reader)
        elif name in ENVELOPES or isinstance(field, dict):
            shows = shows_success(field, reader)
        else:
            facts += name in layer.data
            continue
        if shows:
            return True
        unread.append(name)
    # One fact beside a status may only explain it, as the next free day does.
    return not unread or facts > any(map(_STATUS.fullmatch, unread))


def _is_a_remark(name: str, field: Any) -> bool:
    if _MESSAGE.fullmatch(name) or is_prose(field):
        return True
    return bool(_STATUS.fullmatch(name)) and not _wraps(name, field)


def _wraps(name: str, field: Any) -> bool:
    """A `result` may be the thing made, or its id."""
    return name != "status" and (name in ENVELOPES or isinstance(field, dict))


def reads_as_success(remark: Any, reader: ChangeReader) -> bool:
    if isinstance(remark, dict | list):
        parts = remark.values() if isinstance(remark, dict) else remark
        return any(reads_as_success(part, reader) for part in parts)
    words = words_of(remark)
    if re.fullmatch(r"20[014]|true|yes", words) or wording("no_error").fullmatch(words):
        return True
    if wording("but", "failed").search(words) and not reader.is_purpose(words):
        return False
    known = wording("done", "undone") if reader.undoes else wording("done")
    return bool(known.search(words)) or any(map(reader.is_purpose, words.split()))
