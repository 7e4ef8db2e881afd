"""Draws a report's confusion heat maps and its scores by signer."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from handspell.evaluation.report import Figures


def draw(report: Figures, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    with rc_context({"text.parse_math": False}):  # Labels are the user's text.
        for name, figures in report["scores"].items():
            for part, plot in (("confusion", _heat_map), ("by_signer", _bars)):
                if part in figures:
                    figure = plot(figures[part])
                    figure.suptitle(name.replace("_", " ").capitalize() + ", signers not trained on")
                    written.append(folder / f"{name}-{part}.png".replace("_", "-"))
                    figure.savefig(written[-1], dpi=90)
    return written


def _heat_map(confusion: dict[str, dict[str, int]]) -> Figure:
    labels = list(confusion)
    shares = np.array([[row.get(text, 0) / sum(row.values()) for text in labels] for row in confusion.values()])
    shares = np.column_stack([shares, (1 - shares.sum(1)).clip(0)])
    figure = Figure(figsize=(9, 8.5), layout="constrained")
    axes = figure.subplots()
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(labels) + 1), [*labels, "other"])
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Read as (% of the row)", ylabel="Signed")
    for row, column in np.argwhere(shares >= 0.005):
        share = shares[row, column]
        colour = "white" if share > 0.4 else "black"
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", fontsize=8, color=colour)
    return figure


def _bars(by_signer: dict[str, Figures]) -> Figure:
    key = "accuracy" if "accuracy" in next(iter(by_signer.values())) else "character_error_rate"
    figure = Figure(figsize=(7, 1.5 + 0.25 * len(by_signer)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(by_signer), [100 * (figures[key] or 0) for figures in by_signer.values()])
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.invert_yaxis()
    axes.set(xlabel=f"{key.replace('_', ' ').capitalize()} (%)")
    axes.margins(x=0.1)
    return figure
