from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from orders.importing.columns import FIELDS
from orders.importing.corrections import Corrections
from orders.importing.dates import DAY_FIRST, MONTH_FIRST
from orders.importing.drafts import BadFile
from orders.importing.imports import Import, export_date, outcome
from orders.importing.synonyms import title_key
from orders.management.shops import named_shop
from orders.models import Status
from orders.store.changes import Change

MOST_LISTED = 100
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
            "--allow-backwards",
            action="store_true",
            help="make the listed changes, though they undo earlier ones or remove items",
        )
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
            may_go_back=options["allow_backwards"],
        )
        if (shop := named_shop(options["shop"])).is_demo:
            raise CommandError("That is the demo shop. Import into a shop of your own.")
        try:
            modified_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)
            exported_at = options["exported_at"] or export_date(file.name, modified_at)
            read = Import(file, shop, corrections, name=file.name, exported_at=exported_at)
        except (BadFile, OSError) as error:
            raise CommandError(f"{file.name}: {getattr(error, 'strerror', error)}") from None
        titles = set(map(title_key, read.layout.titles))
        if absent := [title for title in corrections.columns if title_key(title) not in titles]:
            raise CommandError(f"{file.name} has no column “{absent[0]}”.")
        if questions := read.questions():
            raise CommandError("\n".join(f"{q} {ANSWERS[name]}" for name, q in questions.items()))
        self._preview(read, corrections)
        if read.refusals and not options["skip_refused"]:
            raise CommandError(
                f"Nothing was written. Rows refused: {len(read.refusals)}. "
                "Mend them, or add --skip-refused."
            )
        if options["dry_run"]:
            known = read.forecast.known
            self.stdout.write(f"Dry run: nothing was written. Orders already known: {known}.")
        else:
            self.stdout.write(outcome(read.checked.write(shop, corrections)))

    def _preview(self, read: Import, given: Corrections) -> None:
        layout, say = read.layout, self.stdout.write
        say(f"Format: {layout.format or 'not recognised, so the columns were guessed'}")
        for field, places in layout.places.items():
            say(f"  {field:<16} {', '.join(layout.titles[place] for place in places)}")
        say(f"Orders read: {read.tally.orders}")
        for note in read.notes():
            say(note)
        for word, count in read.tally.unknown_words.most_common(20):
            say(f"Unknown status “{word}” (orders: {count}). Map it with --status '{word}=STATUS'.")
        if count := read.tally.unprovable:
            hint = "" if read.source.total_is_proof else " --total-as-proof accepts their total."
            say(f"Orders that no enabled proof can verify: {count}.{hint}")
        if held := read.forecast.held:
            say(
                "These changes are confirmed:"
                if given.may_go_back
                else "The file removes items or undoes a change, as an old export would. "
                "None of these changes is made, unless you add --allow-backwards:"
            )
            _list(
                say, [f"  {number}: {'; '.join(map(_shown, changes))}" for number, changes in held]
            )
        unit = "Order" if read.is_json else "Line"
        _list(self.stderr.write, [f"{unit} {at}: {reason}." for at, reason in read.refusals])


def _shown(change: Change) -> str:
    field = "" if change.field == "status" else f"{change.field} "
    return f"{field}{change.before or 'none'} to {change.after or 'none'}"


def _list(say: Callable[[str], None], lines: list[str]) -> None:
    for line in lines[:MOST_LISTED]:
        say(line)
    if len(lines) > MOST_LISTED:
        say(f"Only the first {MOST_LISTED} of {len(lines)} are listed.")


def _pair(allowed: Collection[str], text: str) -> tuple[str, str]:
    name, equals, meaning = text.rpartition("=")
    if not equals or meaning.strip() not in allowed:
        raise ArgumentTypeError(f"after the = comes one of: {', '.join(filter(None, allowed))}")
    return name.strip(), meaning.strip()


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else timezone.make_aware(moment)
