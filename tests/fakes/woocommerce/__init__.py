"""A WooCommerce shop, written from its REST controllers. It acts as one that is behind HTTPS.

A module here adds an endpoint with `routes.route`.
"""

from tests.fakes.shop import import_all
from tests.fakes.woocommerce.server import FakeWooCommerce

import_all(__name__, __path__)

__all__ = ["FakeWooCommerce"]
