"""From a shop's file or webhook to order records.

`imports` leads. `files` opens a file, and `tables` or `objects` reads it into drafts, by the
meanings that `columns` and `nested` give its titles. `gathering` and `joining` make one draft of an
order's rows, and `goods` sorts out its items. `checking` makes each a record, or refuses it.
What is particular to one shop system is data, in formats.toml.
"""
