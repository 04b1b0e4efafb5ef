import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.fields import EncryptedTextField

LEFT_OUT_SHOWN = timedelta(days=30)


class Status(models.TextChoices):
    """In order of progress: of two statuses with the same date, the later one here is believed."""

    UNKNOWN = "unknown", _("Unknown")
    PENDING = "pending", _("Pending")
    PROCESSING = "processing", _("Being prepared")
    ON_HOLD = "on_hold", _("On hold")
    READY_TO_COLLECT = "ready_to_collect", _("Ready to collect")  # from the shop, with no carrier
    PARTLY_SHIPPED = "partly_shipped", _("Partly shipped")
    SHIPPED = "shipped", _("Shipped")
    OUT_FOR_DELIVERY = "out_for_delivery", _("Out for delivery")
    DELIVERED = "delivered", _("Delivered")
    RETURNED = "returned", _("Returned")
    REFUNDED = "refunded", _("Refunded")
    CANCELLED = "cancelled", _("Cancelled")


class Shop(models.Model):
    """One series of order numbers, with its rules. Most installations have a single shop."""

    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(_("short name"), unique=True, help_text=_("For use in commands."))
    is_demo = models.BooleanField(_("demo"), default=False, editable=False)
    postcode_is_proof = models.BooleanField(_("postcode"), default=True)
    phone_is_proof = models.BooleanField(_("last four digits of the phone number"), default=True)
    email_is_proof = models.BooleanField(_("email address"), default=True)
    finds_without_number = models.BooleanField(
        _("find an order without its number"),
        default=True,
        help_text=_(
            "An email address or phone number, with the postcode, gives the status and dates of "
            "the latest open order, and nothing else."
        ),
    )
    return_window_days = models.PositiveSmallIntegerField(
        _("return window in days"),
        default=30,
        help_text=_("Counted from delivery. With 0, the agent takes no return requests."),
    )
    stale_after_hours = models.PositiveSmallIntegerField(
        _("hours until orders are stale"),
        default=24,
        help_text=_("Past this age, the agent says how old its information is."),
    )
    cancels_in_call = models.BooleanField(
        _("cancel the order"),
        default=False,
        help_text=_("Shopify also refunds it and restocks it. This cannot be undone."),
    )
    readdresses_in_call = models.BooleanField(
        _("change its address"),
        default=False,
        help_text=_("Only to a whole, plain address in the same country."),
    )
    request_url = models.URLField(
        _("address for requests"),
        max_length=500,
        blank=True,
        help_text=_("Each cancellation, address change and return is posted here, signed."),
    )
    request_kinds = models.JSONField(default=list, blank=True)  # other kinds of case to post there
    request_secret = EncryptedTextField(_("secret for requests"), blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("shop")
        verbose_name_plural = _("shops")

    def __str__(self) -> str:
        return self.name

    def is_stale(self, known_at: datetime) -> bool:
        is_old = timezone.now() - known_at > timedelta(hours=self.stale_after_hours)
        return is_old and not self.is_demo

    @classmethod
    def default(cls) -> "Shop":
        """The first real shop, which is made when it is first needed."""
        if shop := cls.objects.filter(is_demo=False).first():
            return shop
        name = settings.SHOP_NAME or _("My shop")
        return cls.objects.get_or_create(slug="shop", defaults={"name": str(name)})[0]


class DeliveryOption(models.Model):
    shop = models.ForeignKey(Shop, models.CASCADE, related_name="delivery_options")
    name = models.CharField(_("name"), max_length=100)
    name_by_language = models.JSONField(
        _("name in each language"),
        default=dict,
        blank=True,
        help_text=_("Where this is blank, callers hear the name above."),
    )
    min_days = models.PositiveSmallIntegerField(_("fewest working days"))
    max_days = models.PositiveSmallIntegerField(_("most working days"))
    weekdays = models.CharField(_("delivery days"), max_length=7, default="01234")  # 0 is Monday
    from_time = models.TimeField(_("delivers from"), null=True, blank=True)
    until_time = models.TimeField(_("delivers until"), null=True, blank=True)
    order_by = models.TimeField(_("order by"), null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("delivery option")
        verbose_name_plural = _("delivery options")

    def __str__(self) -> str:
        return self.name


class StatusWord(models.Model):
    """What a shop means by one of its words for a status. It outranks our own synonyms."""

    shop = models.ForeignKey(Shop, models.CASCADE, related_name="status_words")
    word = models.CharField(_("word"), max_length=100)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.UNKNOWN)

    class Meta:
        ordering = ["word"]
        constraints = [models.UniqueConstraint(fields=["shop", "word"], name="one_meaning_a_word")]
        verbose_name = _("status word")
        verbose_name_plural = _("status words")

    def __str__(self) -> str:
        return self.word


class Source(models.Model):
    """Where a shop's orders come from: files with one set of columns, or a webhook."""

    class Kind(models.TextChoices):
        FILE = "file", _("Files")
        SHOPIFY = "shopify", _("Shopify webhook")
        WOOCOMMERCE = "woocommerce", _("WooCommerce webhook")
        JSON = "json", _("Webhook from another system")

    shop = models.ForeignKey(Shop, models.CASCADE, verbose_name=_("shop"), related_name="sources")
    name = models.CharField(_("name"), max_length=100)
    kind = models.CharField(_("kind"), max_length=12, choices=Kind, default=Kind.FILE)
    token = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)  # in its address
    secret = EncryptedTextField(_("signing secret"), blank=True)
    mapping = models.JSONField(_("mapping"), default=dict, blank=True)
    total_is_proof = models.BooleanField(
        _("accept the order total as proof"),
        default=False,
        help_text=_("For orders with no postcode, phone or email. A total is easier to guess."),
    )
    fresh_at = models.DateTimeField(_("latest data"), null=True, editable=False)
    fault = models.TextField(_("latest fault"), blank=True, editable=False)
    # Each order's number, the reason and the day. See `orders.store.left_out`.
    left_out = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("source")
        verbose_name_plural = _("sources")

    def __str__(self) -> str:
        return self.name

    @property
    def webhook_address(self) -> str:
        return settings.PUBLIC_URL + reverse("order-webhook", args=[self.token])

    def left_out_warnings(self) -> list[str]:
        texts = {
            "held": _(
                "News of these orders was not applied, as it would take them back and nothing "
                "shows that it is newer: %(numbers)s. If it is right, send it with a later update "
                "time, or import it from a file."
            ),
            "other_customer": _(
                "These orders are left out, as another customer’s order has the same number: "
                "%(numbers)s. Import them into another shop, or delete the stored ones first."
            ),
        }
        since = (timezone.localdate() - LEFT_OUT_SHOWN).isoformat()
        return [
            text % {"numbers": ", ".join(numbers)}
            for reason, text in texts.items()
            if (numbers := [n for n, why, day in self.left_out if why == reason and day >= since])
        ]

    def would_have_told_until(self, placed_at: datetime | None) -> datetime | None:
        """Up to when we would have heard of a change to one of its orders, if ever."""
        if self.kind != self.Kind.FILE and (connection := getattr(self, "connection", None)):
            return connection.synced_at if connection.can_see(placed_at) else None
        # A sender that retries, and still brings news, has lost none. WooCommerce never retries.
        return self.fresh_at if self.kind in (self.Kind.SHOPIFY, self.Kind.JSON) else None
