"""Sums results up, as data and as text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from handspell.evaluation.scoring import DICTIONARY, TALKING, Result
from handspell.evaluation.words import Figures, said_error, word_figures
from handspell.labels import NO_LETTER_LABELS, NOT_STILL_LABELS
from handspell.text import printable

REPORT_FORMAT = 1


def accuracy(results: Sequence[Result]) -> Figures:
    right = sum(result.text == result.recording.text for result in results)
    return {"total": len(results), "right": right, "accuracy": right / len(results) if results else None}


def _silence(results: Sequence[Result]) -> Figures:
    """A sign clip may hold a spelled name or number, so a word that is in its label does not count."""
    said = [[word for word in _unasked(result) if word not in result.recording.text.split()] for result in results]
    return {
        "total": len(results),
        "with_a_word": sum(map(bool, said)),
        "words": sum(map(len, said)),
        "letters": sum(len("".join(words)) for words in said),
        "minutes": sum(result.seconds for result in results) / 60,
    }


def _unasked(result: Result) -> list[str]:
    """In a sign, only what was spelled: which sign it was taken for is for benchmarks/signs.py."""
    if result.medium == "photo":
        return result.text.split()
    return [w.text for w in result.words if w.kind == "word" and (w.letters or result.recording.kind != "sign")]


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
    def of(medium: str, kind: str, part: str = "") -> list[Result]:
        return [r for r in results if (r.medium, r.recording.kind, r.part) == (medium, kind, part)]

    def words(chosen: list[Result]) -> Figures:
        return word_figures(chosen) | {"by_signer": _split(chosen, "signer", said_error)}

    def in_dictionary(kind: str) -> list[Result]:
        return of("clip", kind, DICTIONARY) + of("sequence", kind, DICTIONARY)

    numbers = of("clip", "number") + of("sequence", "number") + in_dictionary("number")
    by_default = [result for result in numbers if not result.digits]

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
        "dictionary_letters": accuracy(in_dictionary("letter")),
        "words": words(of("clip", "word")),
        "dictionary_words": words(of("clip", "word", DICTIONARY)),
        "dictionary_word_takes": words(of("sequence", "word", DICTIONARY)),
        "all_words": word_figures(of("clip", "word") + in_dictionary("word") if in_dictionary("word") else []),
        "sequences": words(of("sequence", "word")),
        "numbers": word_figures(by_default),
        "numbers_of_several_digits": word_figures([result for result in by_default if len(result.recording.text) > 1]),
        "numbers_in_number_mode": word_figures([result for result in numbers if result.digits]),
        "negatives": _silence(of("clip", "negative") + [r for r in of("clip", "letter") if is_blank(r)]),
        "signs": _silence(of("clip", "sign")),
        "dictionary_signs": _silence(of("clip", "sign", DICTIONARY)),
        "dictionary_sign_takes": _silence(of("sequence", "sign", DICTIONARY)),
        "talking": _silence(of("sequence", "negative", TALKING)),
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
            | {"unsure": [word.text for word in result.words if word.kind == "unsure"]}
            for result in results
            if result.medium != "photo" and not result.digits
        ],
        "errors": [result.error for result in results if result.error and not result.digits],
    }


def _sentence(figures: Figures) -> str:
    if "with_a_word" in figures:
        length = f", {figures['words']} words in {figures['minutes']:.1f} minutes" if figures["minutes"] else ""
        return (
            f"{figures['with_a_word']} of {figures['total']} gave a word, {figures['letters']} letters in all{length}"
        )
    right = f"{figures['right']} of {figures['total']} right"
    if "errors" in figures:
        rate = figures["character_error_rate"] or 0
        return f"{rate:6.1%} character error ({figures['errors']} in {figures['characters']}), {right}"
    missed = f", {figures['missed_hands']} with no hand found" if figures.get("missed_hands") else ""
    return f"{figures['accuracy']:6.1%} ({right}{missed})"


def _word_lines(figures: Figures) -> Iterator[str]:
    shown = figures["with_unsure"]
    if figures["interval"]:
        yield "  {:<28}{:6.1%} to {:.1%}".format("95% interval over signers", *figures["interval"])
    yield f"  {'said':<28}{figures['said']} words, {figures['wrong_said']} of them wrong; {figures['unsure']} unsure"
    yield f"  {'with the unsure words':<28}{_sentence(shown)}"
    yield "    {:<26}{} of {}".format("doubles read", *shown["doubles"])
    for part in ("kinds", "swaps"):
        if shown[part]:
            yield f"    {part:<26}" + ", ".join(f"{name} {count}" for name, count in [*shown[part].items()][:8])


def _lines(report: Figures) -> Iterator[str]:
    yield "Signers who were not trained on" if report["scores"] else "No score: every signer here was trained on."
    for name, figures in report["scores"].items():
        yield f"\n{name.replace('_', ' ').capitalize():<30}{_sentence(figures)}"
        if "said" in figures:
            yield from _word_lines(figures)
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
    return "\n".join(map(printable, "\n".join(_lines(report)).split("\n")))
