from django.urls import path

from voiceapp.calls import views

urlpatterns = [path("api/calls/", views.start_call, name="start-call")]
