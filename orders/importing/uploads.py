"""An upload's work: check it for a preview and, once the manager agrees, write it."""

import logging
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.importing import kept_checks
from orders.importing.columns import FIELDS
from orders.importing.corrections import Corrections
from orders.importing.drafts import BadFile
from orders.importing.imports import Import, outcome
from orders.importing.statuses import PAID
from orders.models import Status, Upload
from orders.store.changes import Change
from tools.concurrency.leases import WORK
from tools.registry import Json

logger = logging.getLogger(__name__)

State = Upload.State
KEPT = timedelta(days=1)  # an upload and its preview hold personal data
MOST_LISTED = 500  # refused rows, and orders to confirm
MOST_WORDS = 60
MOST_COLUMNS = 300
_WARNING_COUNTS = ("refused", "held", "known", "unknown", "unprovable")  # of a preview


def unfinished() -> QuerySet[Upload]:
    return Upload.objects.filter(state__in=[State.CHECKING, State.WRITING])


def waiting() -> QuerySet[Upload]:
    """Those that no worker has claimed."""
    return unfinished().filter(worked_at=None)


def release_all() -> None:
    """For the only server, as it starts. `import_orders` has no upload, so is not disturbed."""
    unfinished().update(worked_at=None)


def work_on(upload_id: int) -> None:
    if not waiting().filter(pk=upload_id).update(worked_at=timezone.now()):
        return
    upload = Upload.objects.get(pk=upload_id)
    with WORK.kept(_row(upload)), translation.override(upload.language):
        try:
            _check_and_write(upload)
        except BadFile as fault:
            _finish(upload, State.FAILED, str(fault))
        except Exception:
            logger.exception("Import %s failed", upload.pk)
            fault_text = _("The import stopped on a fault of ours. It is safe to upload it again.")
            _finish(upload, State.FAILED, fault_text)


def drop_expired() -> None:
    Upload.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def _obstacle(upload: Upload, preview: Json) -> str:
    """Why the file cannot be written as `preview` reads it. No warning may go unseen."""
    if preview.get("questions"):
        return _("Nothing was imported: a question is still open.")
    if preview.get("refused") and not upload.skip_refused:
        return _("Nothing was imported: mend or skip the refused rows.")
    seen = upload.preview
    if any(preview.get(name, 0) > seen.get(name, 0) for name in _WARNING_COUNTS) or any(
        list(step) not in seen.get("steps_back", []) for step in preview.get("steps_back", [])
    ):
        return _(
            "Nothing was imported yet: with your corrections, the file gives other figures. "
            "Check them below, then press Import again."
        )
    return ""


def _check_and_write(upload: Upload) -> None:
    given = Corrections(**upload.mapping)
    is_agreed = upload.state == State.WRITING and not _obstacle(upload, upload.preview)
    checked = kept_checks.kept(upload) if is_agreed else None
    if not checked:
        path = Path(upload.file.path)
        read = Import(path, upload.shop, given, name=upload.name, exported_at=upload.exported_at)
        checked = read.checked
        preview = _preview(read)
        obstacle = _obstacle(upload, preview) if upload.state == State.WRITING else ""
        if upload.state == State.CHECKING or obstacle:
            kept_checks.keep(upload, checked)
            _note(upload, state=State.CHECKED, preview=preview, message=obstacle)
            return
    counts = checked.write(upload.shop, given, lambda percent: _note(upload, percent=percent))
    skipped = _("Rows skipped: %(count)d.") % {"count": checked.refused}
    _finish(upload, State.DONE, f"{outcome(counts)} {skipped if checked.refused else ''}".strip())


def delete_files(upload: Upload) -> None:
    kept_checks.discard(upload)
    upload.file.delete(save=False)


def _finish(upload: Upload, state: str, message: str) -> None:
    delete_files(upload)
    _note(upload, state=state, message=message, file="", preview={})


def _note(upload: Upload, **values: Any) -> None:
    _row(upload).update(**values)


def _row(upload: Upload) -> QuerySet[Upload]:
    """Matches nothing once this step is over, even if another worker ended it."""
    return Upload.objects.filter(pk=upload.pk, state=upload.state)


def _shown(change: Change) -> tuple[str, str]:
    field, before, after = change
    if field == "status":
        before, after = str(Status(before).label), str(Status(after).label)
    return f"{FIELDS[field]} · {before or '-'}", after or "-"


def _preview(read: Import) -> Json:
    layout, mapping = read.layout, read.source.mapping
    met = {word: status for status, word in read.checker.vocabulary.met.values()}
    words = sorted(sorted(met, key=lambda word: met[word] != Status.UNKNOWN)[:MOST_WORDS])
    columns = [
        {"title": title, "field": layout.field_at(place), "sample": read.sample(place)}
        for place, title in enumerate(layout.titles)
        if title
    ]
    return {
        "format": layout.format,
        "is_json": read.is_json,
        "orders": read.tally.orders,
        "known": read.forecast.known,
        "unprovable": read.tally.unprovable,
        "unknown": read.tally.unknown_words.total(),
        "refused": len(read.refusals),
        "refusals": [(str(at), reason) for at, reason in read.refusals[:MOST_LISTED]],
        "held": len(read.forecast.held),
        "steps_back": [
            (n, *_shown(change))
            for n, changes in read.forecast.held[:MOST_LISTED]
            for change in changes
        ],
        "notes": read.notes(),
        "questions": read.questions(),
        "columns": columns[:MOST_COLUMNS],
        "words": [[word, Status.PROCESSING if met[word] == PAID else met[word]] for word in words],
        "date_order": mapping["date_order"],
        "decimal_mark": mapping["decimal_mark"],
        "total_is_proof": read.source.total_is_proof,
    }
