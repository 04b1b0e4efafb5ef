"""The one audio format inside the product: 24 kHz mono PCM16. Transports convert at the edge."""

SAMPLE_RATE = 24_000
BYTES_PER_SECOND = 2 * SAMPLE_RATE


def seconds(audio: bytes) -> float:
    return len(audio) / BYTES_PER_SECOND
