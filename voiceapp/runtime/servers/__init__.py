"""Serving under daphne or uvicorn. The module of each has `run(application, listener, drain)`.

Import only the one that is wanted: daphne installs Twisted's reactor as it is imported.
"""
