"""The checks behind `voiceapp doctor`. Each says what it found and, if need be, how to mend it."""
