"""Builds assets/completions.txt: the commonest words of wordfreq that SCOWL or the census names also list.

Run it in the training environment: python -m models.recipes.build_completions
"""

import re
import tempfile
from pathlib import Path

import wordfreq

import handspell

from models.recipes.build_language import word_shares

WORDS, SHORTEST = 20_000, 4
# One slip of the finger would say these aloud. They can still be spelled.
_NEVER_OFFERED = re.compile(
    r"fuck|shit|cunt|^nigg|^fag|bitch|whore|slut|asshole|^(cock|dick|piss|twat|chink|spic|coon|dyke|retard)(s|ed)?$"
)


def build() -> None:
    with tempfile.TemporaryDirectory() as folder:
        listed = word_shares(Path(folder))
    words = [x for x in wordfreq.iter_wordlist("en") if x in listed and len(x) >= SHORTEST]
    offered = [word for word in words if not _NEVER_OFFERED.search(word)][:WORDS]
    (Path(handspell.__file__).parent / "assets/completions.txt").write_text("\n".join(offered) + "\n", "utf-8")


if __name__ == "__main__":
    build()
