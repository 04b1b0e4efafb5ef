"""Email to customers and staff. Each one is a row until the mail server has taken it."""
