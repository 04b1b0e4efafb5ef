"""The items that an admin ticked. They are exported or erased by id, never searched for again."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.cases import exporting
from orders.models import Case, Customer, EarlyUpdate, Order, Upload
from orders.privacy import customers
from orders.store.exporting import as_json
from orders.store.reading import records_of
from tools.models import Lesson, ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.desk import phones, text_index
from voiceapp.desk.history import search, timeline
from voiceapp.desk.history.erasing import calls_needed_by, erase_calls, keep_figures
from voiceapp.desk.inbox import uuids
from voiceapp.desk.live.callers import proved_calls
from voiceapp.mail import exporting as emails_sent
from voiceapp.runtime.database import wipe_deleted

MOST_OF_A_KIND = 1000  # each tick is a field, and Django limits a form's fields
KINDS: dict[type[Model], Any] = {
    Customer: gettext_lazy("Customer records"),
    Order: gettext_lazy("Orders"),
    Case: gettext_lazy("Cases"),
    EarlyUpdate: gettext_lazy("Parcels without an order"),
    Call: gettext_lazy("Calls"),
    ToolRun: gettext_lazy("Tool runs outside calls"),
    Lesson: gettext_lazy("Lessons"),
    Upload: gettext_lazy("Files waiting to be imported"),
}
_MODELS = {model.__name__.lower(): model for model in KINDS}
LABELS = {kind: KINDS[model] for kind, model in _MODELS.items()}


def kind_of(item: Model) -> str:
    return type(item).__name__.lower()


def token_of(item: Model) -> str:
    return f"{kind_of(item)}:{item.pk}"


class Selection:
    def __init__(self, tokens: Iterable[str]) -> None:
        self._ids: dict[type[Model], set[Any]] = {model: set() for model in KINDS}
        for token in tokens:
            kind, _colon, id = token.partition(":")
            try:
                model = _MODELS[kind]
                self._ids[model].add(model._meta.pk.clean(id, None))
            except (KeyError, ValidationError):
                raise ValidationError(_("The list was not understood. Search again.")) from None

    def __getitem__(self, model: type[Model]) -> QuerySet[Any]:
        return model._default_manager.filter(pk__in=self._ids[model])

    def counts(self) -> Counter[type[Model]]:
        """Of what still exists."""
        return +Counter({model: self[model].count() for model in KINDS})

    def export(self, query: str) -> dict[str, Any]:
        """A waiting file is never exported: it holds other customers' orders."""
        emails = list(self[Customer].values_list("email", flat=True))
        cases = self[Case].select_related("order__shop").prefetch_related("events")
        callbacks = cases.filter(kind=Case.Kind.CALLBACK)
        return {
            "customer": emails[0] if len(emails) == 1 else query,
            "customer_records": list(self[Customer].values("email", "name")),
            "orders": [as_json(record) for record in records_of(self[Order])],
            "requests": [_exported_case(case) for case in cases.exclude(order=None)],
            "early_updates": list(self[EarlyUpdate].values("key", "at", "record")),
            "calls": [_exported(call, callbacks) for call in self[Call].order_by("started_at")],
            "inbox": [_exported_case(case) for case in cases.filter(order=None)],
            "emails": emails_sent.as_json(self[Case], self[Order]),
            "tool_runs": [_exported_run(run) for run in self[ToolRun]],
            "lessons": list(self[Lesson].values("questions", "answer")),
        }

    def erase(self) -> Counter[type[Model]]:
        """Gives what went. A call, order or customer stays if an item that needs it does."""
        keep_figures()
        before = self.counts()
        # The history finds a call by its customer's name and email, though it said neither.
        outdated = proved_calls(self[Customer].values_list("email", flat=True), self[Order])
        outdated += uuids(self[Case].values_list("call_id", flat=True))
        for model in (Case, ToolRun, Lesson, Upload):
            self[model].delete()
        # A case that came after the list was shown is kept, like one that was unticked.
        erase_calls(self[Call].exclude(pk__in=uuids(calls_needed_by(Case.objects.all()))))
        customers.erase(self[Customer], self[Order], self[Case], self[EarlyUpdate])
        search.index_again(outdated)
        text_index.purge_deleted()
        wipe_deleted()
        return before - self.counts()


def _exported(call: Call, callbacks: QuerySet[Case]) -> dict[str, Any]:
    rows = timeline.rows_of(call)
    return {
        **_fields(call, "id", "started_at", "ended_at", "language", "address"),
        **_fields(call, "outcome", "rating", "concerns"),
        "line": call.channel,
        "recorded": bool(call.recording),
        "transcript": [
            _fields(each, "at", "kind", "text")
            for each in rows
            if isinstance(each, Entry) and each.text
        ],
        "tool_runs": [_exported_run(each) for each in rows if isinstance(each, ToolRun)],
        "callbacks": [_exported_case(case) for case in callbacks.filter(call_id=str(call.pk))],
    }


def _exported_case(case: Case) -> dict[str, Any]:
    return exporting.as_json(case) | {"phone": phones.plain(case.contact)}


def _exported_run(run: ToolRun) -> dict[str, Any]:
    return _fields(run, "started_at", "name", "arguments", "output")


def _fields(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
