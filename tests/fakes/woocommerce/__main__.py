from tests.fakes.woocommerce import FakeWooCommerce

FakeWooCommerce.main(port=8102)
