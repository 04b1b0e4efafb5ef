import signal
import subprocess
import sys

import pytest


@pytest.mark.parametrize("kind", ["daphne", "uvicorn"])
def test_a_background_server_stops_on_an_interrupt_as_soon_as_it_says_it_serves(installation, kind):
    script = f'trap "" INT; exec "$0" -m voiceapp serve --port 0 --server {kind}'
    command = ["sh", "-c", script, sys.executable]
    with subprocess.Popen(
        command, env=installation.env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any(line.startswith("Serving on") for line in server.stdout)
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()
