"""Benchmarks of the built-in engine: synthesised callers, in real time, on the real socket."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
django.setup()
