from django.urls import path

from voiceapp.calls.entry import api, twilio_webhooks

urlpatterns = [path("api/calls/", api.start_call, name="start-call"), *twilio_webhooks.urlpatterns]
