from django.core.management.base import CommandError

from orders.models import Shop


def named_shop(slug: str | None) -> Shop:
    """The shop that a command's --shop names, or the default one."""
    if shop := Shop.objects.filter(slug=slug).first() if slug else Shop.default():
        return shop
    slugs = ", ".join(Shop.objects.values_list("slug", flat=True)) or "none"
    raise CommandError(f"There is no shop “{slug}”. Add it in the admin. The shops are: {slugs}.")
