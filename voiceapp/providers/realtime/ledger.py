from tools.results import Json


class Ledger:
    """What we have added to the provider's conversation, and how much of it has arrived.

    A response that the provider starts by itself may cross an output or a message on the wire, and
    then does not answer it. The socket keeps order, so an echo confirms all earlier items.
    """

    def __init__(self) -> None:
        self.replayed_calls: dict[str, str] = {}  # the id under which each was sent, by its own
        self.awaits_response = False  # to a request of ours
        self._sent: list[str] = []
        self._received = 0
        self._before_request = 0

    @property
    def all_received(self) -> bool:
        return self._received == len(self._sent)

    def item_sent(self, item: Json) -> None:
        if key := _key(item):
            self._sent.append(key)

    def item_echoed(self, item: Json) -> None:
        if (key := _key(item)) in self._sent[self._received :]:
            self._received = self._sent.index(key, self._received) + 1

    def request_sent(self) -> None:
        self.awaits_response, self._before_request = True, len(self._sent)

    def request_granted(self) -> None:
        self.awaits_response = False
        self._received = max(self._received, self._before_request)


def _key(item: Json) -> str:
    """What tells an item's echo from others. xAI is not known to keep an id that we choose."""
    match item:
        case {"type": "function_call_output", "call_id": key}:
            return key
        case {"role": "user" | "system", "content": [{"text": key}]}:
            return key
    return ""
