import dataclasses
import json
import sys
from functools import partial

import click

from handspell.text import printable

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}


@click.command()
@click.option("--camera", metavar="auto|INDEX|FILE", help="Check this camera, not the one in the settings.")
@click.option("--json", "as_json", is_flag=True, help="Print each check as a line of JSON, and ask nothing.")
def command(camera: str | None, as_json: bool) -> None:
    """Check each part of the box, and say how to fix it.

    In a terminal it asks you to look, listen and press the button. The exit status is 1 if any check fails.
    """
    from handspell.appliance.checks import Helper, run_checks
    from handspell.appliance.settings import load_settings

    settings = load_settings()
    if camera is not None:
        settings = settings.changed("camera", source=camera)
    attended = not as_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    helper = Helper(partial(click.echo, err=True), partial(click.confirm, default=True, err=True)) if attended else None
    failed = False
    for check in run_checks(settings, helper):
        failed |= check.result == "failed"
        if as_json:
            click.echo(json.dumps(dataclasses.asdict(check)))
        else:
            result = click.style(f"{check.result:<8}", fg=_COLOURS[check.result])
            click.echo(f"{result} {check.name:<9} {printable(check.message)}")
    sys.exit(1 if failed else 0)
