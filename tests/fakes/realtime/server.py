import socket
import threading
from collections import deque
from http import HTTPStatus

from websockets.sync.server import serve

from tests.fakes.realtime.connection import Connection
from tests.fakes.realtime.schema import load_types
from tests.fakes.realtime.sound import SPEECH_SECONDS

PATIENCE_S = 30

_used_ports = set()


def _listener_on_a_new_port():
    """Clips are stored by the provider's address, so an old port would bring another test's."""
    while True:
        listener = socket.create_server(("127.0.0.1", 0))
        if (port := listener.getsockname()[1]) not in _used_ports:
            _used_ports.add(port)
            return listener
        listener.close()


class FakeProvider:
    key = "key-of-the-fake-provider"

    def __init__(self, dialect, tls=None):
        load_types()
        self.dialect = dialect
        self.changed = threading.Condition()  # guards all state, that of connections included
        self.handshakes = 0
        self.connections = []  # those that carry a call, once they are set up
        self.clips = []  # the fixed phrases that it was asked to render
        self.breaches = []
        self.plans = deque()

        # How it behaves. Tests may change these at any time.
        self.answers_requests = True  # false leaves each response.create to the test
        self.speaks_outputs = True  # false follows the next plan instead
        self.accepts_settings = True  # false leaves each call's session.updated to the test
        self.responds_early = False  # true begins an answer before speech_stopped, as xAI may
        self.refusal = None  # an HTTP status and body with which to refuse every handshake
        self.redirect = None  # the address that such a refusal points to
        self.settings_error = None  # a code and message with which to answer session.update
        self.hears = None  # words: it then takes any loud audio for a caller saying them
        self.clip_seconds = SPEECH_SECONDS
        self.misreadings = deque()  # what OpenAI says in place of the next fixed phrases
        self.allowed = set()  # the codes of breaches that the test provokes

        self._taken = 0
        self._server = serve(
            lambda websocket: Connection(self, websocket).serve(),
            sock=_listener_on_a_new_port(),
            process_request=self._check_handshake,
            compression=None,
            max_size=None,
            ssl=tls,
        )
        port = self._server.socket.getsockname()[1]
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{port}/v1/realtime"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        for connection in list(self.connections):
            connection.drop()
        self._server.shutdown()

    @property
    def environ(self):
        """What points a server in another process at this fake."""
        prefix = self.dialect.upper()
        return {
            "VOICEAPP_PROVIDER": self.dialect,
            f"{prefix}_API_KEY": self.key,
            f"{prefix}_REALTIME_URL": self.url,
        }

    def will(self, plan):
        """Answer the next turn that has no plan yet by giving its `Response` to this function."""
        self.plans.append(plan)

    def will_say(self, text, seconds=SPEECH_SECONDS):
        self.will(lambda response: response.say(text, seconds))

    def will_call(self, name, /, **arguments):
        self.will(lambda response: response.call(name, **arguments))

    def connection(self):
        """Wait for the next connection that carries a call."""
        self.wait_for(lambda: len(self.connections) > self._taken, "a connection")
        self._taken += 1
        return self.connections[self._taken - 1]

    def wait_for(self, condition, what="it"):
        with self.changed:
            result = self.changed.wait_for(lambda: self.breaches or condition(), PATIENCE_S)
        self.check()
        assert result, f"The provider waited in vain for {what}. It got: {self._received()}"
        return result

    def breach(self, code, detail=""):
        if code not in self.allowed:
            self.breaches.append(f"{code} {detail}".strip())

    def check(self):
        assert not self.breaches, f"Breaches of {self.dialect}'s protocol: {self.breaches}"

    def _received(self):
        return [connection.received[1:] for connection in self.connections]

    def _check_handshake(self, websocket, request):
        self.handshakes += 1
        if self.refusal:
            response = websocket.respond(*self.refusal)
            if self.redirect:
                response.headers["Location"] = self.redirect
            return response
        if (given := request.headers.get("Authorization", "")) != f"Bearer {self.key}":
            # OpenAI quotes a part of the key that it refuses. This is the worst case.
            return websocket.respond(
                HTTPStatus.UNAUTHORIZED, f"Incorrect API key provided: {given}"
            )
        if "model=" not in request.path:
            self.breach("no_model", request.path)
        return None
