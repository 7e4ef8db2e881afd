"""Scores spelled words: how much is wrong, in what ways, and how often a wrong word is said aloud."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from handspell.evaluation.scoring import DICTIONARY, Result

Figures = dict[str, Any]
_RESAMPLINGS = 2000
_FEWEST_SIGNERS = 3


def character_error(pairs: Iterable[tuple[str, str]]) -> Figures:
    """For (spelled, read) pairs. A wrong or missing space is an error like any other."""
    pairs = list(pairs)
    errors, characters = sum(Levenshtein.distance(*pair) for pair in pairs), sum(len(wanted) for wanted, _ in pairs)
    return {
        "total": len(pairs),
        "right": sum(wanted == read for wanted, read in pairs),
        "characters": characters,
        "errors": errors,
        "character_error_rate": errors / characters if characters else None,
    }


def _pair(result: Result, text: str) -> tuple[str, str]:
    """The pause in a dictionary's entry of two words may be read as a space or not."""
    space = "" if result.part == DICTIONARY else " "
    return result.recording.text.replace(" ", space), text.replace(" ", space)


def said_error(results: Sequence[Result]) -> Figures:
    """An unsure word counts as unread."""
    return character_error(_pair(result, result.text) for result in results)


def kinds_of_error(pairs: Iterable[tuple[str, str]]) -> Figures:
    kinds, swaps = Counter[str](), Counter[str]()
    doubles = doubles_read = 0
    for spelled, read in pairs:
        doubled = Counter(a for a, b in pairwise(spelled) if a == b)
        doubles += doubled.total()
        doubles_read += (doubled & Counter(a for a, b in pairwise(read) if a == b)).total()
        if not read:
            kinds["word not read"] += 1
            continue
        for edit in Levenshtein.editops(spelled, read):
            kind, place, read_place = edit.tag, edit.src_pos, edit.dest_pos
            if kind == "replace":
                kinds["wrong letter"] += 1
                swaps[f"{spelled[place]} as {read[read_place]}"] += 1
            elif kind == "insert":
                kinds["word split" if read[read_place] == " " else "extra letter"] += 1
            elif spelled[place] in spelled[max(place - 1, 0) : place] + spelled[place + 1 : place + 2]:
                kinds["double lost"] += 1
            else:
                kinds["letter lost" if place else "first letter lost"] += 1
    return {"kinds": dict(kinds.most_common()), "swaps": dict(swaps.most_common()), "doubles": [doubles_read, doubles]}


def _interval(results: Sequence[Result]) -> list[float] | None:
    """95% of the character error, by drawing whole signers: one person's words are no independent samples."""
    by_signer = defaultdict(list)
    for result in results:
        by_signer[result.recording.signer].append(result)
    counts = np.array([(own["errors"], own["characters"]) for own in map(said_error, by_signer.values())])
    if len(counts) < _FEWEST_SIGNERS:
        return None
    errors, characters = np.random.default_rng(0).choice(counts, (_RESAMPLINGS, len(counts))).sum(1).T
    interval: list[float] = np.quantile(errors / np.maximum(characters, 1), [0.025, 0.975]).tolist()
    return interval


def word_figures(results: Sequence[Result]) -> Figures:
    shown = [_pair(result, " ".join(word.text for word in result.words)) for result in results]
    said = [(word, result.recording.text) for result in results for word in result.words if word.kind == "word"]
    return said_error(results) | {
        "interval": _interval(results),
        "said": len(said),
        "wrong_said": sum(word.text not in (label.replace(" ", ""), *label.split()) for word, label in said),
        "unsure": sum(word.kind == "unsure" for result in results for word in result.words),
        "with_unsure": character_error(shown) | kinds_of_error(shown),
    }
