"""Running the application under daphne or uvicorn. Each module has `run(application, listener)`.

Import only the one that is wanted: daphne installs Twisted's reactor as it is imported.
"""

MAX_FRAME_BYTES = 2**20
# A client that has stopped reading answers no ping, which is how it is found and dropped.
PING_EVERY_S = PING_TIMEOUT_S = 10
