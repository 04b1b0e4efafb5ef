"""The call center: live board, queue, inbox, history and reports."""
