from tests.fakes.shopify import FakeShopify
from tests.fakes.shopify.schema import schema

schema()
FakeShopify.main(port=8101)
