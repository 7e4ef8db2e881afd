"""CPU seconds of a back-up, a restore and the check of a release file, and what the helper's modules weigh.

python benchmarks/box.py
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from handspell.appliance import backup
from handspell.system import releases


def timed[T](label: str, work: Callable[[], T]) -> T:
    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    before, result = used(), work()
    print(f"{label:<34}{used() - before:6.2f} s")
    return result


def main(folder: Path) -> None:
    os.environ["HANDSPELL_HOME"] = str(folder)
    (folder / "models").mkdir()
    for megabytes in (0.1, 60):
        (folder / "models/own.tflite").write_bytes(os.urandom(round(megabytes * 1e6)))
        made = timed(f"Back up {megabytes} MB", backup.make_backup)
        timed(f"Restore {megabytes} MB", partial(backup.restore, made))

    key, release = folder / "key", folder / "release"
    release.write_bytes(bytes(250_000_000))
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key], check=True)
    subprocess.run(["ssh-keygen", "-q", "-Y", "sign", "-n", releases.NAMESPACE, "-f", key, release], check=True)
    with release.open("ab") as file:
        file.write(release.with_suffix(".sig").read_bytes())
    keys = [key.with_suffix(".pub").read_text().strip()]
    timed("Check a release of 250 MB", partial(releases.verify_file, release, keys, folder))

    script = "import handspell.system.helper; print(open('/proc/self/statm').read().split()[1])"
    pages = int(subprocess.check_output([sys.executable, "-c", script]))
    print(f"{'The helper, resident':<34}{pages * resource.getpagesize() / 1e6:6.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
