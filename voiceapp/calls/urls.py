from django.urls import path

from voiceapp.calls import phone, views

urlpatterns = [path("api/calls/", views.start_call, name="start-call"), *phone.urlpatterns]
