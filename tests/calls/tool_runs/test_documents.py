from django.core.management import call_command

from voiceapp.calls.agents import warmup

CARE = "# Care\n\n## Suede\n\nClean suede with a soft dry brush, and never with water.\n"


def test_the_built_in_engine_asks_the_documents_before_it_gives_up(dial, agent, tmp_path):
    (tmp_path / "care.md").write_text(CARE)
    call_command("import_documents", tmp_path / "care.md")
    agent.provider = "builtin"
    agent.save()
    warmup.prepare(warmup.profiles(agent)[0])
    caller = dial()

    assert "soft dry brush" in caller.ask("How do I clean suede?")
    assert "not something I know" in caller.ask("How do I boil an egg?")
