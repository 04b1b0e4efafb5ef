"""A Shopify shop. Every query is checked against, and run on, Shopify's own schema.

A module here adds a query or a mutation with `schema.root_field`.
"""

from tests.fakes.shop import import_all
from tests.fakes.shopify.server import FakeShopify

import_all(__name__, __path__)

__all__ = ["FakeShopify"]
