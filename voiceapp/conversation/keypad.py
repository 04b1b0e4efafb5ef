"""Keys pressed in a row, which make one turn."""

from math import inf

KEYS_END_AFTER_S = 2.5
MAX_KEYS = 40


class Keypad:
    def __init__(self) -> None:
        self.keys = ""
        self.ends_at = inf

    def press(self, key: str, now: float) -> None:
        """The star clears the keys, backspace takes back the last, and the hash ends them."""
        if key == "backspace":
            self.keys = self.keys[:-1]
        elif key != "#":
            self.keys = "" if key == "*" else (self.keys + key)[:MAX_KEYS]
        self.ends_at = now + KEYS_END_AFTER_S * (key != "#") if self.keys else inf

    def take(self) -> str:
        keys, self.keys, self.ends_at = self.keys, "", inf
        return keys
