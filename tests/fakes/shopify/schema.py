"""Shopify's schema, from its own npm package, and how a query is priced and run on plain dicts."""

import gzip
import json
import math
import os
from base64 import b64decode, b64encode
from functools import cache
from pathlib import Path

import graphql
import platformdirs
from graphql import GraphQLError

from tests.support.npm import packaged_file

VERSION = "2026-10"
MOST_A_PAGE = 250
MOST_PAGED = 25_000
ROOT_FIELDS = {}


def root_field(name, scope=None):
    """Register `function(shop, **arguments)` as a query or a mutation, which needs this scope."""

    def register(function):
        ROOT_FIELDS[name] = function, scope
        return function

    return register


def refusal(message, code):
    return GraphQLError(message, extensions={"code": code})


@cache
def _introspection():
    folder = os.environ.get("VOICEAPP_MODELS_DIR") or platformdirs.user_cache_path("voiceapp")
    name = f"admin_{VERSION}.json.gz"
    path = Path(folder) / f"shopify-{name}"
    packaged_file("@shopify/dev-mcp@1.16.0", f"dist/data/{name}", path)
    found = json.loads(gzip.decompress(path.read_bytes()))
    return found.get("data", found)


@cache
def schema():
    return graphql.build_client_schema(_introspection(), assume_valid=True)


@cache
def _protected():
    """The kind of customer data in each field that holds some."""
    return {
        (kind["name"], field["name"]): field["protectedContent"]
        for kind in _introspection()["__schema"]["types"]
        for field in kind.get("fields") or []
        if field.get("protectedContent")
    }


@cache
def checked(text):
    """The document and its errors. Stricter than Shopify, it also refuses what is deprecated."""
    try:
        document = graphql.parse(text)
    except GraphQLError as error:
        return None, [error]
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    return document, graphql.validate(schema(), document, rules)


def run(shop, document, variables):
    return graphql.execute_sync(
        schema(), document, context_value=shop, variable_values=variables, field_resolver=_resolve
    )


def cost(document, variables):
    """An object costs 1, a mutation 10, and a connection 2 and its nodes by the log of its size.

    Shopify does not publish the last rule: it fits the figures that its users report.
    """
    fragments = {
        each.name.value: each for each in document.definitions if each.kind == "fragment_definition"
    }

    def of_selection(node, parent):
        if node.kind == "fragment_spread":
            node = fragments[node.name.value]
        if node.kind != "field":
            return of_children(node, schema().get_type(node.type_condition.name.value))
        if not node.selection_set or node.name.value == "pageInfo":
            return 0
        kind = graphql.get_named_type(parent.fields[node.name.value].type)
        given = {
            each.name.value: graphql.value_from_ast_untyped(each.value, variables)
            for each in node.arguments or ()
        }
        children = of_children(node, kind)
        if kind.name.endswith("Connection"):
            return 2 + children * _weight(given.get("first"))
        if parent is schema().mutation_type:
            return 10
        return (1 + children) * _weight(len(given.get("ids", ())))

    def of_children(node, kind):
        return sum(of_selection(each, kind) for each in node.selection_set.selections)

    operation = graphql.get_operation_ast(document)
    return of_children(operation, schema().get_root_type(operation.operation))


def _weight(size):
    return math.floor(2 * math.log(max(2, size if isinstance(size, int) else 0)))


def _resolve(source, info, **arguments):
    """A value may be a function of the field's arguments. A connection is given as a list."""
    shop, name = info.context, info.field_name
    if info.path.prev is None:
        function, scope = ROOT_FIELDS[name]
        if scope and not shop.has_scope(scope):
            message = f"Access denied for {name} field. Required access: `{scope}` access scope."
            raise refusal(message, "ACCESS_DENIED")
        value = function(shop, **arguments)
    elif _protected().get((info.parent_type.name, name)) in shop.withheld:
        raise refusal(f"This app is not approved to use the {name} field.", "ACCESS_DENIED")
    elif callable(value := source[name]):
        value = value(**arguments)
    if not isinstance(value, list):
        return value
    if graphql.get_named_type(info.return_type).name.endswith("Connection"):
        return _page(value, shop, **arguments)
    return value[: arguments.get("first")]


def _page(nodes, shop, first=None, after=None, **_):
    if first is None:
        raise GraphQLError("you must provide one of first or last")
    if first > MOST_A_PAGE:
        raise GraphQLError(f"first cannot exceed {MOST_A_PAGE}")
    # As Shopify's do, a cursor holds the last node's sort key, so changes do not shift the pages.
    keyed = [(node.get("_key", [place]), node) for place, node in enumerate(nodes)]
    paged = 0
    if after:
        paged, last = json.loads(b64decode(after))
        keyed = [(key, node) for key, node in keyed if key > last]
    if paged + first > shop.most_paged:
        raise GraphQLError("Pagination is limited. Narrow the results with a filter.")
    page = keyed[:first]
    cursor = b64encode(json.dumps([paged + first, page[-1][0]]).encode()).decode() if page else None
    return {
        "nodes": [node for _key, node in page],
        "pageInfo": {"hasNextPage": len(keyed) > first, "endCursor": cursor},
    }
