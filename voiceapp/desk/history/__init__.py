"""Past calls: searching, reading, exporting and erasing them."""
