"""The pages that take an owner from a new installation to live calls."""
