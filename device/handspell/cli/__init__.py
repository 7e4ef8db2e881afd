"""The `handspell` command. Each public module here is one subcommand, and defines `command`."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from handspell.errors import HandspellError
from handspell.text import printable


class _Commands(click.Group):
    """Imports only the subcommand that runs, so that the service starts quickly and stays small."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HandspellError as error:
            raise click.ClickException("\n".join(map(printable, str(error).split("\n")))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="handspell")
def main() -> None:
    """Read American Sign Language fingerspelling, and say and show the words."""
    if sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A file or pipe would get a code page that lacks most alphabets.
