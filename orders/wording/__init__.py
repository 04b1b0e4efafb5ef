"""What a caller's own words say about an order: which items, and what is wanted."""
