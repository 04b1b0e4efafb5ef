"""Telling speech that was too loud for its microphone. Whisper loses digits in it."""

import numpy as np

AUDIBLE = 0.1  # of the largest sample
# Resampling leaves ripples and spikes on a peak that was cut flat.
PEAK_QUANTILE, NEAR_THE_PEAK = 0.95, 0.75
CLIPPED_SHARE = 0.33  # clean speech has about 0.15 of its samples that near


def is_clipped(samples: np.ndarray) -> bool:
    """Told by its shape and not its level, which a line may lower afterwards."""
    sizes = np.abs(samples)
    sizes = sizes[sizes > AUDIBLE * sizes.max(initial=0)]
    if not len(sizes):
        return False
    return bool(np.mean(sizes > NEAR_THE_PEAK * np.quantile(sizes, PEAK_QUANTILE)) > CLIPPED_SHARE)
