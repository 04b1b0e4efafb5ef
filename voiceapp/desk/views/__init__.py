"""The desk's views, and the forms, paging and navigation that they share."""
