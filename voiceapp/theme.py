"""The admin's look and navigation."""

UNFOLD = {"SITE_TITLE": "voiceapp", "SITE_HEADER": "voiceapp"}
