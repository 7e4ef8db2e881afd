import dataclasses
import io
import json
from typing import Any

import click


@click.command()
@click.option(
    "--renew",
    type=click.Choice(["owner", "viewer", "both"], case_sensitive=False),
    help="Replace a key. Screens that use the old one are cut off.",
)
@click.option(
    "--network/--local",
    default=None,
    help="Open the page to the network, or close it and give links for this machine alone. The choice is kept.",
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port given to `run --port`, if any.")
@click.option("--json", "as_json", is_flag=True, help="Print the keys and links as JSON.")
def command(renew: str | None, network: bool | None, port: int | None, as_json: bool) -> None:
    """Print the links to the captions page as QR codes.

    The first time, this opens the page to the network. Run it again to see the same links, with nothing changed.
    A running service needs no restart.
    """
    from handspell.appliance.settings import load_settings
    from handspell.web.pairing import Pairing, PairingError, hosts, link, new_key, update_pairing

    changes: dict[str, Any] = {f"{role}_key": new_key() for role in ("owner", "viewer") if renew in (role, "both")}
    if network is not None:
        changes["network"] = network
    try:
        pairing = update_pairing(lambda pairing: dataclasses.replace(pairing, **changes))
    except PairingError:
        if renew != "both":
            raise
        pairing = Pairing(**changes)  # The last choice is lost with the keys, so the page is closed unless told.
        pairing.save()

    settings = load_settings().web
    host, *other_hosts = hosts(settings, pairing)
    owner, viewer = (link(host, port or settings.port, key) for key in (pairing.owner_key, pairing.viewer_key))
    if as_json:
        click.echo(json.dumps(dataclasses.asdict(pairing) | {"owner_url": owner, "viewer_url": viewer}))
        return
    _show("Viewer: reads the captions. Share this one.", viewer)
    _show("Owner: controls the box and sees its camera. Keep this one to yourself.", owner)
    if not settings.enabled:
        note = "The page is turned off, by web.enabled or a mistake in the settings. `handspell doctor` names mistakes."
    elif pairing.network:
        note = "The page is open to this network, unencrypted. `handspell pair --local` closes it again."
    else:
        note = "The page is closed to the network. `handspell pair --network` opens it."
    click.echo(note + (f"\nThis box also answers at {', '.join(other_hosts)}." if other_hosts else ""), err=True)


def _show(heading: str, link: str) -> None:
    import segno

    code = io.StringIO()
    segno.make_qr(link).terminal(code, compact=True, border=2)
    click.secho(heading, bold=True)
    for row in code.getvalue().splitlines():
        click.secho(row, fg="bright_white", bg="black")  # Or a light terminal would show its negative.
    click.echo(f"{link}\n")
