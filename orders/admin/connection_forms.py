"""A shop's address and credentials, which are tried before they are stored."""

import re
import secrets
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from orders.models import Connection, Shop, Source
from orders.sources.base import Access, ShopError, expecting_its_api
from orders.sources.connectors import connector_for
from tools import outbound
from tools.admin.secret_input import SecretInput
from tools.admin.widgets import apply_theme

CHECK_WITHIN_S = 20
_CREDENTIALS = ("client_id", "client_secret", "access_token")


def _secret_field(label: Any, help_text: Any = "") -> forms.Field:
    return forms.RegexField(
        r"^[!-~]+$",
        label=label,
        help_text=help_text,
        required=False,
        strip=True,
        max_length=500,
        widget=SecretInput,
        error_messages={"invalid": _("A key has no spaces or accents. Copy it again.")},
    )


class ConnectionForm(forms.Form):
    """A stored connection keeps its address, so its credentials can go to no other server."""

    kind: str
    title: Any
    shop = forms.ModelChoiceField(
        Shop.objects.none(),
        label=_("Its orders go to"),
        empty_label=_("A new shop"),
        required=False,
        help_text=_("A shop is one series of order numbers."),
    )

    def __init__(self, data: Any, connection: Connection | None = None) -> None:
        super().__init__(data)
        self.connection = connection or Connection(kind=self.kind)
        self.access: Access | None = None
        if connection:
            del self.fields["url"], self.fields["shop"]
        else:
            self._offer_shops()
        self.order_fields(["url", *_CREDENTIALS])
        apply_theme(self)

    def clean_url(self) -> str:
        try:
            parts = urlsplit(self.full_address(self.cleaned_data["url"]))
            host, port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or re.search(r"[@\s]", parts.netloc):
            raise forms.ValidationError(_("This is not a web address."))
        if parts.scheme == "http" and not outbound.is_listed(host, port or 80):
            raise forms.ValidationError(
                _(
                    "Use https, or the credentials would travel unencrypted. For a shop on your "
                    "own network, the installer can list it in VOICEAPP_ALLOWED_PRIVATE_HOSTS."
                )
            )
        url = f"{parts.scheme}://{parts.netloc.lower()}{self.home_path(parts.path)}"
        if Connection.objects.filter(url=url).exists():
            raise forms.ValidationError(_("This shop is already connected."))
        return url

    def clean(self) -> None:
        if self.errors:
            return
        # A copy with no key, so that a failed try stores nothing.
        self.tried = Connection(
            kind=self.kind, url=self.cleaned_data.get("url", self.connection.url)
        )
        for name in (*_CREDENTIALS, "secret", "token_expires_at"):
            setattr(self.tried, name, getattr(self.connection, name))
        self.take_credentials(self.tried, {n: self.cleaned_data.get(n, "") for n in _CREDENTIALS})
        try:
            with expecting_its_api():
                self.access = connector_for(self.tried, CHECK_WITHIN_S).check()
        except ShopError as error:
            raise forms.ValidationError(str(error)) from None

    @transaction.atomic
    def save(self) -> Connection:
        """The worker checks it again, subscribes and reads."""
        row = self.connection
        if not row.pk:
            parts = urlsplit(self.tried.url)
            row.url, row.name = self.tried.url, (parts.netloc + parts.path)[:100]
            row.shop = self.cleaned_data.get("shop") or _new_shop(row.name)
            row.save()
        kept = (*_CREDENTIALS, "secret", "token_expires_at", "quirks")
        row.note(
            **{name: getattr(self.tried, name) for name in kept},
            checked_at=None,
            sync_fault="",
        )
        return row

    def full_address(self, text: str) -> str:
        return text if "://" in text else f"https://{text}"

    def home_path(self, path: str) -> str:
        raise NotImplementedError

    def take_credentials(self, connection: Connection, typed: dict[str, str]) -> None:
        raise NotImplementedError

    def _offer_shops(self) -> None:
        default = Shop.default()
        shops = Shop.objects.filter(is_demo=False).exclude(sources__connection__isnull=False)
        field: Any = self.fields["shop"]
        field.queryset, field.initial = shops, shops.first()
        if list(shops) == [default] and not default.orders.exists():  # there is nothing to choose
            field.widget = forms.HiddenInput()


