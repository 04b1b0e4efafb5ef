from django.conf import settings
from django.db import models
from django.utils import timezone


class Lesson(models.Model):
    """Questions that staff sent to a tool and, if it searches documents, what answers them.

    It holds no key of a tool or a passage, so it outlives a new version of either.
    """

    language = models.CharField(max_length=8, default=settings.LANGUAGE_CODE)
    questions = models.JSONField(default=list)  # wordings of one question
    tool = models.CharField(max_length=200)  # its name
    answer = models.TextField(blank=True)
    # In place of an answer: a passage as it read at the time, by which it is found again.
    heading = models.TextField(blank=True)
    passage = models.TextField(blank=True)
    taught_by = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.questions[0]

    @property
    def has_answer(self) -> bool:
        return bool(self.answer or self.passage)
