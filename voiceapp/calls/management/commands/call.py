import json
import wave
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from tools.results import Error
from voiceapp.calls.entry.admission import CallRefused
from voiceapp.calls.management.arguments import agent_named
from voiceapp.calls.scripted.caller import BadScript, Exchange, as_json, make_call, read_turn
from voiceapp.conversation.audio import SAMPLE_RATE


class Command(BaseCommand):
    help = "Makes a call from the terminal, through the real session."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("turns", nargs="+", metavar="TURN", help="text, or a WAV file")
        parser.add_argument("--agent", metavar="SLUG")
        parser.add_argument("--lang", choices=dict(settings.LANGUAGES))
        parser.add_argument("--as", dest="email", help="call as this signed-in customer")
        parser.add_argument("--out", type=Path, metavar="FILE.wav", help="save what is heard")
        parser.add_argument("--json", action="store_true", help="print the call as one line")

    def handle(self, *, turns: list[str], out: Path | None, **options: Any) -> None:
        if out and (out.is_dir() or not out.parent.is_dir()):
            raise CommandError(f"{out} cannot be written: name a file in a folder that exists.")
        try:
            report = make_call(
                agent_named(options["agent"]),
                [read_turn(turn) for turn in turns],
                language=options["lang"],
                email=options["email"],
                on_exchange=(lambda _: None) if options["json"] else self._print,
            )
        except (BadScript, CallRefused) as error:
            raise CommandError(error) from None
        if options["json"]:
            self.stdout.write(json.dumps(as_json(report), ensure_ascii=False))
        if out:
            with wave.open(str(out), "wb") as file:
                file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                file.writeframes(report.audio)
        if report.call.failure:
            raise CommandError(f"The call failed. {report.call.failure}")
        if unsaid := len(turns) - len(report.turns):
            self.stderr.write(f"The agent left the call with {unsaid} of your turns still to come.")

    def _print(self, exchange: Exchange) -> None:
        self.stdout.write(f"You:   {exchange.heard or '(no words were heard)'}")
        for run in exchange.tools:
            arguments = json.dumps(run.arguments, ensure_ascii=False)
            outcome = run.result.code if isinstance(run.result, Error) else "ok"
            self.stdout.write(f"       {run.name} {arguments}: {outcome}, {run.duration_ms} ms")
        wait = "" if exchange.answer_ms is None else f"  [{exchange.answer_ms} ms]"
        self.stdout.write(f"Agent: {exchange.said}{wait}")
