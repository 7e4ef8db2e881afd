"""`handspell profile`: list, switch, export, import and delete."""

import os
from pathlib import Path

import click

from handspell.appliance.active_profile import delete_profile, use_profile
from handspell.appliance.settings import load_settings
from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.media.outputs import drafting
from handspell.profiles import store
from handspell.profiles.encoding import encode
from handspell.profiles.profile import Profile, ProfileError
from handspell.text import printable


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, switch, export, import or delete the profiles that `teach` makes."""
    if not context.invoked_subcommand:
        context.invoke(list_profiles)


@command.command("list")
def list_profiles() -> None:
    """Show what each profile knows. A star marks the one in use."""
    in_use, failed = clean_label(load_settings().spelling.profile), False
    for name in store.names():
        try:
            profile = store.load(name)
        except ProfileError as error:
            failed = True
            click.echo(printable(f"Error: {error}"), err=True)
            continue
        star, letters = "*" if name == in_use else " ", " ".join(profile.labels) or "no letters"
        click.echo(printable(f"{star} {store.title(name)}: {letters}"))
        if profile.words:
            click.echo(f"    words: {' '.join(dict.fromkeys(word.text for word in profile.words))}")
        for sign in profile.signs:
            click.echo(f"    {'command' if sign.is_command else 'sign'}: {sign.text}")
    if not store.names():
        click.echo("There are no profiles. Make one with `handspell teach --profile NAME`.", err=True)
    if failed:
        raise SystemExit(1)


@command.command()
@click.argument("name", required=False)
def use(name: str | None) -> None:
    """Make the appliance use this profile or, with no NAME, none. A running one follows within seconds."""
    use_profile(name or "")


@command.command()
@click.argument("name")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export(name: str, file: Path) -> None:
    """Copy a profile to a new file."""
    content = encode(store.load(name))
    if os.path.lexists(file):
        raise HandspellError(f"Cannot save {file}: it exists already.")
    with drafting(file) as draft:
        draft.write_bytes(content)


@command.command("import")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.argument("name", required=False)
def import_profile(file: Path, name: str | None) -> None:
    """Add an exported profile, named after its file unless NAME is given."""
    store.add(name or file.stem, store.read_file(file), file)


@command.command()
@click.argument("name")
def delete(name: str) -> None:
    """Delete a profile for good."""
    delete_profile(name)


@command.command()
@click.argument("name")
@click.argument("text", metavar="LETTER|WORD|PHRASE")
def forget(name: str, text: str) -> None:
    """Remove one letter, word or sign from a profile."""
    store.existing_path(name)
    store.update(name, lambda profile: profile.without(text))


@command.command()
@click.argument("name")
def undo(name: str) -> None:
    """Unlearn the last word that was corrected on the page."""
    store.existing_path(name)
    store.update(name, Profile.without_correction)
