"""Settings, all read from the environment. docs/settings.md explains each variable."""

import json
import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import dj_database_url
import platformdirs
from csp.constants import NONE, SELF, UNSAFE_EVAL, UNSAFE_INLINE

from tools.language import DEFAULT_LANGUAGE, packs
from voiceapp.admin_theme import UNFOLD  # noqa: F401
from voiceapp.runtime import data_directory
from voiceapp.runtime.environment import listed, one_of, positive, setting
from voiceapp.runtime.keys import keys
from voiceapp.runtime.mail_server import mail_server, sender

PACKAGE_DIR = Path(__file__).resolve().parent

# These libraries report usage to their makers unless told not to before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Our matrices are small: more threads would only take cores from the speech models.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The installation

DATA_DIR = data_directory.location()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
MEDIA_ROOT = DATA_DIR / "uploads"
MODELS_DIR = setting("VOICEAPP_MODELS_DIR", platformdirs.user_cache_path("voiceapp"))
DEBUG = setting("VOICEAPP_DEBUG", "0", one_of("0", "1")) == "1"
SHOP_NAME = setting("VOICEAPP_SHOP_NAME", "")
TIME_ZONE = setting("VOICEAPP_TIME_ZONE", "UTC", lambda name: ZoneInfo(name).key)
LANGUAGE_CODE = DEFAULT_LANGUAGE
LANGUAGES = [("en", "English"), ("fr", "Français")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
SECRET_KEY, *SECRET_KEY_FALLBACKS = keys("secret", DATA_DIR / "keys", 48)
ENCRYPTION_KEYS = keys("encryption", DATA_DIR / "keys", 32)
IDENTITY_KEYS = keys("identity", DATA_DIR / "keys", 48)

# Providers. Addresses that receive a key come from here and nowhere else.

PROVIDER = setting("VOICEAPP_PROVIDER", "builtin", one_of("builtin", "xai", "openai"))
XAI_API_KEY = setting("XAI_API_KEY", "")
XAI_API_URL = setting("XAI_API_URL", "https://api.x.ai/v1")
XAI_REALTIME_URL = setting("XAI_REALTIME_URL", "wss://api.x.ai/v1/realtime")
XAI_REALTIME_MODEL = setting("XAI_REALTIME_MODEL", "grok-voice-3.0")
XAI_SEARCH_MODEL = setting("XAI_SEARCH_MODEL", "grok-4.20-0309-non-reasoning")
XAI_CONNECTION_MINUTES = setting("XAI_CONNECTION_MINUTES", 120.0, positive)
# A new account takes ten connections at once, and one is kept for rendering clips.
XAI_MAX_CALLS = setting("XAI_MAX_CALLS", setting("VOICEAPP_MAX_CALLS", 9))
XAI_PRICES = {"minute": 0.08, "item": 0.004} | setting("XAI_PRICES", {}, json.loads)
OPENAI_API_KEY = setting("OPENAI_API_KEY", "")
OPENAI_API_URL = setting("OPENAI_API_URL", "https://api.openai.com/v1")
OPENAI_REALTIME_URL = setting("OPENAI_REALTIME_URL", "wss://api.openai.com/v1/realtime")
OPENAI_REALTIME_MODEL = setting("OPENAI_REALTIME_MODEL", "gpt-realtime-2.1")
OPENAI_TRANSCRIPTION_MODEL = setting("OPENAI_TRANSCRIPTION_MODEL", "gpt-transcribe")
OPENAI_CONNECTION_MINUTES = setting("OPENAI_CONNECTION_MINUTES", 60.0, positive)
OPENAI_MAX_CALLS = setting("OPENAI_MAX_CALLS", float("inf"))
OPENAI_PRICES = {  # dollars for a million tokens
    "audio_in": 32,
    "audio_out": 64,
    "text_in": 4,
    "text_out": 24,
    "cached_in": 0.4,
} | setting("OPENAI_PRICES", {}, json.loads)
LLM_URL = setting("VOICEAPP_LLM_URL", "")
LLM_MODEL = setting("VOICEAPP_LLM_MODEL", "")
LLM_API_KEY = setting("VOICEAPP_LLM_API_KEY", "")
RECOGNISERS, VOICES = (
    {
        code: setting(
            f"VOICEAPP_{model}_{code}".upper(), packs.read(code, f"speech.models.{model}"), str
        )
        for code, _name in LANGUAGES
    }
    for model in ("recogniser", "voice")
)
TWILIO_AUTH_TOKEN = setting("TWILIO_AUTH_TOKEN", "")
TWILIO_SHARED_KEY_SECRET = setting("TWILIO_SHARED_KEY_SECRET", "")

# Tools and orders

TOOL_MODULES = listed(setting("VOICEAPP_TOOL_MODULES", ""))
ALLOWED_PRIVATE_HOSTS = listed(setting("VOICEAPP_ALLOWED_PRIVATE_HOSTS", ""))
SEARXNG_URL = setting("VOICEAPP_SEARXNG_URL", "")

# Limits

MAX_CALLS = setting("VOICEAPP_MAX_CALLS", 50)
MAX_BUILTIN_CALLS = setting("VOICEAPP_MAX_BUILTIN_CALLS", 5 * (os.cpu_count() or 1))
MAX_CALL_MINUTES = setting("VOICEAPP_MAX_CALL_MINUTES", 30.0, positive)
MAX_IDLE_SECONDS = setting("VOICEAPP_MAX_IDLE_SECONDS", 90.0, positive)
MAX_QUEUE_SECONDS = setting("VOICEAPP_MAX_QUEUE_SECONDS", 180.0)
PAID_MINUTES_PER_DAY = setting("VOICEAPP_PAID_MINUTES_PER_DAY", 600.0)
CALLS_PER_MINUTE_PER_IP = setting("VOICEAPP_CALLS_PER_MINUTE_PER_IP", 10)
# A higher rate says that many callers share an address, so its other limits rise with it.
MAX_CALLS_PER_IP = setting(
    "VOICEAPP_MAX_CALLS_PER_IP", CALLS_PER_MINUTE_PER_IP if CALLS_PER_MINUTE_PER_IP > 10 else 4
)
PAID_MINUTES_PER_DAY_PER_IP = setting(
    "VOICEAPP_PAID_MINUTES_PER_DAY_PER_IP",
    PAID_MINUTES_PER_DAY * max(CALLS_PER_MINUTE_PER_IP, 10) / 50,
)
RETENTION_DAYS = setting("VOICEAPP_RETENTION_DAYS", 90)
DRAIN_SECONDS = setting("VOICEAPP_DRAIN_SECONDS", 60.0)

# Database, queue and channel layer

DATABASE_THREADS = 8
RUNS_PER_TOOL = max(100, 2 * MAX_CALLS)  # at once, in one process
TOOL_THREADS = 20 * RUNS_PER_TOOL  # in each pool. One is made only when none is idle
_EMBEDDED: Any = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / data_directory.DATABASE_FILE,
}
DATABASES = {"default": setting("DATABASE_URL", _EMBEDDED, dj_database_url.parse)}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Without IMMEDIATE, a transaction that reads and then writes fails under contention.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
        "PRAGMA secure_delete=ON",
    }
    DATABASES["default"]["CONN_MAX_AGE"] = None
