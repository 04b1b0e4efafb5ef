"""Adding, indexing and removing documents. The admin, commands and the demo all come here."""

from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tools.concurrency.leases import WORK
from tools.documents.keywords import language_of, terms
from tools.documents.passages import passages
from tools.documents.reading import Unreadable, read, reader_for
from tools.language import embedding, packs
from tools.language.model_files import ModelMissing
from tools.language.sentences import title_of
from tools.models import Collection, Document, Embedding, Passage

MAX_FILE_BYTES = 20_000_000


def check_file(file_name: str, size: int) -> None:
    """Raise `Unreadable` for a file that is not worth storing."""
    reader_for(file_name)
    if size > MAX_FILE_BYTES:
        raise Unreadable(_("It is over 20 MB. Split it up."))


def add_document(
    file_name: str,
    content: bytes,
    collection: str = Collection.DEFAULT,
    title: str = "",
    is_demo: bool = False,
) -> Document:
    """Store a file in place of any of its name, whose passages serve until `index` is done."""
    check_file(file_name, len(content))
    fresh = {
        "content": content,
        "is_demo": is_demo,
        "state": Document.State.PENDING,
        "claimed_at": None,
        "worked_at": None,
        **({"title": title} if title else {}),
    }
    document, _created = Document.objects.update_or_create(
        collection=Collection.objects.get_or_create(name=collection)[0],
        file_name=file_name[-255:],
        defaults=fresh,
        create_defaults={"title": title_of(PurePath(file_name).name)[:255], **fresh},
    )
    return document


def unclaimed() -> QuerySet[Document]:
    return Document.objects.filter(worked_at=None)


def index(document_id: int) -> None:
    """Read a waiting document, and give it the vectors that it lacks. It is safe to repeat."""
    now = timezone.now()
    if not unclaimed().filter(pk=document_id).update(claimed_at=now, worked_at=now):
        return
    # If the file is replaced or removed meanwhile, this matches nothing and the work is dropped.
    ours = Document.objects.filter(pk=document_id, claimed_at=now)
    with WORK.kept(ours):
        _index(ours)
    ours.update(claimed_at=None, changed_at=timezone.now())


def unfinished() -> set[int]:
    """Documents that are waiting, or that lack the vectors of a model downloaded since."""
    ids = set(unclaimed().filter(state=Document.State.PENDING).values_list("pk", flat=True))
    for language in packs.languages():
        model = embedding.model_id(language)
        lacking = unclaimed().exclude(embeddings__model=model).values_list("pk", flat=True)
        with suppress(ModelMissing):
            if lacking:
                embedding.embed([], language)
                ids.update(lacking)
    return ids


def _index(ours: QuerySet[Document]) -> None:
    if document := ours.filter(state=Document.State.PENDING).first():
        try:
            _store_passages(document, ours)
        except Unreadable as error:
            earlier = _("Its earlier version still answers.") if document.passages.exists() else ""
            ours.update(state=Document.State.FAILED, problem=f"{error} {earlier}".strip())
    for language in packs.languages():
        _store_vectors(ours, language)
    ours.filter(state=Document.State.PENDING).update(state=Document.State.READY, problem="")


def _store_passages(document: Document, ours: QuerySet[Document]) -> None:
    found = list(passages(read(document.file_name, bytes(document.content))))
    language = language_of(" ".join(text for _heading, text in found[:200]))
    # The title's words count for every passage, except words that are also in a heading.
    # A heading says most about a passage, so its words count twice.
    headings = " ".join({heading for heading, _text in found})
    shared = np.setdiff1d(terms(document.title, language), terms(headings, language)).tobytes()
    rows = []
    for heading, text in found:
        own = language_of(f"{heading} {text}", language)  # a file may hold a translation too
        stems = shared + terms(f"{heading} {heading} {text}", own).tobytes()
        rows += [Passage(document=document, heading=heading, text=text, language=own, terms=stems)]
    with transaction.atomic():
        if ours.update(language=language, changed_at=timezone.now()):
            document.embeddings.all().delete()
            document.passages.all().delete()
            Passage.objects.bulk_create(rows, batch_size=1000)


def _store_vectors(ours: QuerySet[Document], language: str) -> None:
    model = embedding.model_id(language)
    if not (document := ours.exclude(embeddings__model=model).first()):
        return
    rows = document.passages.order_by("pk").values_list("heading", "text")
    texts = [f"{heading or document.title}: {text}" for heading, text in rows]
    questions = {
        place: heading
        for place, (before, heading) in enumerate(pairwise(["", *(row[0] for row in rows)]))
        if heading != before and heading.endswith("?")
    }
    with suppress(ModelMissing):  # until it is fetched, search goes by keywords alone
        made = Embedding(
            document=document,
            model=model,
            vectors=embedding.embed(texts, language).tobytes(),
            questions=embedding.embed(list(questions.values()), language).tobytes(),
            answers=list(questions),
        )
        with transaction.atomic():
            if ours.update(changed_at=timezone.now()):
                made.save()
