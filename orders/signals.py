from django.dispatch import Signal

# The demo shop is about to be deleted. Sent with `demo`, and `heir`: the shop whose first orders
# have arrived, if that is why.
demo_retiring = Signal()

# The demo shop is deleted: the rest of the demo should go too.
demo_retired = Signal()

# A case was filed, changed or added to. Sent with `case`, after the commit.
case_changed = Signal()

# Orders or customers, whichever is the sender, may have a new name or phone number, written
# without `save`. Sent with their `ids`, inside the transaction.
details_changed = Signal()
