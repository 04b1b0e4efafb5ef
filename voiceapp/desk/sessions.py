"""Who is signed in to a session, for a socket that outlives the request which opened it."""

from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.core.cache import cache
from django.http import HttpRequest

from voiceapp.desk.roles import Role, role_of


def role_in(session_key: str, *, or_its_successor: bool = False) -> Role:
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    role = role_of(auth.get_user(request))
    if not role and or_its_successor and (successor := cache.get(_key(session_key))):
        return role_in(successor, or_its_successor=True)
    return role


def note_successor(old_key: str, new_key: str) -> None:
    """Changing a password replaces the session. This is kept for as long as a call can last."""
    cache.set(_key(old_key), new_key, 60 * settings.MAX_CALL_MINUTES)


def _key(session_key: str) -> str:
    return f"desk.successor.{session_key}"
