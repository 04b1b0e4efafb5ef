"""From the engine's sentences to audio and captions."""
