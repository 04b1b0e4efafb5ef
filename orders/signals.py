from django.dispatch import Signal

# Real orders have arrived and the demo shop is deleted: the rest of the demo should go too.
demo_retired = Signal()

# A case was filed, or changed its state or owner. Sent with `case`, after the commit.
case_changed = Signal()
