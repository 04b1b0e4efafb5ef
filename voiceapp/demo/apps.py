from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "voiceapp.demo"

    def ready(self) -> None:
        from orders.signals import demo_retired, demo_retiring
        from voiceapp.demo.inheritance import pass_on_rules
        from voiceapp.demo.loading import remove_documents_and_tools

        demo_retiring.connect(pass_on_rules)
        demo_retired.connect(remove_documents_and_tools)
