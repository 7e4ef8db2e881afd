"""An `aplay` that keeps what it plays, and can lose its card or never return. espeak-ng stays real."""

import os

SCRIPT = """#!/bin/sh
cd "$(dirname "$0")" || exit 2
[ "$1 $2" = "-q -D" ] && [ $# = 3 ] || { echo "aplay: unrecognized option" >&2; exit 1; }
[ -e missing ] && { echo "aplay: main:831: audio open error: No such file or directory" >&2; exit 1; }
echo "$3" > device
cat > "$$.wav"
echo "$$" >> played
[ -e hung ] && exec sleep 60
exit 0
"""


class SoundCard:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "played").touch()
        (folder / "aplay").write_text(SCRIPT)
        (folder / "aplay").chmod(0o755)
        self.search_path = f"{folder}{os.pathsep}{os.environ['PATH']}"

    def fail(self, how=None):
        """`how` is "missing", "hung", or None to work again."""
        for fault in ("missing", "hung"):
            (self.folder / fault).unlink(missing_ok=True)
        if how:
            (self.folder / how).touch()

    def players(self):
        return [int(process) for process in (self.folder / "played").read_text().split()]

    def sounds(self):
        """Each WAV played, leaving out the moments of silence that test a speaker."""
        played = [(self.folder / f"{process}.wav").read_bytes() for process in self.players()]
        return [wav for wav in played if len(wav) > 1000]
