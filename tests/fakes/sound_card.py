"""A microphone and a loudspeaker for a machine that has none: a PulseAudio server of our own."""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.programs import Program, find
from voiceapp.conversation.audio import SAMPLE_RATE

OUR_FORMAT = ["--raw", "--format=s16le", f"--rate={SAMPLE_RATE}", "--channels=1"]


class SoundCard(Program):
    """A program with `environ` finds these two as its default devices."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="voiceapp-sound-")
        folder = Path(self._folder.name)
        self._socket, self._played = folder / "socket", folder / "played.raw"
        (folder / "devices.pa").write_text(f"""
            load-module module-null-sink sink_name=loudspeaker rate=48000 norewinds=1
            load-module module-null-sink sink_name=mouth rate=48000 norewinds=1
            load-module module-remap-source source_name=microphone master=mouth.monitor
            set-default-sink loudspeaker
            set-default-source microphone
            load-module module-native-protocol-unix socket={self._socket} auth-anonymous=1
        """)
        self.environ = {"PULSE_SERVER": f"unix:{self._socket}"}
        homes = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(folder))
        options = ["-n", "--exit-idle-time=-1", "--realtime=no", "--high-priority=no"]
        command = [find("pulseaudio"), *options, "--file", folder / "devices.pa"]
        super().__init__(command, env=os.environ | homes | self.environ)

    def __enter__(self):
        super().__enter__()
        record = ["parec", *OUR_FORMAT, "--device=loudspeaker.monitor", "--latency-msec=200"]
        self._played.touch()
        self._recorder = subprocess.Popen([*record, self._played], **self.options)
        return self

    def __exit__(self, *_):
        self._recorder.kill()
        self._recorder.wait()
        super().__exit__()
        self._folder.cleanup()

    def is_ready(self):
        return self._socket.exists()

    def speak(self, audio):
        command = ["pacat", *OUR_FORMAT, "--device=mouth"]
        subprocess.run(command, input=audio, check=True, **self.options)

    @property
    def played(self):
        audio = self._played.read_bytes()
        return audio[: len(audio) // 2 * 2]
