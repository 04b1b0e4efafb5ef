"""Hosted voices: one client of the realtime protocol, and a dialect for each of xAI and OpenAI."""
