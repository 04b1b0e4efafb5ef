"""What orders does when the rest of the product calls on it."""

from typing import Any

from django.dispatch import receiver

from orders import privacy
from tools.signals import sweeping


@receiver(sweeping)
def sweep(**_: Any) -> None:
    privacy.drop_expired()
