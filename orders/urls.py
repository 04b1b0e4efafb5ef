from django.urls import path

from orders.webhooks import incoming

urlpatterns = [path("<uuid:token>/", incoming.receive, name="order-webhook")]
