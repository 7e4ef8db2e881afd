"""A trial's result as text or a plot, alone or beside an earlier one."""

import json
from pathlib import Path
from typing import Any

from handspell.errors import HandspellError
from handspell.text import printable

Result = dict[str, Any]

FORMAT = 1
MAX_BYTES = 1_000_000
DECISION = "delivery to decision"
STAGES = (
    "sensor to delivery",
    "waiting",
    "palm search",
    "landmarks",
    "spelling",
    "tracking and the rest",
    DECISION,
    "sensor to letter",
    "word end to audio",
)
_FIGURES = ("p50", "p95", "p99", "worst")
_TOTALS = {
    "frames_read": "Frames read",
    "frames_dropped": "Frames dropped",
    "most_shed": "Most work shed, 0 to 3",
    "cpu_percent": "CPU, % of a core",
    "peak_resident_mb": "Peak resident, MB",
    "start_seconds": "Start-up, s",
    "hottest_celsius": "Hottest, Celsius",
}


def _comparable(result: Result) -> dict[str, float]:
    figures = {stage: row["p95"] for stage, row in result["stages"].items()} | result["totals"]
    return {name: float(value) for name, value in figures.items() if value is not None}


def load_earlier(path: Path) -> dict[str, float]:
    try:
        with path.open("rb") as file:
            result = json.loads(file.read(MAX_BYTES))
        if result["format"] != FORMAT:
            raise HandspellError(f"{path}: format {result['format']!r}, but this Handspell reads format {FORMAT}")
        return _comparable(result)
    except OSError as error:
        raise HandspellError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise HandspellError(f"{path}: not a result saved from `handspell bench --json`") from error


def ratios(result: Result, earlier: dict[str, float]) -> dict[str, float]:
    """Of each stage's p95, and each total, to the earlier one."""
    return {name: round(now / earlier[name], 2) for name, now in _comparable(result).items() if earlier.get(name)}


def as_text(result: Result) -> str:
    def change(name: str, of: str = "") -> str:
        ratio = result.get("ratio_to_earlier", {}).get(name)
        return "" if ratio is None else f"   {of}{ratio:.2f} x earlier"

    lines = [f"{'Milliseconds':<24}" + "".join(f"{name:>8}" for name in ("count", *_FIGURES))]
    for stage in STAGES:
        row = result["stages"].get(stage)
        cells = f"{row['count']:8}" + "".join(f"{row[name]:8.1f}" for name in _FIGURES) if row else f"{0:8}"
        lines.append(f"{stage:<24}{cells}{change(stage, 'p95 ')}")
    lines.append("")
    for name, label in _TOTALS.items():
        value = result["totals"][name]
        lines.append(f"{label:<24}{'unknown' if value is None else value:>8}{change(name)}")
    throttling = "unknown" if result["throttling"] is None else ", ".join(result["throttling"]) or "none"
    lines += [f"{'Throttling':<24}{throttling:>8}", ""]
    if result["speech_problem"]:
        lines.append(f"Speech was not timed. {printable(result['speech_problem'])}")
    if "sensor to letter" not in result["stages"]:
        lines.append("No letter was read, so this is not the load of spelling. Spell while it runs.")
    verdict = "holds" if result["holds"] else "does not hold"
    return "\n".join([*lines, f"The budget of {result['budget_ms']:g} ms at p95 {verdict}."])


def draw(result: Result, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 8), layout="constrained")
    stages, course = figure.subplots(2)
    for name in reversed(_FIGURES):
        stages.barh(list(result["stages"]), [row[name] for row in result["stages"].values()], label=name)
    stages.invert_yaxis()
    stages.set(xlabel="Milliseconds")
    stages.legend()
    seconds, p95, celsius = ([sample[key] for sample in result["timeline"]] for key in ("seconds", "p95", "celsius"))
    course.plot(seconds, p95, marker=".", label=f"{DECISION}, p95")
    course.axhline(result["budget_ms"], color="black", linestyle="--", label="budget")
    course.set(xlabel="Seconds", ylabel="Milliseconds", ylim=(0, None))
    course.legend()
    if all(celsius):
        heat = course.twinx()
        heat.plot(seconds, celsius, color="red")
        heat.set_ylabel("Celsius", color="red")
    try:
        figure.savefig(path)
    except OSError as error:
        raise HandspellError(f"{path}: {error.strerror}") from error
