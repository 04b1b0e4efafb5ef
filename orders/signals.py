from django.dispatch import Signal

# The demo shop is about to be deleted, and the rest of the demo should go too. Sent with `demo`,
# and `heir`: the shop whose first orders have arrived, if that is why.
demo_retired = Signal()

# A case was filed, or changed its state or owner. Sent with `case`, after the commit.
case_changed = Signal()
