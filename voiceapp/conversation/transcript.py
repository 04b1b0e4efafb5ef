"""The history of a call as it grows and is revised, and the captions that show it."""

from tools.results import Result
from voiceapp.conversation.commands import Caption, Speaker
from voiceapp.conversation.history import Item, Message, Role, ToolUse


class Transcript:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.tool_uses: dict[str, ToolUse] = {}
        self.messages: dict[str, Message] = {}
        self._captions = 0

    def ends_unheard(self) -> bool:
        """Whether the last thing in it is a turn of the caller's whose words never came."""
        return self.items[-1:] == [Message("caller", "", final=False, spoken=True)]

    def use_tool(self, use: ToolUse) -> None:
        self.items.append(use)
        self.tool_uses[use.tool_call_id] = use

    def finish_tool(self, tool_call_id: str, result: Result) -> None:
        use = self.tool_uses[tool_call_id]
        use.result = result
        self.move_to_end(use)

    def move_to_end(self, item: Item) -> None:
        self.items[:] = [*(each for each in self.items if each is not item), item]

    def caption(self, speaker: Speaker, text: str) -> Caption:
        """For words that come whole, with no item of the provider's to name them."""
        self._captions += 1
        return Caption(f"ours-{self._captions}", speaker, text)

    def reserve(self, item_id: str, role: Role) -> Message:
        """Keep a turn's place: its transcript may come after the answer to it."""
        if item_id not in self.messages:
            self.messages[item_id] = Message(role, "", final=False, spoken=role == "caller")
            self.items.append(self.messages[item_id])
        return self.messages[item_id]

    def revise(self, item_id: str, role: Role, text: str, *, final: bool) -> Caption:
        message = self.reserve(item_id, role)
        message.text, message.final = text, final
        ours: Speaker = "operator" if message.fixed else "agent"
        return Caption(item_id, "caller" if role == "caller" else ours, text, final)

    def word_count(self, item_id: str) -> int:
        return len(self.reserve(item_id, "agent").text.split())

    def cut(self, item_id: str, words_heard: int) -> Caption:
        message = self.reserve(item_id, "agent")
        message.interrupted, words = True, message.text.split()
        heard = " ".join(words[:words_heard])
        in_mid_sentence = 0 < words_heard < len(words) and heard[-1] not in ".!?"
        return self.revise(item_id, "agent", heard + "…" * in_mid_sentence, final=True)
