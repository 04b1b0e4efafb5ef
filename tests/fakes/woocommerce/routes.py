"""WordPress's routing, errors and paging."""

import math

from tests.fakes.shop import Response

ROUTES = []


class RestError(Exception):
    def __init__(self, status, code, message):
        self.response = Response(
            status, {"code": code, "message": message, "data": {"status": status}}
        )


def route(method, pattern):
    """Register `function(shop, arguments, *groups)`, which returns JSON or a `Response`.

    As in WordPress, `arguments` holds both the query's and the JSON body's.
    """

    def register(function):
        ROUTES.append((method, pattern, function))
        return function

    return register


def invalid(name):
    return RestError(400, "rest_invalid_param", f"Invalid parameter(s): {name}")


def paged(rows, arguments, shown=lambda row: row):
    """`shown` gives None for a row that the key may not read, which is still counted."""
    size = int(arguments.get("per_page", 10))
    if not 1 <= size <= 100:
        raise invalid("per_page")
    start = int(arguments.get("offset", 0)) or (int(arguments.get("page", 1)) - 1) * size
    page = list(filter(None, map(shown, rows[start : start + size])))
    totals = {"X-WP-Total": len(rows), "X-WP-TotalPages": math.ceil(len(rows) / size)}
    return Response(200, page, totals)
