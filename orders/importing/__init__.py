"""From a shop's file or webhook to order records.

`imports` leads. `files` opens a file, and `tables` or `objects` reads it into drafts, by the
meanings that `columns` gives its titles. `checking` turns each draft into a record or a refusal.
What is particular to one shop system is data, in formats.toml.
"""
