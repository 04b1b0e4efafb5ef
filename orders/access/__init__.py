"""Who may hear about which order: lookup, proofs, and the limits on guessing."""
