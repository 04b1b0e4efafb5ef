"""How well and how fast documents are searched, and how fast each format is read.

`python -m tests.benchmarks.documents`. The large collections repeat 1,000 indexed passages.
"""

import random
import statistics
import time
import tomllib
from pathlib import Path

from tests.support.scratch import demo_installation
from tests.tools import files

SETS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text("utf-8"))


def timed(work, *arguments):
    began = time.perf_counter()
    return work(*arguments), 1000 * (time.perf_counter() - began)


def searcher(collection, language="en"):
    from tools import running
    from tools.definitions.toolbox import toolbox_for
    from tools.models import ToolConfig
    from tools.registry import ToolContext

    config = ToolConfig(name="find", kind="file_search", options={"collections": [collection]})
    tool = toolbox_for([config]).tools["find"]
    return lambda query: running.run(tool, ToolContext(language=language), {"query": query}).json


def quality():
    from tools.documents import library
    from tools.language import embedding

    for language, asked in SETS.items():
        embedding.prepare(language)
        library.index(library.add_document("a.md", asked["handbook"].encode(), language).pk)
        search = searcher(language, language)
        said = [(search(query).get("summary"), words) for query, words in asked["answers"].items()]
        right = sum(words in summary for summary, words in said if summary)
        missed = sum(not summary for summary, _ in said)
        declined = sum("error" in search(query) for query in asked["unanswered"])
        print(
            f"{language}: of {len(said)} with an answer, {right} right, {missed} got none, "
            f"{len(said) - right - missed} got another passage; "
            f"of {len(asked['unanswered'])} without, {declined} got none"
        )


def sections(count):
    from tools.language.sentences import sentences

    pool = [
        each for each in sentences(SETS["en"]["handbook"]) if each.isascii() and "#" not in each
    ]
    choose = random.Random(0)
    return {f"Model {n}": " ".join(choose.sample(pool, 3)) for n in range(count)}


def reading():
    from tools.documents.passages import passages
    from tools.documents.reading import read

    for ending, write in files.WRITERS.items():
        read(f"a.{ending}", write())
        contents = [write(sections(count)) for count in (300, 3000)]
        small, large = (
            timed(lambda c=c, e=ending: list(passages(read(f"a.{e}", c))))[1] for c in contents
        )
        print(f"reading {ending}: {small:.0f} ms for 300 paragraphs, {large:.0f} ms for 3,000")


def copy(original, collection):
    from tools.models import Passage

    passages, embeddings = list(original.passages.order_by("pk")), list(original.embeddings.all())
    twin = collection.documents.create(file_name=collection.documents.count(), state="ready")
    for row in [*passages, *embeddings]:
        row.pk, row.document = None, twin
    Passage.objects.bulk_create(passages)
    for row in embeddings:
        row.save()


def speed():
    from tools.documents import library

    document = library.add_document("large.md", files.markdown(sections(1000)), "large")
    _, ms = timed(library.index, document.pk)
    print(f"indexing {document.passages.count()} passages with both models: {ms / 1000:.1f} s")
    search = searcher("large")
    for thousands in (1, 10, 100):
        while document.collection.documents.count() < thousands:
            copy(document, document.collection)
        _, first = timed(search, "warranty")
        times = sorted(timed(search, query)[1] for query in [*SETS["en"]["answers"]] * 4)
        print(
            f"search of {thousands},000 passages: median {statistics.median(times):.1f} ms, "
            f"p95 {times[int(0.95 * len(times))]:.1f} ms, first after a change {first:.0f} ms"
        )


if __name__ == "__main__":
    with demo_installation():
        quality()
        reading()
        speed()
