"""Where the helper's files are, and how it runs a program: with a list of arguments, never through a shell."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handspell.system.actions import HelperError


@dataclass(frozen=True)
class Places:
    """The service can write to none of these."""

    root: Path = Path("/")

    @property
    def state(self) -> Path:
        return self.root / "var/lib/handspell-helper"

    @property
    def boot(self) -> Path:
        return self.root / "boot/firmware"

    @property
    def release(self) -> Path:
        return self.root / "opt/handspell/current"


def run(*command: str | Path, timeout: float = 20, **options: Any) -> str:
    """What it printed. Its last line of complaint becomes the HelperError."""
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | options
    try:
        done = subprocess.run(command, stderr=subprocess.PIPE, errors="replace", timeout=timeout, **options)
    except subprocess.TimeoutExpired as error:
        raise HelperError(f"{Path(command[0]).name} took longer than {timeout:g} s.") from error
    except OSError as error:
        raise HelperError(f"{Path(command[0]).name}: {error.strerror}.") from error
    if done.returncode:
        raise HelperError(done.stderr.strip().rpartition("\n")[2][:300] or f"{Path(command[0]).name} failed.")
    return done.stdout or ""
