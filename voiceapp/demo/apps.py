from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "voiceapp.demo"

    def ready(self) -> None:
        from orders.signals import demo_retired
        from voiceapp.demo.loading import remove_the_rest

        demo_retired.connect(remove_the_rest)
