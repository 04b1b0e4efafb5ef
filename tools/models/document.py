from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Collection(models.Model):
    """Documents that are searched together."""

    DEFAULT = "default"  # searched by a tool that names no collection

    name = models.CharField(_("name"), max_length=100, unique=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("collection")
        verbose_name_plural = _("collections")

    def __str__(self) -> str:
        return self.name


class DocumentManager(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().defer("content")


class Document(models.Model):
    """An uploaded file. It is kept in the database, where a worker on any machine can read it."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting to be indexed")
        READY = "ready", _("Ready")
        FAILED = "failed", _("Not indexed")

    collection = models.ForeignKey(
        Collection, models.CASCADE, verbose_name=_("collection"), related_name="documents"
    )
    file_name = models.CharField(_("file"), max_length=255)
    content = models.BinaryField()
    title = models.CharField(
        _("title"),
        max_length=255,
        help_text=_("Said aloud as the source of an answer, unless it is only the file's name."),
    )
    language = models.CharField(
        _("language"), max_length=8, choices=settings.LANGUAGES, default=settings.LANGUAGE_CODE
    )
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.PENDING)
    is_demo = models.BooleanField(default=False, editable=False)
    problem = models.TextField(_("problem"), blank=True)
    claimed_at = models.DateTimeField(null=True)  # when a worker last began to index it
    worked_at = models.DateTimeField(null=True)  # that worker's heartbeat, while it lasts
    changed_at = models.DateTimeField(_("changed"), default=timezone.now)

    objects = DocumentManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "file_name"], name="one_document")
        ]
        ordering = ["title"]
        verbose_name = _("document")
        verbose_name_plural = _("documents")

    def __str__(self) -> str:
        return self.title


class Passage(models.Model):
    """A few sentences of a document: the unit that is found and read out."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    heading = models.TextField(blank=True)
    text = models.TextField()
    language = models.CharField(max_length=8, default=settings.LANGUAGE_CODE)
    terms = models.BinaryField()  # its keywords, as an array of hashes

    def __str__(self) -> str:
        return self.text


class Embedding(models.Model):
    """The vectors of a document's passages, in the order of their keys, by one model."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="embeddings")
    model = models.CharField(max_length=200)
    vectors = models.BinaryField()
    questions = models.BinaryField(default=b"")  # the vectors of the headings that are questions
    answers = models.JSONField(default=list)  # for each, the place of the first passage under it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "model"], name="one_embedding")]

    def __str__(self) -> str:
        return self.model
