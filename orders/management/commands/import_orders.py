from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from orders.importing.columns import FIELDS
from orders.importing.dates import DAY_FIRST, MONTH_FIRST
from orders.importing.drafts import BadFile
from orders.importing.imports import Corrections, Import, export_date, outcome
from orders.importing.synonyms import title_key
from orders.management.shops import named_shop
from orders.models import Status

MOST_REFUSALS_SHOWN = 100
ANSWERS = {
    "columns": "Add --column 'TITLE=number' and --column 'TITLE=status'.",
    "date_order": f"Add --dates {DAY_FIRST} or --dates {MONTH_FIRST}.",
    "decimal_mark": "Add --decimal-mark . or --decimal-mark ,",
}


class Command(BaseCommand):
    help = "Import orders from a CSV, TSV, Excel or JSON file. Corrections are remembered."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--dry-run", action="store_true", help="check the file, and write nothing")
        add("--shop", help="the shop's short name, if there are several")
        add("--skip-refused", action="store_true", help="import the rest when rows are refused")
        add(
            "--column",
            action="append",
            default=[],
            type=partial(_pair, ["", *FIELDS]),
            metavar="TITLE=FIELD",
            help=f"what a column holds, or nothing to leave it out: {', '.join(FIELDS)}",
        )
        add(
            "--status",
            action="append",
            default=[],
            type=partial(_pair, Status.values),
            metavar="WORD=STATUS",
            help=f"what a status word means: {', '.join(Status.values)}",
        )
        add("--dates", choices=[DAY_FIRST, MONTH_FIRST], default="", help="how to read 03/04/2026")
        add("--decimal-mark", choices=[".", ","], default="", metavar="MARK", help="as in 1.234")
        add(
            "--total-as-proof",
            action="store_const",
            const=True,
            help="let callers prove these orders by their total",
        )
        add(
            "--exported-at",
            type=_moment,
            metavar="TIME",
            help="such as 2026-04-05T18:00; by default, the file's own date",
        )

    def handle(self, *, file: Path, **options: Any) -> None:
        corrections = Corrections(
            columns=dict(options["column"]),
            statuses=dict(options["status"]),
            date_order=options["dates"],
            decimal_mark=options["decimal_mark"],
            total_is_proof=options["total_as_proof"],
        )
        try:
            modified_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)
            checked = Import(file, named_shop(options["shop"]), corrections)
        except (BadFile, OSError) as error:
            raise CommandError(f"{file.name}: {getattr(error, 'strerror', error)}") from None
        titles = set(map(title_key, checked.layout.titles))
        if absent := [title for title in corrections.columns if title_key(title) not in titles]:
            raise CommandError(f"{file.name} has no column “{absent[0]}”.")
        if questions := checked.questions():
            raise CommandError("\n".join(f"{q} {ANSWERS[name]}" for name, q in questions.items()))
        self._preview(checked)
        if checked.refusals and not options["skip_refused"]:
            raise CommandError(
                f"Nothing was written. Rows refused: {len(checked.refusals)}. "
                "Mend them, or add --skip-refused."
            )
        if options["dry_run"]:
            known = checked.count_known()
            self.stdout.write(f"Dry run: nothing was written. Orders already known: {known}.")
        else:
            exported_at = options["exported_at"] or export_date(file.name, modified_at)
            self.stdout.write(outcome(checked.write(exported_at)))

    def _preview(self, checked: Import) -> None:
        layout, say = checked.layout, self.stdout.write
        say(f"Format: {layout.format or 'not recognised, so the columns were guessed'}")
        for field, places in layout.places.items():
            say(f"  {field:<16} {', '.join(layout.titles[place] for place in places)}")
        say(f"Orders read: {checked.tally.orders}")
        for note in checked.notes:
            say(note)
        for word, count in checked.tally.unknown_words.most_common(20):
            say(f"Unknown status “{word}” (orders: {count}). Map it with --status '{word}=STATUS'.")
        if count := checked.tally.unprovable:
            hint = "" if checked.source.total_is_proof else " --total-as-proof accepts their total."
            say(f"Orders that no enabled proof can verify: {count}.{hint}")
        for line, reason in checked.refusals[:MOST_REFUSALS_SHOWN]:
            self.stderr.write(f"{'Order' if checked.is_json else 'Line'} {line}: {reason}.")


def _pair(allowed: Collection[str], text: str) -> tuple[str, str]:
    name, equals, meaning = text.rpartition("=")
    if not equals or meaning.strip() not in allowed:
        raise ArgumentTypeError(f"after the = comes one of: {', '.join(filter(None, allowed))}")
    return name.strip(), meaning.strip()


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else timezone.make_aware(moment)
