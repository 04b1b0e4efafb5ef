"""The admin's look and navigation."""

from typing import Any

from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

# The sidebar's order, and its icons. A model that is not here comes last in its app's section.
_SECTIONS = {"calls": _("The agent"), "tools": _("The agent"), "auth": _("Staff")}
_ICONS = {
    "Agent": "smart_toy",
    "ToolConfig": "build",
    "Document": "description",
    "Collection": "folder",
    "Order": "package_2",
    "Customer": "person",
    "Case": "inbox",
    "Connection": "link",
    "Upload": "upload",
    "Shop": "storefront",
    "Source": "sync",
    "TrackingService": "local_shipping",
    "User": "badge",
    "Group": "group",
}
_INDIGO = "eef2ff e0e7ff c7d2fe a5b4fc 818cf8 6366f1 4f46e5 4338ca 3730a3 312e81 1e1b4b"
_SHADES = ["50", *map(str, range(100, 1000, 100)), "950"]

# The theme comes with no translations. Listing its strings here keeps them in our .po file.
THEME_WORDS = [
    _("After you've created a user, you’ll be able to edit more user options."),
    _("Apply Filters"),
    _("Choose file to upload"),
    _("Dark"),
    _("False"),
    _("Filters"),
    _("General"),
    _("Go back"),
    _("Light"),
    _("More actions"),
    _("No results found"),
    _("Reset filters"),
    _("Return to site"),
    _("Run"),
    _("Select action"),
    _("Select all rows"),
    _("Select record"),
    _("Select value"),
    _("System"),
    _("This page yielded into no results. Create a new item or reset your filters."),
    _("True"),
    _("Type to search"),
    _("Welcome back to"),
    _("You have been successfully logged out from the administration"),
]


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    """Every model that this user may see, under links to the first page and the desk."""
    from django.contrib import admin  # this module is read with the settings, before any app

    ranks = {name: rank for rank, name in enumerate(_ICONS)}
    apps = admin.site.get_app_list(request)
    models = [(app, model) for app in apps for model in app["models"] if model["admin_url"]]
    sections: dict[str, list[Any]] = {}
    for app, model in sorted(
        models, key=lambda each: ranks.get(each[1]["object_name"], len(ranks))
    ):
        icon = _ICONS.get(model["object_name"], "table_rows")
        link = {"title": capfirst(model["name"]), "icon": icon, "link": model["admin_url"]}
        sections.setdefault(str(_SECTIONS.get(app["app_label"], app["name"])), []).append(link)
    desk = {"title": _("Call desk"), "icon": "support_agent", "link": "/desk/"}
    start = {
        "title": _("Getting started"),
        "icon": "checklist",
        "link": "/admin/",
        "permission": lambda request: request.user.is_superuser,
    }
    by_section = ({"title": title, "items": links} for title, links in sections.items())
    return [{"items": [start, desk]}, *by_section]


UNFOLD = {
    "SITE_TITLE": "voiceapp",
    "SITE_HEADER": "voiceapp",
    "SITE_ICON": "/static/voiceapp/logo.svg",
    "SITE_FAVICONS": [{"rel": "icon", "href": "/static/voiceapp/logo.svg"}],
    "SHOW_LANGUAGES": True,
    "STYLES": ["/static/tools/admin.css"],
    "SCRIPTS": ["/static/tools/copy.js"],
    "DASHBOARD_CALLBACK": "voiceapp.onboarding.steps.first_page",
    "COLORS": {"primary": {s: f"#{rgb}" for s, rgb in zip(_SHADES, _INDIGO.split(), strict=True)}},
    "SIDEBAR": {"navigation": "voiceapp.admin_theme.navigation"},
}
