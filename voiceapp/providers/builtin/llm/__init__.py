"""Leaving the dialogue to a language model."""
