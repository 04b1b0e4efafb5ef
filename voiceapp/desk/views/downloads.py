from django.http import HttpResponse
from django.utils.http import content_disposition_header


def download(name: str, content_type: str, content: str = "") -> HttpResponse:
    response = HttpResponse(content, content_type=f"{content_type}; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
