import signal
import subprocess
import sys


def test_a_background_server_stops_on_an_interrupt_as_soon_as_it_says_it_serves(installation):
    command = ["sh", "-c", 'trap "" INT; exec "$0" -m voiceapp serve --port 0', sys.executable]
    with subprocess.Popen(
        command, env=installation.env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any(line.startswith("Serving on") for line in server.stdout)
            server.send_signal(signal.SIGINT)
            assert server.wait(60) in (0, -signal.SIGINT)
        finally:
            server.kill()
