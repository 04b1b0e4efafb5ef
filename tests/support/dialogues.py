"""Writing a dialogue to a call's record, with no call, thread or database."""

from uuid import uuid4

from django.utils import timezone

from voiceapp.calls.record.masked_record import Changes, MaskedRecord
from voiceapp.calls.record.notes import EntryNote


class Dialogue:
    """A turn is the caller's, unless it starts with another kind of entry: "agent: Hello"."""

    def __init__(self, language="en"):
        self.language, self.record = language, MaskedRecord(uuid4())
        self.stored, self.shown, self.ever_stored = {}, {}, []

    def say(self, turn):
        kind, _, text = turn.partition(": ")
        if kind not in ("agent", "operator", "hint", "notice", "unanswered"):
            kind, text = "caller", turn
        key = str(len(self.stored))
        self.record.add(EntryNote(key, kind, timezone.now(), text, 0, self.language, True, False))
        self._collect()

    def play(self, script):
        """What is stored once a call of these turns, with " | " between them, has ended."""
        for turn in script.split(" | "):
            self.say(turn)
        self.record.close()
        self._collect()
        return " | ".join(self.stored.values())

    def _collect(self):
        self.record.collect(changes := Changes())
        for row in changes.rows.values():
            self.stored[row.key] = row.text if row.kind == "caller" else f"{row.kind}: {row.text}"
            self.ever_stored.append(row.text)
        self.shown |= {each["key"]: each["text"] for each in changes.news}
