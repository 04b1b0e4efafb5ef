import time


def eventually(condition, patience_s=30):
    """Wait for something that gives no signal, such as a row, and return it."""
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result
