from django.dispatch import Signal

# Real orders have arrived and the demo shop is deleted: the rest of the demo should go too.
demo_retired = Signal()

# An order request was filed, or changed its state or owner. Sent with `request`, after the commit.
request_changed = Signal()
