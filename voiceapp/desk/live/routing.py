from django.urls import path

from voiceapp.desk.live.consumer import DeskConsumer

socket_patterns = [path("desk/socket/", DeskConsumer.as_asgi())]
