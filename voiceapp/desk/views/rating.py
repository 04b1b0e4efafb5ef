"""Where a caller rates their call. It is part of the caller API, and feeds the reports."""

from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, StrictBool

from voiceapp.calls.entry import rating_tokens
from voiceapp.calls.entry.admission import CallRefused
from voiceapp.calls.entry.api import endpoint, read_body
from voiceapp.desk.reports import counting


class Rating(BaseModel):
    good: StrictBool


@endpoint
def rate_call(request: HttpRequest, token: str) -> HttpResponse:
    if not (call_id := rating_tokens.call_of(token)):
        raise CallRefused("This address is not valid, or has expired.", 403)
    if not counting.rate(call_id, read_body(request, Rating).good):
        raise CallRefused("This call never began, or has been erased.", 404)
    return HttpResponse(status=204)
