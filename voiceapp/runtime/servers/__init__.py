"""Running the application under daphne or uvicorn. Each module has `run(application, listener)`.

Import only the one that is wanted: daphne installs Twisted's reactor as it is imported.
"""
