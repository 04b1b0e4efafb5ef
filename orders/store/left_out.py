"""The orders whose news from a webhook or a poll was not believed, kept for the owner to see."""

from collections.abc import Mapping

from django.utils import timezone

from orders.models import Source
from orders.store.precedence import Standing

_MOST = 50  # for each source


def note(source: Source, verdicts: Mapping[str, Standing]) -> None:
    """An order leaves the list when later news of it is believed."""
    row = Source.objects.filter(pk=source.pk)
    before = row.values_list("left_out", flat=True).first() or []
    said = {number: verdict for number, verdict in verdicts.items() if verdict != Standing.OLDER}
    today = timezone.localdate().isoformat()
    after = [entry for entry in before if entry[0] not in said]
    after += [[n, verdict.value, today] for n, verdict in said.items() if verdict != Standing.NEWER]
    if after != before:
        row.update(left_out=after[-_MOST:])
