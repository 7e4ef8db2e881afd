import json
import sys
import time
from pathlib import Path

import click

_FILE = click.Path(dir_okay=False, path_type=Path)
_SECONDS, _SUSTAINED_SECONDS = 15, 600


@click.command()
@click.option("--camera", metavar="auto|INDEX|FILE", help="Use this camera or video, not the bundled clip.")
@click.option("--seconds", type=click.IntRange(1, 3600), help=f"How long to run.  [default: {_SECONDS}]")
@click.option("--sustained", is_flag=True, help="Run for ten minutes, so that the board warms up.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--plot", type=_FILE, help="Draw the result into this .png or .svg file.")
@click.option("--compare", type=_FILE, help="Give ratios to this earlier result, saved from --json.")
def command(
    camera: str | None, seconds: int | None, sustained: bool, as_json: bool, plot: Path | None, compare: Path | None
) -> None:
    """Time each stage here, and check the latency budget.

    A running service pauses meanwhile. The exit status is 1 if the budget does not hold.
    """
    launched = time.monotonic()
    from handspell.appliance.hardware_lock import acquire_hardware
    from handspell.appliance.settings import load_settings
    from handspell.bench import report
    from handspell.bench.trial import run_trial
    from handspell.media import DEMO_CLIP

    if plot and (plot.suffix.lower() not in (".png", ".svg") or not plot.parent.is_dir()):
        raise click.BadParameter("give a .png or .svg file in a folder that exists", param_hint="--plot")
    if plot and plot.resolve() in [Path(source).resolve() for source in (camera, compare) if source]:
        raise click.BadParameter("that file is an input", param_hint="--plot")
    earlier = report.load_earlier(compare) if compare else None
    settings = load_settings().changed("camera", source=camera or str(DEMO_CLIP))
    seconds = seconds or (_SUSTAINED_SECONDS if sustained else _SECONDS)
    click.echo(f"Measuring for {seconds} s.", err=True)
    asked = time.monotonic()
    with acquire_hardware():
        result = run_trial(settings, seconds, launched + time.monotonic() - asked)
    if earlier is not None:
        result["ratio_to_earlier"] = report.ratios(result, earlier)
    click.echo(json.dumps(result) if as_json else report.as_text(result))
    if plot:
        report.draw(result, plot)
    sys.exit(0 if result["holds"] else 1)
