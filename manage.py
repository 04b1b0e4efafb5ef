#!/usr/bin/env python
from voiceapp.cli import main

if __name__ == "__main__":
    main()
