"""How a tool is defined: its JSON declaration, templates, credentials and checks."""
