"""The rules of a conversation. Events and the time go in, commands come out; no I/O."""
