"""A box for a secret, which a form's error neither shows nor loses."""

from typing import Any

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminPasswordWidget

from tools.fields import decrypt, encrypt

_KEPT_S = 3600
_MARK = "typed in a form:"  # so that a secret from the database cannot be posted as one


class SecretInput(UnfoldAdminPasswordWidget):
    """What was typed goes back to the browser encrypted, and counts unless it is typed over."""

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"autocomplete": "new-password", **(attrs or {})})

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        if not value:
            return super().render(name, None, attrs, renderer)
        kept = {"placeholder": _("Kept as you typed it"), "required": False}
        box = super().render(name, None, (attrs or {}) | kept, renderer)
        hidden = '{}<input type="hidden" name="{}_kept" value="{}">'
        return format_html(hidden, box, name, encrypt(_MARK + value))

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        kept = decrypt(data.get(f"{name}_kept", ""), within_s=_KEPT_S) or ""
        return data.get(name) or (kept.removeprefix(_MARK) if kept.startswith(_MARK) else "")
