"""What an owner has set on the demo shop outlives it, in their own shop."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from orders.models import DeliveryOption, Shop
from tools.fields import Unreadable
from voiceapp.demo import shop as sample

_NOT_RULES = ("id", "name", "slug", "is_demo")


def pass_on_rules(demo: Shop, heir: Shop | None, **_others: Any) -> None:
    """Where the heir has a rule of its own, that one stands."""
    rules = _set_rules(demo)
    options = [each for each in demo.delivery_options.all() if not _is_the_demos(each)]
    words = list(demo.status_words.all())
    is_renamed = demo.name != sample.NAME
    if not (rules or options or words or is_renamed):
        return
    heir = heir or Shop.default()
    rules = {name: value for name, value in rules.items() if name not in _set_rules(heir)}
    if is_renamed and heir.name in (settings.SHOP_NAME, "My shop", _("My shop")):
        rules["name"] = demo.name
    for name, value in rules.items():
        setattr(heir, name, value)
    heir.save(update_fields=rules)
    names = set(heir.delivery_options.values_list("name", flat=True))
    heir.delivery_options.add(*(each for each in options if each.name not in names))
    known = set(heir.status_words.values_list("word", flat=True))
    heir.status_words.add(*(each for each in words if each.word not in known))


def _set_rules(shop: Shop) -> dict[str, Any]:
    fields = (field for field in Shop._meta.concrete_fields if field.name not in _NOT_RULES)
    values = ((field, getattr(shop, field.attname)) for field in fields)
    return {f.attname: v for f, v in values if v != f.get_default() or isinstance(v, Unreadable)}


def _is_the_demos(option: DeliveryOption) -> bool:
    names = [f.name for f in option._meta.concrete_fields if f.name not in ("id", "shop")]
    loaded = (DeliveryOption(**fields) for fields in sample.DELIVERY_OPTIONS)
    return any(all(getattr(option, n) == getattr(each, n) for n in names) for each in loaded)
