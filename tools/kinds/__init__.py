"""The five kinds of tool. Each turns a config into tools that we run, or that a provider runs."""
