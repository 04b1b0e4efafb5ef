"""What each provider accepts. OpenAI's events are held to the types of its own package."""

from functools import cache

from pydantic import BaseModel, TypeAdapter, ValidationError

PCM = {"type": "audio/pcm", "rate": 24000}
XAI_SESSION_KEYS = {"instructions", "voice", "reasoning", "turn_detection", "audio", "tools"}
XAI_TOOL_TYPES = {"function", "web_search", "x_search", "file_search", "mcp"}


def client_fault(dialect, event):
    """Why the provider would refuse or misread this event, or ""."""
    if dialect == "xai":
        match event:
            case {"type": "session.update", "session": session}:
                return _xai_session_fault(session)
            case {"item": {"type": "force_message", "content": [{"text": str()}]}}:
                return ""
            case {"response": options} if extra := options.keys() - {"instructions", "metadata"}:
                return f"xAI's response.create has no {extra}"
    match event:
        case {"session": {"audio": {"input": {"transcription": {"keywords": keywords}}}}}:
            if set("<>\r\n") & set("".join(keywords)):
                return "a keyword holds a bracket or a line break"
    return openai_fault("RealtimeClientEvent", event)


def openai_fault(union, event):
    try:
        parsed = _adapter(union).validate_python(event, strict=True)
    except ValidationError as error:
        return f"{event.get('type')} is not a {union}: {error}"
    unknown = list(_unknown_keys(parsed))
    return f"{event['type']} has no {unknown}" if unknown else ""


def _xai_session_fault(session):
    if extra := session.keys() - XAI_SESSION_KEYS:
        return f"xAI ignores {extra}"
    if any(session["audio"][way]["format"] != PCM for way in ("input", "output")):
        return "the audio is not 24 kHz PCM"
    if (session.get("turn_detection") or {"type": "server_vad"})["type"] != "server_vad":
        return "xAI has only server_vad"
    terms = session["audio"]["input"].get("transcription", {}).get("keyterms", [])
    if len(terms) > 100 or any(len(term) > 50 for term in terms):
        return "too many key terms, or too long a one"
    if extra := {tool["type"] for tool in session.get("tools", [])} - XAI_TOOL_TYPES:
        return f"xAI has no tool of type {extra}"
    return ""


def load_types():
    """It takes seconds on a busy machine, which a call's deadlines would not allow."""
    for union in ("RealtimeClientEvent", "RealtimeServerEvent"):
        _adapter(union)


@cache
def _adapter(union):
    from openai.types import realtime  # slow to import, and most tests never need it

    return TypeAdapter(getattr(realtime, union))


def _unknown_keys(value):
    """The package's types let any extra key through, which the service does not."""
    if isinstance(value, BaseModel):
        yield from value.model_extra or ()
        value = list(value.__dict__.values())
    if isinstance(value, list):
        for each in value:
            yield from _unknown_keys(each)
