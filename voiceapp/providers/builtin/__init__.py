"""The engine that needs no key: it hears, thinks and speaks on this machine."""
