"""The product's settings, on a data directory that is thrown away, and with no real key."""

import atexit
import os
import shutil
import tempfile

SERVICES = ("XAI_", "OPENAI_", "TWILIO_", "EMAIL_")
for name in [name for name in os.environ if name.startswith(SERVICES)]:
    del os.environ[name]
os.environ["VOICEAPP_DATA_DIR"] = tempfile.mkdtemp(prefix="voiceapp-test-")
os.environ["VOICEAPP_CALLS_PER_MINUTE_PER_IP"] = "1000"
atexit.register(shutil.rmtree, os.environ["VOICEAPP_DATA_DIR"], ignore_errors=True)

from voiceapp.settings import *  # noqa: E402, F403
from voiceapp.settings import DATA_DIR, DATABASES, LOGGING  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory: calls use the database from many threads.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
SERVESTATIC_AUTOREFRESH = True  # or each test client would list every static file
XAI_MAX_CALLS = 50
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LOGGING["formatters"]["plain"]["()"] = "logging.Formatter"  # failures show their text
