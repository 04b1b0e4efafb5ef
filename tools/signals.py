from django.dispatch import Signal

# Sent at start and every minute. Each app retries its pending work and drops what has expired.
sweeping = Signal()
