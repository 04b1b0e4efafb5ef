from django.urls import path

from orders.sources import webhook

urlpatterns = [path("<uuid:token>/", webhook.receive, name="order-webhook")]
