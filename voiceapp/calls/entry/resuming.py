"""The keys with which callers come back to their calls. Only a call's own process can take one."""

import secrets

from django.core import signing

from voiceapp.calls.models import Call

_THIS_PROCESS = secrets.token_urlsafe(8)
_SALT = "voiceapp.calls.resuming"


def new_key(call: Call) -> str:
    return signing.dumps([call.id.hex, _THIS_PROCESS, secrets.token_urlsafe()], salt=_SALT)


def is_on_another_server(key: str) -> bool:
    try:
        call_id, process, _secret = signing.loads(key, salt=_SALT)
    except signing.BadSignature:
        return False
    live = Call.objects.filter(pk=call_id, state__in=Call.LIVE)
    return process != _THIS_PROCESS and live.exists()
