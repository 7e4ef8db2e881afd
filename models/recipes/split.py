"""Who in the public recordings may be trained on, and how they are split for cross-validation."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from handspell.training.examples import FLUENT_SIGNERS

# They supply every word, and half of the talk. The terms of s06, d01 and d02 also forbid training.
MEASURED_ONLY = ("v01", "v02", "v03", "s06", "s07", "d01", "d02", "n01-108", "n01-208")
FOLDS = 5
_SAME_PERSON = {"t04": "p10"}
_OPEN_LICENCES = ("MIT", "Apache", "Public Domain", "CC0", "CC-BY-4.0", "CC BY 4.0")


def may_train_on(signer: str) -> bool:
    return not signer.startswith(MEASURED_ONLY)


def source_of(signer: str) -> str:
    return "g01" if signer.startswith(FLUENT_SIGNERS) else "rendered" if signer.startswith("rendered") else signer[:3]


def fold_of(signer: str) -> int:
    """Deals the signers out in turn: p01, p02, ... and p14a, p14b, ... Each fold gets one signer of letter clips."""
    signer = _SAME_PERSON.get(signer, signer)
    if signer.startswith(FLUENT_SIGNERS):
        return int(signer.removeprefix(FLUENT_SIGNERS)) % FOLDS
    return (int(signer[1:3]) + "abcde".find(signer[3:] or "a") + (3 if signer == "v05" else 0)) % FOLDS


def is_distilled_on(signer: str) -> bool:
    """Whose photos the live landmark network sees. The others show what it loses."""
    return signer == "p08" or fold_of(signer) < 3


@dataclass(frozen=True)
class Sources:
    """The folder of recordings, and which of them a build may use."""

    data: Path
    open_only: bool = False

    def allows(self, signer: str) -> bool:
        return may_train_on(signer) and (not self.open_only or source_of(signer) in self._openly_licensed)

    def photos(self) -> list[Path]:
        return sorted(path for path in self.data.glob("photos/*/*/*.jpg") if self.allows(path.parts[-3]))

    @cached_property
    def _openly_licensed(self) -> set[str]:
        """t04 is left out: it probably holds p10's GPL photos."""
        sources = json.loads((self.data / "sources.json").read_bytes())
        return {name for name, facts in sources.items() if facts["licence"].startswith(_OPEN_LICENCES)} - {"t04"}
