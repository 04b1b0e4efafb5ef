"""The language packs and the text models. It imports nothing else of ours."""

# `settings.LANGUAGE_CODE`, for code that must also work where Django is not set up.
DEFAULT_LANGUAGE = "en"
