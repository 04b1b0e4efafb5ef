from typing import Any

from django.apps import apps
from django.core.management.base import BaseCommand
from django.db import transaction

from tools.fields import EncryptedTextField


class Command(BaseCommand):
    help = "Stores every secret under the first encryption key, so that the others can go."

    @transaction.atomic
    def handle(self, **_: Any) -> None:
        count = 0
        for model in apps.get_models():
            for field in model._meta.local_fields:
                if isinstance(field, EncryptedTextField):
                    rows = model._default_manager.select_for_update().exclude(**{field.name: ""})
                    for pk, secret in rows.values_list("pk", field.name):
                        count += rows.filter(pk=pk).update(**{field.name: secret})
        self.stdout.write(f"Secrets stored under the first key: {count}.")
