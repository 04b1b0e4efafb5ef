from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from tools.fields import encrypted_fields, with_unreadable_secrets


class Command(BaseCommand):
    help = "Stores every secret under the first encryption key, so that the others can go."

    def handle(self, **_: Any) -> None:
        self.stdout.write(f"Secrets stored under the first key: {_reencrypt()}.")
        if names := with_unreadable_secrets():
            raise CommandError(f"Left as they were, as no key opens them: {', '.join(names)}.")


@transaction.atomic
def _reencrypt() -> int:
    count = 0
    for model, fields in encrypted_fields():
        rows = model._default_manager.select_for_update()
        for field in fields:
            for pk, secret in rows.values_list("pk", field):
                if secret:
                    count += rows.filter(pk=pk).update(**{field: secret})
    return count
