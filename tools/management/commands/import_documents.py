from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from tools.documents import library
from tools.documents.reading import READERS, Unreadable
from tools.language import embedding
from tools.language.model_files import ModelMissing
from tools.models import Collection


class Command(BaseCommand):
    help = "Add PDF, DOCX, Markdown, HTML or text files to a collection, and index them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or folder")
        parser.add_argument("--collection", default=Collection.DEFAULT, metavar="NAME")

    def handle(self, *, paths: list[Path], collection: str, **_: Any) -> None:
        try:
            embedding.prepare(settings.LANGUAGE_CODE)
        except ModelMissing as error:
            self.stderr.write(f"{error} Until it is, documents are searched by keyword alone.")
        if not (files := list(_files(paths))):
            raise CommandError(f"No file there ends in {', '.join(READERS)}.")
        failures = 0
        for path, name in files:
            try:
                self.stdout.write(f"{name}: {_import(path, name, collection)} passages")
            except (OSError, Unreadable) as error:
                self.stderr.write(f"{name} was not indexed. {error}")
                failures += 1
        if failures:
            raise CommandError(f"{failures} of {len(files)} files were not indexed.")


def _files(paths: list[Path]) -> Iterator[tuple[Path, str]]:
    """Each file and its name in the collection, which tells `a/faq.md` from `b/faq.md`."""
    for path in paths:
        if path.is_dir():
            for file in sorted(path.rglob("[!.~]*")):
                if file.suffix.lower() in READERS:
                    yield file, file.relative_to(path).as_posix()
        else:
            namesakes = sum(other.name == path.name for other in paths)
            yield path, path.as_posix() if namesakes > 1 else path.name


def _import(path: Path, name: str, collection: str) -> int:
    library.check_file(name, path.stat().st_size)
    document = library.add_document(name, path.read_bytes(), collection)
    library.index(document.pk)
    document.refresh_from_db()
    if document.state == document.State.FAILED:
        raise Unreadable(document.problem)
    return document.passages.count()
