"""A call's address, as limits count it: an IP address, an IPv6 /64 or a calling number."""

WITHHELD = "withheld"  # the address of every phone call that shows no number


def shares_of(address: str) -> int:
    """How many callers' allowances an address has.

    Withheld numbers cannot be told apart. Together they get more than one caller does, so that
    one who reaches a caller's limit does not stop the rest, but never all that there is.
    """
    return 2 if address == WITHHELD else 1
