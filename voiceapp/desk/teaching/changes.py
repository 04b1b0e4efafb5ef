"""Teaching a lesson or undoing one, after the saved calls have shown what that would do."""

import hashlib
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from tools.models import Lesson
from voiceapp.desk import audit
from voiceapp.desk.models import Topic
from voiceapp.desk.teaching.describing import describe
from voiceapp.desk.teaching.saved_calls import Result, run_all


@dataclass(frozen=True)
class Trial:
    """What the saved calls would give after a change."""

    count: int
    passed: int
    own: list[Result]  # of the new lesson
    broken: list[Result]  # which pass without the change

    @property
    def faults(self) -> list[Result]:
        return [each for each in self.own if not each.has_passed] + self.broken

    @property
    def digest(self) -> str:
        """Of the faults, so that "anyway" accepts only those that were shown."""
        shown = [(each.call.turn, each.call.tool, each.tool, each.said) for each in self.faults]
        return hashlib.sha256(repr(shown).encode()).hexdigest()


def try_as_it_is() -> Trial:
    """With no change, every call that fails counts as broken."""
    results = run_all(list(Lesson.objects.all()))
    failed = [each for each in results if not each.has_passed]
    return Trial(len(results), len(results) - len(failed), [], failed)


def try_teaching(lesson: Lesson) -> Trial:
    stored = list(Lesson.objects.all())
    return _trial(stored, [*stored, lesson])


def try_undoing(lesson: Lesson) -> Trial:
    stored = list(Lesson.objects.all())
    return _trial(stored, [each for each in stored if each != lesson])


@transaction.atomic
def teach(lesson: Lesson, topic: Topic | None, user: User) -> None:
    """A form that is sent twice teaches once."""
    what = ("language", "questions", "tool", "answer", "passage")
    last = Lesson.objects.last()
    if last and all(getattr(last, name) == getattr(lesson, name) for name in what):
        lesson = last
    else:
        lesson.taught_by = user.get_username()
        lesson.save()
        audit.log(user, audit.Action.TEACH, detail=describe(lesson))
    if topic:
        Topic.objects.filter(pk=topic.pk).update(lesson=lesson, is_dismissed=False)


@transaction.atomic
def undo(lesson: Lesson, user: User) -> None:
    """Its topic is open again."""
    audit.log(user, audit.Action.UNTEACH, detail=describe(lesson))
    lesson.delete()


def _trial(before: list[Lesson], after: list[Lesson]) -> Trial:
    results = run_all(after)
    own = [each for each in results if each.call.lesson and not each.call.lesson.pk]
    failed = [each for each in results if not each.has_passed and each not in own]
    passed = [each.call for each in run_all(before) if each.has_passed] if failed else []
    broken = [each for each in failed if each.call in passed]
    return Trial(len(results), sum(each.has_passed for each in results), own, broken)
