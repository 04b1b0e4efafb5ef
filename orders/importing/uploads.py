"""An upload's work: check it for a preview and, once the manager agrees, write it."""

import logging
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.importing.drafts import BadFile
from orders.importing.imports import Corrections, Import, outcome
from orders.importing.statuses import PAID
from orders.models import Status, Upload
from tools.concurrency.leases import WORK
from tools.registry import Json

logger = logging.getLogger(__name__)

State = Upload.State
KEPT = timedelta(days=1)  # an upload and its preview hold personal data
MOST_REFUSALS = 500
MOST_WORDS = 60
MOST_COLUMNS = 300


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


def _check_and_write(upload: Upload) -> None:
    checked = Import(Path(upload.file.path), upload.shop, Corrections(**upload.mapping))
    is_held_up = checked.questions() or (checked.refusals and not upload.skip_refused)
    if upload.state == State.CHECKING or is_held_up:
        _note(upload, state=State.CHECKED, preview=_preview(checked))
        return
    counts = checked.write(upload.exported_at, lambda percent: _note(upload, percent=percent))
    skipped = _("Rows skipped: %(count)d.") % {"count": len(checked.refusals)}
    _finish(upload, State.DONE, f"{outcome(counts)} {skipped if checked.refusals else ''}".strip())


def _finish(upload: Upload, state: str, message: str) -> None:
    upload.file.delete(save=False)
    _note(upload, state=state, message=message, file="", preview={})


def _note(upload: Upload, **values: Any) -> None:
    _row(upload).update(**values)


def _row(upload: Upload) -> QuerySet[Upload]:
    """Matches nothing once this step is over, even if another worker ended it."""
    return Upload.objects.filter(pk=upload.pk, state=upload.state)


def _preview(checked: Import) -> Json:
    layout, mapping = checked.layout, checked.source.mapping
    met = {word: status for status, word in checked.checker.vocabulary.met.values()}
    words = sorted(sorted(met, key=lambda word: met[word] != Status.UNKNOWN)[:MOST_WORDS])
    columns = [
        {"title": title, "field": layout.field_at(place), "sample": checked.sample(place)}
        for place, title in enumerate(layout.titles)
        if title
    ]
    return {
        "format": layout.format,
        "is_json": checked.is_json,
        "orders": checked.tally.orders,
        "known": checked.count_known(),
        "unprovable": checked.tally.unprovable,
        "unknown": checked.tally.unknown_words.total(),
        "refused": len(checked.refusals),
        "refusals": checked.refusals[:MOST_REFUSALS],
        "notes": checked.notes,
        "questions": checked.questions(),
        "columns": columns[:MOST_COLUMNS],
        "words": [[word, Status.PROCESSING if met[word] == PAID else met[word]] for word in words],
        "date_order": mapping["date_order"],
        "decimal_mark": mapping["decimal_mark"],
        "total_is_proof": checked.source.total_is_proof,
    }
