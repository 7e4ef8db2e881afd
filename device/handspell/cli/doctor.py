import dataclasses
import json
import sys
from functools import partial
from pathlib import Path

import click

from handspell.text import printable

REPORT = "handspell-report.json"
_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}


@click.command()
@click.option("--camera", metavar="auto|INDEX|FILE", help="Check this camera, not the one in the settings.")
@click.option("--json", "as_json", is_flag=True, help="Print each check as a line of JSON, and ask nothing.")
@click.option(
    "--report",
    is_flag=False,
    flag_value=REPORT,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="[FILE]",
    help=f"Also run the benchmark, and write a file to send us, with no key, picture or word.  [default: {REPORT}]",
)
def command(camera: str | None, as_json: bool, report: Path | None) -> None:
    """Check each part of the box, and say how to fix it.

    In a terminal it asks you to look, listen and press the button. The exit status is 1 if any check fails.
    """
    from handspell.appliance.checks import Helper, run_checks
    from handspell.appliance.settings import load_settings

    if report:
        _check_report_path(report)
    settings = load_settings()
    if camera is not None:
        settings = settings.changed("camera", source=camera)
    attended = not as_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    helper = Helper(partial(click.echo, err=True), partial(click.confirm, default=True, err=True)) if attended else None
    checks = []
    for check in run_checks(settings, helper):
        checks.append(check)
        if as_json:
            click.echo(json.dumps(dataclasses.asdict(check)))
        else:
            result = click.style(f"{check.result:<8}", fg=_COLOURS[check.result])
            click.echo(f"{result} {check.name:<9} {printable(check.message)}")
    if report:
        from handspell.bench import field_report
        from handspell.state import write_atomically

        click.echo(f"Measuring for {field_report.BENCH_SECONDS} s.", err=True)
        write_atomically(report, json.dumps(field_report.gather(settings, checks), indent=2) + "\n")
        click.echo(f"Wrote {printable(str(report))}. It has no key, picture or word, and nothing was sent.", err=True)
    sys.exit(1 if any(check.result == "failed" for check in checks) else 0)


def _check_report_path(path: Path) -> None:
    """Before the checks, which take a while. Only an earlier report is replaced."""
    if not path.parent.is_dir():
        raise click.BadParameter("give a file in a folder that exists", param_hint="--report")
    if path.exists() and not (path.is_file() and _is_report(path)):
        raise click.BadParameter("that file exists, and is no report", param_hint="--report")


def _is_report(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return b'"handspell":' in file.read(60)
    except OSError:
        return False
