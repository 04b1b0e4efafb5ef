import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from voiceapp.calls.entry.admission import CallRefused
from voiceapp.calls.management.arguments import agent_named
from voiceapp.calls.scripted.caller import BadScript, ScriptedTurn, as_json, make_call
from voiceapp.calls.scripted.rehearsal import Rehearsal, read_rehearsals


class Command(BaseCommand):
    help = "Plays saved test calls. They stay out of reports, and change nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.jsonl")
        parser.add_argument("--agent", metavar="SLUG")
        parser.add_argument("--json", action="store_true", help="print each call as one line")

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            passed = [self._play(*each, options) for each in read_rehearsals(file)]
        except (BadScript, CallRefused) as error:
            raise CommandError(error, returncode=2) from None
        if not all(passed):
            raise CommandError(f"{passed.count(False)} of {len(passed)} calls failed.")
        if not options["json"]:
            self.stdout.write(f"{len(passed)} of {len(passed)} calls passed.")

    def _play(
        self, rehearsal: Rehearsal, turns: list[ScriptedTurn], options: dict[str, Any]
    ) -> bool:
        report = make_call(
            agent_named(options["agent"]),
            turns,
            language=rehearsal.lang,
            email=rehearsal.email,
            is_rehearsal=True,
        )
        faults = rehearsal.expect.faults(report)
        if unplayed := len(turns) - len(report.turns):
            faults.append(f"ended with {unplayed} of the turns still to come")
        if options["json"]:
            line = as_json(report, rehearsal.name) | {"faults": faults}
            self.stdout.write(json.dumps(line, ensure_ascii=False))
            return not faults
        self.stdout.write(f"{'FAIL' if faults else 'ok  '}  {rehearsal.name or rehearsal.turns[0]}")
        for fault in faults:
            self.stdout.write(f"      It {fault}.")
        for turn in report.turns if faults else []:
            self.stdout.write(f"      You:   {turn.heard}\n      Agent: {turn.said}")
        return not faults
