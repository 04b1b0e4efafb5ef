"""One customer's data: finding it, then exporting or erasing what an admin has ticked."""
