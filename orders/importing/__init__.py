"""From a shop's file or webhook to order records.

`files` opens a file. `tables` and `objects` gather its rows or JSON objects into drafts, by the
meanings that `columns` gives their titles. `checking` turns each draft into a record or a refusal.
What is particular to one shop system is data, in synonyms.toml.
"""
