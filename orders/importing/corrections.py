"""What the manager tells us of a file, and the source that remembers it for others like it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from django.utils.translation import gettext as _

from orders.importing.synonyms import title_key
from orders.models import Shop, Source

_SAME_SOURCE_SHARE = 0.7  # of two files' titles
_CHOICES = ("date_order", "decimal_mark")


@dataclass
class Corrections:
    columns: dict[str, str] = field(default_factory=dict)  # a title's field, or blank to skip it
    statuses: dict[str, str] = field(default_factory=dict)  # a word's status
    date_order: str = ""
    decimal_mark: str = ""
    total_is_proof: bool | None = None
    may_go_back: bool = False  # for this file only


def corrected_titles(shop: Shop, given: Corrections) -> list[str]:
    earlier = (source.mapping.get("columns", {}) for source in _file_sources(shop))
    return list(chain(*earlier, given.columns))


def source_for(shop: Shop, titles: Sequence[str], given: Corrections) -> Source:
    """The source of earlier files with nearly these titles, with the new corrections. Not saved."""
    keys = set(map(title_key, titles))

    def likeness(source: Source) -> float:
        theirs = set(source.mapping.get("titles", []))
        return len(keys & theirs) / (len(keys | theirs) or 1)

    source = max(_file_sources(shop), key=likeness, default=None)
    if not source or likeness(source) < _SAME_SOURCE_SHARE:
        source = Source(shop=shop)
    earlier, taken = source.mapping, set(given.columns.values()) - {""}
    kept = {title: f for title, f in earlier.get("columns", {}).items() if f not in taken}
    source.mapping = {
        "titles": sorted(keys),
        "columns": kept | given.columns,
        **{name: getattr(given, name) or earlier.get(name, "") for name in _CHOICES},
    }
    if given.total_is_proof is not None:
        source.total_is_proof = given.total_is_proof
    return source


def new_source_name(shop: Shop, format: str, file_name: str) -> str:
    name = format or _("Files like %(name)s") % {"name": file_name[:60]}
    used = set(shop.sources.values_list("name", flat=True))
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in used)


def _file_sources(shop: Shop) -> list[Source]:
    return list(shop.sources.filter(kind=Source.Kind.FILE))