else:
    DATABASES["default"]["ENGINE"] = "voiceapp.runtime.postgresql"
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        "min_size": 2,
        "max_size": setting("VOICEAPP_DATABASE_CONNECTIONS", 20),
        "timeout": 3,
        "reconnect_timeout": 5,  # or the pause between tries grows to minutes
    }
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = setting("REDIS_URL", "")
CHANNEL_LAYERS = {
    # The other Redis layer closes idle sockets and does not survive a restart of Redis.
    "default": {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL]},
    }
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}
}
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT = None if REDIS_URL else "voiceapp.runtime.broker:Transport"
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.01}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULE: dict[str, Any] = {
    task.rpartition(".")[2]: {"task": task, "schedule": every_s, "options": {"expires": 60}}
    for task, every_s in {
        "voiceapp.calls.tasks.sweep": 60,
        "voiceapp.calls.tasks.close_dead_calls": 5,
        "orders.tasks.resume_imports": 5,
        "orders.tasks.poll_shops": 5,
        "tools.tasks.resume_indexing": 5,
    }.items()
}
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "beat")
CELERY_TASK_DEFAULT_QUEUE = "background"
CELERY_TASK_QUEUES: dict[str, dict[str, str]] = {
    name: {"routing_key": name} for name in ("tools", "background")
}
CELERY_TASK_ROUTES = {  # what must not wait behind an import
    task: {"queue": "tools"}
    for task in (
        "voiceapp.calls.tasks.run_tool",
        "orders.tasks.send_*",
        "voiceapp.mail.tasks.send_*",
        "orders.tasks.reread_order",
        "orders.tasks.carry_out",
        *(job["task"] for job in CELERY_BEAT_SCHEDULE.values()),
    )
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = TOOL_THREADS
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

# The web

PUBLIC_URL = setting("VOICEAPP_PUBLIC_URL", "").rstrip("/")
TRUSTED_PROXIES = listed(setting("VOICEAPP_TRUSTED_PROXIES", ""))
METRICS_TOKEN = setting("VOICEAPP_METRICS_TOKEN", "")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *listed(setting("VOICEAPP_ALLOWED_HOSTS", ""))]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]

INSTALLED_APPS = [
    "voiceapp",
    "voiceapp.calls",
    "voiceapp.demo",
    "voiceapp.desk",
    "voiceapp.mail",
    "voiceapp.ready_made",
    "orders",
    "tools",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "csp",
]
MIDDLEWARE = [
    "voiceapp.runtime.middleware.explain_unlisted_proxy",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "voiceapp.runtime.middleware.admin_content_policy",
    "voiceapp.runtime.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "voiceapp.urls"
ASGI_APPLICATION = "voiceapp.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the templates inside the package, a checkout beside it.
        "DIRS": [
            PACKAGE_DIR / "templates"
            if (PACKAGE_DIR / "templates").exists()
            else PACKAGE_DIR.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000  # an MCP server's form has a dozen for each of its tools
STATIC_URL = "/static/"
SERVESTATIC_USE_FINDERS = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}
# The admin's theme evaluates Alpine expressions and sets styles inline. Inline scripts stay out.
ADMIN_CONTENT_SECURITY_POLICY = {
    "script-src": [SELF, UNSAFE_EVAL],
    "style-src": [SELF, UNSAFE_INLINE],
}

EMAIL_SERVER: Any = setting("EMAIL_URL", None, mail_server)
EMAIL_FROM = setting("VOICEAPP_EMAIL_FROM", "", sender)
DEFAULT_FROM_EMAIL = EMAIL_FROM or f"voiceapp@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"

LOGIN_URL = "desk:sign-in"
LOGIN_REDIRECT_URL = "/desk/"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "desk/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_ADMIN = False

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"call": {"()": "voiceapp.runtime.logs.CallFilter"}},
    "formatters": {
        "plain": {
            "()": "voiceapp.runtime.logs.PrivateFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s call=%(call)s %(message)s",
        }
    },
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["call"]}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "voiceapp": {
            "level": setting("VOICEAPP_LOG_LEVEL", "warning", one_of("info", "warning")).upper()
        },
    },
}
