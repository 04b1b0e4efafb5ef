from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 40
LAST_PAGE = 100_000


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: QuerySet, request: HttpRequest) -> Page:
    """One page. Django's paginator counts every match, which makes a search read every call."""
    asked = request.GET.get("page", "")[:9]
    number = min(max(int(asked), 1), LAST_PAGE) if asked.isdecimal() else 1
    found = list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
    more = len(found) > PAGE_SIZE
    return Page(found[:PAGE_SIZE], number - 1 or None, number + 1 if more else None)
