from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "voiceapp.demo"

    def ready(self) -> None:
        from orders.signals import demo_retired
        from voiceapp.demo.loading import remove_documents_and_tools

        demo_retired.connect(remove_documents_and_tools)
