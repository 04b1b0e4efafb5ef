"""The terms in Whisper's prompt, and telling when it has only given them back."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from tools.spoken import plain, sounds

MAX_TOKENS = 180  # Whisper takes 223, with the sentence that follows. Each costs half a millisecond
RECITED_TERMS = 3
SAME_SPEECH = 0.35  # the distance in sound between two readings of the same words


class Hints:
    def __init__(
        self, terms: Sequence[str], language: str, encode: Callable[[str], list[int]]
    ) -> None:
        """If the terms do not all fit, no word is repeated, and then the last are left out."""
        self._language = language
        terms = list(dict.fromkeys(terms))[:MAX_TOKENS]
        if len(encode(", ".join(terms))) > MAX_TOKENS:
            terms = list(_without_repeats(terms))
        lengths = accumulate(len(encode(f" {term},")) for term in terms)
        self._terms = [t for t, length in zip(terms, lengths, strict=True) if length <= MAX_TOKENS]
        self._plain = [plain(term, language) for term in self._terms]
        self._words = set(" ".join(self._plain).split())

    def before(self, sentence: str) -> str:
        """The prompt. Whisper writes in the style of its end, so that is a sentence and no list."""
        listed = ", ".join(self._terms)
        return f"{listed[:1].upper()}{listed[1:]}. {sentence}." if listed else f"{sentence}."

    def may_be_given_back(self, text: str, *, is_unclear: bool) -> bool:
        """It has a term though the audio was unclear, or it has terms in the prompt's own order."""
        said = plain(text, self._language)
        if is_unclear:
            return not self._words.isdisjoint(said.split())
        starts = range(len(self._plain) - RECITED_TERMS + 1)
        return any(" ".join(self._plain[at : at + RECITED_TERMS]) in said for at in starts)

    def bears_out(self, free: str, steered: str) -> bool:
        """Whether a free reading sounds like one that was steered, by terms or to digits."""
        one, other = (
            "".join(sounds.phonemes(word, self._language) for word in words.split())
            for words in (plain(free, self._language), plain(steered, self._language))
        )
        return sounds.distance(one, other) <= SAME_SPEECH

    def is_part_of(self, sentence: str, text: str) -> bool:
        said = plain(text, self._language)
        return " " in said and f" {said} " in f" {plain(sentence, self._language)} "


def _without_repeats(terms: Sequence[str]) -> Iterator[str]:
    known: set[str] = set()
    for term in terms:
        if words := [word for word in term.split() if word.casefold() not in known]:
            yield " ".join(words)
        known.update(term.casefold().split())
