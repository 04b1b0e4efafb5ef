"""The lessons in force: those that are stored, or others while a change is being tried."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from tools.documents.keywords import wording
from tools.models import Lesson

_supposed: ContextVar[Sequence[Lesson] | None] = ContextVar("supposed lessons", default=None)


@contextmanager
def supposing(lessons: Sequence[Lesson]) -> Iterator[None]:
    """In this thread alone, so no call meets a lesson that is not saved."""
    token = _supposed.set(lessons)
    try:
        yield
    finally:
        _supposed.reset(token)


def by_question(language: str) -> dict[str, Lesson]:
    """The oldest first. Of two lessons with the same question, the newer has it."""
    if (lessons := _supposed.get()) is None:
        lessons = list(Lesson.objects.filter(language=language))
    latest = {
        wording(question): (question, lesson)
        for lesson in lessons
        if lesson.language == language
        for question in lesson.questions
    }
    return dict(latest.values())
