"""Sums results up, as data and as text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from handspell.dataset import NO_LETTER_LABELS, NOT_STILL_LABELS
from handspell.evaluation.scoring import Result

REPORT_FORMAT = 1
Figures = dict[str, Any]


def accuracy(results: Sequence[Result]) -> Figures:
    right = sum(result.text == result.recording.text for result in results)
    return {"total": len(results), "right": right, "accuracy": right / len(results) if results else None}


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


def _words(results: Sequence[Result]) -> Figures:
    return character_error((result.recording.text, result.text) for result in results)


def _silence(results: Sequence[Result]) -> Figures:
    """A sign clip may hold a spelled name or number, so a word that is in its label does not count."""
    said = [[word for word in result.text.split() if word not in result.recording.text.split()] for result in results]
    return {"total": len(results), "with_a_word": sum(map(bool, said)), "letters": sum(len("".join(s)) for s in said)}


def _split(results: Iterable[Result], field: str, measure: Callable[[Sequence[Result]], Figures]) -> Figures:
    groups = defaultdict(list)
    for result in results:
        groups[getattr(result.recording, field)].append(result)
    return {name: measure(groups[name]) for name in sorted(groups)}


def _letters(results: Sequence[Result]) -> Figures:
    return accuracy(results) | {
        "missed_hands": sum(not result.hand_seen for result in results),
        "by_letter": _split(results, "text", accuracy),
        "by_signer": _split(results, "signer", accuracy),
        "confusion": _split(results, "text", lambda group: dict(Counter(result.text for result in group))),
    }


def _figures(results: list[Result], apart: Sequence[str], moving: Sequence[str]) -> Figures:
    def of(medium: str, kind: str) -> list[Result]:
        return [result for result in results if (result.medium, result.recording.kind) == (medium, kind)]

    def is_blank(result: Result) -> bool:
        return result.recording.text in NO_LETTER_LABELS

    photos = [r for r in of("photo", "letter") if not is_blank(r) and r.recording.text not in moving]
    letters = [r for r in photos if not r.recording.text.isdigit() and r.recording.signer not in apart]
    sound = [result for result in photos if not result.recording.doubtful]
    figures = {
        "photos": _letters([result for result in letters if not result.recording.doubtful]),
        "photos_with_doubtful_labels": accuracy(letters) if len(sound) < len(photos) else accuracy([]),
        **{
            f"photos_of_{signer}": accuracy(
                [r for r in sound if r.recording.signer == signer and not r.recording.text.isdigit()]
            )
            for signer in apart
        },
        "digit_photos": accuracy([result for result in sound if result.recording.text.isdigit()]),
        "photos_of_no_letter": _silence([result for result in of("photo", "letter") if is_blank(result)]),
        "letter_clips": _letters([result for result in of("clip", "letter") if not is_blank(result)]),
        "words": _words(of("clip", "word")) | {"by_signer": _split(of("clip", "word"), "signer", _words)},
        "sequences": _words(of("sequence", "word")) | {"by_signer": _split(of("sequence", "word"), "signer", _words)},
        "negatives": _silence(of("clip", "negative") + [r for r in of("clip", "letter") if is_blank(r)]),
        "signs": _silence(of("clip", "sign")),
    }
    return {name: values for name, values in figures.items() if values["total"]}


def summarise(results: list[Result], apart: Sequence[str] = (), asl: bool = True) -> Figures:
    """Signers in `apart` get a line of their own. Those that were trained on are kept out of the scores."""
    moving = NOT_STILL_LABELS if asl else ()
    return {
        "format": REPORT_FORMAT,
        "scores": _figures([result for result in results if not result.trained_on], apart, moving),
        "trained_on": _figures([result for result in results if result.trained_on], apart, moving),
        "clips": [
            {"file": str(result.recording.path), "label": result.recording.text, "text": result.text}
            for result in results
            if result.medium != "photo"
        ],
        "errors": [result.error for result in results if result.error],
    }


def _sentence(figures: Figures) -> str:
    if "with_a_word" in figures:
        return f"{figures['with_a_word']} of {figures['total']} gave a word, {figures['letters']} letters in all"
    right = f"{figures['right']} of {figures['total']} right"
    if "errors" in figures:
        rate = figures["character_error_rate"] or 0
        return f"{rate:6.1%} character error ({figures['errors']} in {figures['characters']}), {right}"
    missed = f", {figures['missed_hands']} with no hand found" if figures.get("missed_hands") else ""
    return f"{figures['accuracy']:6.1%} ({right}{missed})"


def _lines(report: Figures) -> Iterator[str]:
    yield "Signers who were not trained on" if report["scores"] else "No score: every signer here was trained on."
    for name, figures in report["scores"].items():
        yield f"\n{name.replace('_', ' ').capitalize():<30}{_sentence(figures)}"
        for part in ("by_signer", "by_letter"):
            if part in figures:
                yield f"  {part.replace('_', ' ')}"
            for key, values in figures.get(part, {}).items():
                mistakes = Counter(figures["confusion"][key] if part == "by_letter" else {})
                del mistakes[key]
                read_as = ", ".join(f"{text or 'nothing'} {count}" for text, count in mistakes.most_common(3))
                yield f"    {key:<26}{_sentence(values)}" + (f"; read as {read_as}" if read_as else "")
    if report["trained_on"]:
        yield "\nSigners who were trained on (no guide to how a stranger is read)"
    for name, figures in report["trained_on"].items():
        yield f"{name.replace('_', ' ').capitalize():<30}{_sentence(figures)}"


def as_text(report: Figures) -> str:
    return "\n".join(_lines(report))
