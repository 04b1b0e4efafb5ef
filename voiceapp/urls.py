from django.contrib import admin
from django.urls import include, path

from voiceapp.desk.views.rating import rate_call
from voiceapp.runtime import monitoring

urlpatterns = [
    path("healthz", monitoring.health),
    path("metrics", monitoring.metrics),
    path("admin/try/", include("voiceapp.onboarding.trial")),
    path("admin/", admin.site.urls),
    path("desk/", include("voiceapp.desk.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("webhooks/", include("orders.urls")),
    path("api/ratings/<token>/", rate_call, name="rate-call"),
    path("", include("voiceapp.calls.urls")),
    path("", include("voiceapp.call_page")),
]
