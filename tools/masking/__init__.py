"""Hides card details and callers' proofs in whatever is stored or sent on.

`cards` finds whole card numbers, `values` notes what each other number was said to be, and `shapes`
says which of those are secret. `secrets` finds them again. The `gate` holds what is known of a
call, for texts and for `data` in JSON. `split_emails` joins an address that came over several
turns. `awaited` knows those that were announced. `arguments` keeps cards from tools.
"""

from tools.masking.cards import MASK, known_numbers, without_written_cards
from tools.masking.data import Data, mask_output
from tools.masking.gate import Gate, Source, mask
from tools.masking.passage import Passage

__all__ = [
    "MASK",
    "Data",
    "Gate",
    "Passage",
    "Source",
    "known_numbers",
    "mask",
    "mask_output",
    "without_written_cards",
]