class ShopifyForm(ConnectionForm):
    kind = Source.Kind.SHOPIFY
    title = _("Connect Shopify")
    steps = [
        _("In Shopify's Dev Dashboard, make an app in the organisation that owns the shop."),
        _(
            "Give it the scopes read_orders and read_fulfillments. To carry out requests from a "
            "case, add write_orders and write_returns. For orders over 60 days old, add "
            "read_all_orders."
        ),
        _(
            "In its settings, under Access requests, switch on protected customer data, with name, "
            "email, phone and address."
        ),
        _("Install it on the shop, and copy its client ID and secret here."),
    ]
    url = forms.CharField(
        label=_("Shop's address"), max_length=500, help_text=_("Such as my-shop.myshopify.com.")
    )
    client_id = _secret_field(_("Client ID"))
    client_secret = _secret_field(_("Client secret"))
    access_token = _secret_field(
        _("Or an access token"),
        _(
            "Only for an app that was made in the shop's admin, instead of a client ID. "
            "Give its API secret key as the client secret, to have webhooks."
        ),
    )

    def __init__(self, data: Any, connection: Connection | None = None) -> None:
        if data and data.get("client_id"):  # it replaces a token that was kept from the last try
            data = data.copy()
            data.pop("access_token_kept", None)
        super().__init__(data, connection)

    def full_address(self, text: str) -> str:
        """Also from the shop's bare name, or from a page of its admin."""
        name = re.fullmatch(r"(?:(?:https://)?admin\.shopify\.com/store/)([\w-]+).*|([\w-]+)", text)
        return super().full_address(f"{name[1] or name[2]}.myshopify.com" if name else text)

    def home_path(self, path: str) -> str:
        return ""

    def take_credentials(self, connection: Connection, typed: dict[str, str]) -> None:
        connection.client_secret = typed["client_secret"] or connection.client_secret
        connection.secret = connection.client_secret  # Shopify signs its webhooks with it
        if typed["access_token"]:
            connection.client_id, connection.token_expires_at = "", None
            connection.access_token = typed["access_token"]
        elif typed["client_id"]:
            connection.client_id, connection.access_token = typed["client_id"], ""
        if not (connection.client_secret if connection.client_id else connection.access_token):
            raise forms.ValidationError(_("Give the client ID and secret, or an access token."))


class WooCommerceForm(ConnectionForm):
    kind = Source.Kind.WOOCOMMERCE
    title = _("Connect WooCommerce")
    steps = [
        _("In WordPress, open WooCommerce > Settings > Advanced > REST API, and add a key."),
        _("Give it to an administrator or a shop manager, with Read/Write permission."),
        _("Copy its consumer key and secret here."),
    ]
    url = forms.CharField(
        label=_("Shop's address"), max_length=500, help_text=_("That of its home page.")
    )
    client_id = _secret_field(_("Consumer key"))
    client_secret = _secret_field(_("Consumer secret"))

    def home_path(self, path: str) -> str:
        """WordPress may be in a folder."""
        return re.split(r"/(?:wp-admin|wp-json|index\.php)\b", path)[0].rstrip("/")

    def take_credentials(self, connection: Connection, typed: dict[str, str]) -> None:
        connection.client_id = typed["client_id"] or connection.client_id
        connection.client_secret = typed["client_secret"] or connection.client_secret
        connection.secret = connection.secret or secrets.token_hex(32)
        if not (connection.client_id and connection.client_secret):
            raise forms.ValidationError(_("Give the consumer key and the consumer secret."))


FORMS: dict[str, Any] = {form.kind: form for form in (ShopifyForm, WooCommerceForm)}


def _new_shop(name: str) -> Shop:
    stem = slugify(name.removeprefix("www.").partition(".")[0])[:40] or "shop"
    taken = set(Shop.objects.values_list("slug", flat=True))
    slugs = (stem, *(f"{stem}-{count}" for count in range(2, len(taken) + 2)))
    return Shop.objects.create(name=name, slug=next(slug for slug in slugs if slug not in taken))
