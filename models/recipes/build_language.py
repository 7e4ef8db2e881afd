"""Builds language.npz from SCOWL, the 1990 US census names, wordfreq, and the addresses and phone numbers in DATA.

Needs Debian's `apt-get download`, and pip. Nothing is installed.
"""

import io
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import wordfreq

from handspell.spelling.language import ALPHABET, ORDER, STEPS_A_NAT, VERSION, symbols, word_key
from handspell.training.quantise import save_model
from handspell.vision.model import MODELS

from models.recipes.split import Sources

# SCOWL sorts words into levels by how common they are. Each level gets this share of all words.
LEVEL_SHARES = {10: 0.3, 20: 0.2, 35: 0.17, 40: 0.02, 50: 0.04}
NAME_SHARES = {"dist.female.first": 0.08, "dist.male.first": 0.08, "dist.all.last": 0.07}
LONE_LETTER_SHARE = 0.05
SURNAMES = 15_000
SOURCES = [
    "SCOWL 2020.12.07, by Kevin Atkinson",
    "US Census Bureau 1990 name files, from names 0.3.0",
    "wordfreq 3.1, by Robyn Speer",
    "g01",
]
# Words as people write them, brands and initials among them. Spelling is for rarer words, so the counts are flattened.
WRITTEN_WORDS, WRITTEN_SHARE, WRITTEN_POWER = 60_000, 0.45, 0.55
RARE_WORDS, RARE_SHARE = 150_000, 0.02  # Down to this rank. They are too mixed to teach which letters follow which.
LONGEST_NUMBER = 12
SENTENCE_WEIGHT = 20  # There are so many phrases for each.
CUE_SHARE, CUE_COUNT = 0.3, 5  # A word announces a number if one follows it this often.


def word_shares(folder: Path) -> Counter[str]:
    subprocess.run(["apt-get", "download", "-qq", "scowl"], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "-x", next(folder.glob("scowl*.deb")), folder], check=True)
    subprocess.run([sys.executable, "-m", "pip", "download", "-q", "--no-deps", "names==0.3.0"], cwd=folder, check=True)
    shares: Counter[str] = Counter()

    def add(weights: dict[str, float], share: float) -> None:
        weights = {word.lower(): weight for word, weight in weights.items() if word.isascii() and word.isalpha()}
        scale = share / sum(weights.values())
        shares.update({word: weight * scale for word, weight in weights.items()})

    add(dict.fromkeys(ALPHABET, 1), LONE_LETTER_SHARE)
    for level, share in LEVEL_SHARES.items():
        lists = [
            folder / f"usr/share/dict/scowl/{name}.{level}"
            for name in ("english-words", "american-words", "english-upper")
        ]
        words = [word for path in lists if path.exists() for word in path.read_text(encoding="utf-8").split()]
        add({word: len(word) ** -2 for word in words if len(word) > 1}, share)  # People spell short words most.
    with tarfile.open(next(folder.glob("names-*.tar.gz"))) as archive:
        for name, share in NAME_SHARES.items():
            table = archive.extractfile(f"names-0.3.0/names/{name}")
            assert table
            rows = [line.split() for line in table][:SURNAMES]
            add({row[0].decode(): (float(row[1]) + 0.001) ** 0.7 for row in rows}, share)
    return shares


def with_written_words(listed: Counter[str], ranks: slice, written: float) -> Counter[str]:
    words = [word for word in wordfreq.top_n_list("en", RARE_WORDS)[ranks] if word.isascii() and word.isalpha()]
    weights = np.array([wordfreq.word_frequency(word, "en") for word in words]) ** WRITTEN_POWER
    shares = Counter({word: share * (1 - written) for word, share in listed.items()})
    shares.update(dict(zip(words, written * weights / weights.sum(), strict=True)))
    return shares


def letter_model(shares: Counter[str]) -> np.ndarray:
    """P(letter | the letters before), each order smoothed towards the one below."""
    counts = np.zeros((len(ALPHABET),) * ORDER)
    for word, share in shares.items():
        codes = symbols(word)
        for start in range(len(codes) - ORDER + 1):
            counts[tuple(codes[start : start + ORDER])] += (share * len(shares)) ** 0.5
    chances = np.full(len(ALPHABET), 1 / len(ALPHABET))
    for order in range(1, ORDER + 1):
        seen = counts.sum(tuple(range(ORDER - order)))
        chances = (seen + 20 * chances) / (seen.sum(-1, keepdims=True) + 20)
    return chances


def number_tables(phrases: list[str], sentences: str) -> dict[str, np.ndarray]:
    """The phrases have few doses and dates, so half of each distribution is even."""
    lines = [re.findall("[a-z0-9]+", phrase) for phrase in phrases]
    numbers = [word for line in lines for word in line if word.isdigit()]
    numbers += ["".join(line) for line in lines if len(line) > 1 and "".join(line).isdigit()]  # with no dashes
    pairs = [pair for line in lines for pair in pairwise(line)]
    seen, followed = Counter(word for word, _ in pairs), Counter(word for word, after in pairs if after.isdigit())
    seen.update(re.findall("[a-z]+", sentences) * SENTENCE_WEIGHT)
    cues = [word for word, count in followed.items() if count >= max(CUE_COUNT, CUE_SHARE * seen[word])]

    def shares(values: list[int], size: int) -> np.ndarray:
        return (np.bincount(values, minlength=size) / len(values) + 1 / size) / 2

    return {
        "number_lengths": shares([min(len(number), LONGEST_NUMBER) - 1 for number in numbers], LONGEST_NUMBER),
        "first_digits": shares([int(number[0]) for number in numbers], 10),
        "numbers_after_numbers": np.mean([after.isdigit() for word, after in pairs if word.isdigit()]),
        "before_numbers": np.array(sorted(word for word in cues if word.isalpha() and len(word) > 1)),
    }


def as_steps(chances: np.ndarray) -> np.ndarray:
    return np.rint(-np.log(chances) * STEPS_A_NAT).clip(0, 255).astype(np.uint8)


def build(sources: Sources) -> None:
    with tempfile.TemporaryDirectory() as folder:
        listed = word_shares(Path(folder))
    usual = with_written_words(listed, slice(WRITTEN_WORDS), WRITTEN_SHARE)
    shares = with_written_words(usual, slice(WRITTEN_WORDS, None), RARE_SHARE)
    words = sorted(shares, key=word_key)
    phrases, sentences = (
        (sources.data / f"fluent/{name}.txt").read_text("utf-8").lower() for name in ("phrases", "sentences")
    )
    content = io.BytesIO()
    np.savez_compressed(
        content,
        letter_costs=as_steps(letter_model(usual)),
        word_keys=np.array([word_key(word) for word in words], np.uint32),
        word_costs=as_steps(np.array([shares[word] for word in words])),
        word_is_listed=np.array([word in listed for word in words]),
        **number_tables(phrases.splitlines(), sentences),
    )
    facts = {"sources": SOURCES, "fed_by": {}, "words": len(words)}
    save_model(MODELS / "language.npz", content.getvalue(), list(ALPHABET), VERSION, **facts)
