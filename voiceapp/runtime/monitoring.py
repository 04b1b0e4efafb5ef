"""What a load balancer and Prometheus ask of each server."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from redis import Redis, RedisError

from voiceapp.runtime.database import is_in_place
from voiceapp.runtime.disk import disk_problem
from voiceapp.runtime.stopping import draining


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    checks = {
        "accepting": not draining.is_set(),
        "database": is_in_place(),
        "disk": not disk_problem(),
    }
    if settings.REDIS_URL:
        checks["redis"] = _redis_answers()
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        raise Http404
    return HttpResponse(generate_latest(), content_type=CONTENT_TYPE_LATEST)


def _redis_answers() -> bool:
    try:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=2, retry=None) as redis:
            return bool(redis.ping())
    except RedisError:
        return False
