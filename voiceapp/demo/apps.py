from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "voiceapp.demo"

    def ready(self) -> None:
        from orders.signals import demo_retired
        from voiceapp.demo.loading import remove_tools_and_policies

        demo_retired.connect(remove_tools_and_policies)
