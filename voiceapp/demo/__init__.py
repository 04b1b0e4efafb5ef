"""A made-up shop to try the product on. It goes away when the first real orders arrive."""
