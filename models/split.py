"""Who in the public recordings may be trained on, and how they are split for cross-validation."""

import json
from pathlib import Path

# They supply every word. s06's licence also forbids derived works.
MEASURED_ONLY = ("v01", "v02", "v03", "s06", "s07")
FOLDS = 5
_SAME_PERSON = {"t04": "p10"}
_OPEN_LICENCES = ("MIT", "Apache", "Public Domain", "CC0", "CC-BY-4.0", "CC BY 4.0")


def may_train_on(signer: str) -> bool:
    return not signer.startswith(MEASURED_ONLY)


def fold_of(signer: str) -> int:
    """Deals the signers out in turn: p01, p02, ... and p14a, p14b, ... Each fold gets one signer of letter clips."""
    signer = _SAME_PERSON.get(signer, signer)
    return (int(signer[1:3]) + "abcde".find(signer[3:] or "a") + (3 if signer == "v05" else 0)) % FOLDS


def is_distilled_on(signer: str) -> bool:
    """Whose photos the live landmark network sees. The others show what it loses."""
    return signer == "p08" or fold_of(signer) < 3


def openly_licensed(data: Path) -> set[str]:
    """The sources under a permissive licence. t04 is left out: it probably holds p10's GPL photos."""
    sources = json.loads((data / "sources.json").read_bytes())
    return {name for name, facts in sources.items() if facts["licence"].startswith(_OPEN_LICENCES)} - {"t04"}
