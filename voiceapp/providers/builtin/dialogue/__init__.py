"""What to say and which tool to call next, by rules.

`interpreter` turns a caller's words into `commands`, with `topics`, `answers`, `read_backs`,
`amendments` and `follow_ups`. `rules` applies them to the `state`, and `outcomes` does the same for
what tools answer. Both leave the shared moves, such as asking the next question or offering a way
out, to `moves`. `policy` plays a call's history through all of them.
"""
