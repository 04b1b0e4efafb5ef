"""How well and how fast documents are searched, and how fast each format is read.

`python -m tests.benchmarks.documents [development] [held_out]`. With a set of shops named, it only
scores that, and lists the failures of `development`.
The large collections repeat 1,000 indexed passages.
"""

import random
import re
import statistics
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

from tests.support.scratch import demo_installation
from tests.tools import files

SHOPS = Path(__file__).with_name("shops")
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


def documents(shop, language):
    """Each of a shop's documents: its name, its text, and each question's pattern or None."""
    if shop is None:
        asked = SETS[language]
        patterns = {query: re.escape(words) for query, words in asked["answers"].items()}
        yield "handbook", asked["handbook"], patterns | dict.fromkeys(asked["unanswered"])
        return
    written = tomllib.loads(shop.read_text("utf-8"))[language]
    topics = written.pop("questions")
    for name, each in written.items():
        answers = each["answers"]
        yield name, each["text"], {q: answers.get(topic) for topic in topics for q in topics[topic]}


def outcome(search, query, pattern):
    """An offer is taken up, to see what it leads to."""
    output = search(query)
    if offer := output.get("offer_arguments"):
        summary = search(offer["query"])["summary"]
        is_right = pattern and re.search(pattern, summary)
        return "right after a yes" if is_right else "offered in vain", offer["query"]
    if not (summary := output.get("summary")):
        return "missed" if pattern else "declined", ""
    return "right" if pattern and re.search(pattern, summary) else "wrong", summary


def quality(shop, verbose):
    """The counts of each outcome, by language."""
    from tools.documents import library
    from tools.language import embedding

    counts = Counter()
    for language in SETS:
        embedding.prepare(language)
        for name, text, patterns in documents(shop, language):
            collection = f"{shop and shop.stem} {name} {language}"
            document = library.add_document("a.md", text.encode(), collection)
            library.index(document.pk)
            search, kind = searcher(collection, language), "terms" if name == "terms" else "FAQ"
            for query, pattern in patterns.items():
                result, said = outcome(search, query, pattern)
                counts.update((kind, language, each) for each in (result, "asked"))
                counts[kind, language, "answerable"] += bool(pattern)
                if verbose and result in ("missed", "wrong"):
                    print(f"  {result}: {query} -> {said}")
            for each in document.passages.filter(heading__endswith="?"):
                counts[kind, language, "own"] += 1
                summary = search(each.heading).get("summary", "")
                counts[kind, language, "own found"] += each.text[:20] in summary
    return counts


def report(title, counts):
    for kind, language in sorted({key[:2] for key in counts}):
        of = Counter({key[2]: n for key, n in counts.items() if key[:2] == (kind, language)})
        print(
            f"{title}, {kind}, {language}: own questions {of['own found']} of {of['own']}; "
            f"of {of['answerable']} answerable, {of['right']} right at once and "
            f"{of['right after a yes']} after a yes; of all {of['asked']}, {of['wrong']} wrong "
            f"and {of['offered in vain']} offered in vain"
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
    chosen = sys.argv[1:]
    with demo_installation():
        for half in chosen or ["development", "held_out"]:
            shops = sorted((SHOPS / half).iterdir()) + [None] * (half == "development")
            verbose = bool(chosen) and half == "development"
            report(half, sum((quality(shop, verbose) for shop in shops), Counter()))
        if not chosen:
            reading()
            speed()
