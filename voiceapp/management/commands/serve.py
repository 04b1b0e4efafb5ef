import gc
import socket
import sys
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from django.utils.module_loading import import_string

from orders.importing import uploads
from voiceapp.asgi import application
from voiceapp.calls.agents import warmup
from voiceapp.calls.agents.profile import AgentProfile
from voiceapp.calls.live import dead_calls
from voiceapp.calls.live.draining import drain_calls
from voiceapp.calls.models import Agent
from voiceapp.runtime.database import original_file
from voiceapp.runtime.server_lock import lock_out_other_servers
from voiceapp.runtime.worker import start_embedded_beat, start_embedded_worker


class Command(BaseCommand):
    help = "Serves the call page, the desk, the admin and the calls."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--server", choices=["daphne", "uvicorn"], default="daphne")

    def handle(self, *, host: str, port: int, server: str, **_: Any) -> None:
        lock_out_other_servers()
        original_file()  # noted for /healthz
        run = import_string(f"voiceapp.runtime.servers.{server}.run")
        listener = socket.socket()
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, port))
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}, port {port}: {error}.") from None
        if host != "0.0.0.0":
            settings.ALLOWED_HOSTS.append(host)
        rendering = threading.Thread(target=_render, args=[self._load_models()], daemon=True)
        rendering.start()
        if not settings.REDIS_URL:  # there is no other server, so the last one's work is dead
            dead_calls.close_those_of_the_last_server()
            uploads.release_all()
        connection.close()
        start_embedded_worker()
        start_embedded_beat()
        _shorten_pauses()

        def listen() -> None:
            """The server calls this once it can be stopped by a signal."""
            listener.listen(1024)
            listener.setblocking(False)
            self.stdout.write(f"Serving on http://{host}:{listener.getsockname()[1]}/")
            self.stdout.flush()

        run(application, listener, listen, drain_calls)
        rendering.join(5)

    def _load_models(self) -> list[AgentProfile]:
        """A broken agent is only reported: the admin must still start, so it can be fixed."""
        ready = []
        for agent in Agent.objects.all():
            for profile in warmup.profiles(agent):
                if problem := warmup.fetch_models(profile):
                    self.stderr.write(f"{agent}: {problem}")
                else:
                    ready.append(profile)
        return ready


def _render(profiles: list[AgentProfile]) -> None:
    for profile in profiles:
        warmup.render_clips(profile)
    for profile in reversed(profiles):  # a chat server may keep only the last prompt warm
        warmup.check_services(profile)


def _shorten_pauses() -> None:
    """Keep the GIL and the garbage collector from delaying audio on the event loop."""
    sys.setswitchinterval(0.0005)  # by default a busy thread keeps the GIL ten times as long
    gc.collect()
    gc.freeze()  # what start-up made is never garbage, so no collection need walk it again
