import dataclasses
import io
import json

import click


@click.command()
@click.option(
    "--renew",
    type=click.Choice(["owner", "viewer", "both"], case_sensitive=False),
    help="Replace a key. Screens that use the old one are cut off.",
)
@click.option("--local", is_flag=True, help="Close the page to the network, and give links for this machine alone.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port given to `run --port`, if any.")
@click.option("--json", "as_json", is_flag=True, help="Print the keys and links as JSON.")
def command(renew: str | None, local: bool, port: int | None, as_json: bool) -> None:
    """Open the captions page to the network, and print its links as QR codes.

    Run it again to see the same links. A running service needs no restart.
    """
    from handspell.appliance.settings import load_settings
    from handspell.web.pairing import Pairing, PairingError, hosts, link, load_pairing, new_key

    try:
        before = load_pairing()
    except PairingError:
        if renew != "both":
            raise
        before = None
    renewed = {f"{role}_key": new_key() for role in ("owner", "viewer") if renew in (role, "both")}
    # Renewing a key is no reason to open a page that was closed.
    network = not local and (before.network if before and renew else True)
    pairing = dataclasses.replace(before or Pairing(), network=network, **renewed)
    if pairing != before:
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
        note = "The page is turned off: set web.enabled = true in the settings, and restart."
    elif network:
        note = "The page is open to this network, unencrypted. `handspell pair --local` closes it again."
    else:
        note = "The page is closed to the network. `handspell pair` opens it."
    click.echo(note + (f"\nThis box also answers at {', '.join(other_hosts)}." if other_hosts else ""), err=True)


def _show(heading: str, link: str) -> None:
    import segno

    code = io.StringIO()
    segno.make_qr(link).terminal(code, compact=True, border=2)
    click.secho(heading, bold=True)
    for row in code.getvalue().splitlines():
        click.secho(row, fg="bright_white", bg="black")  # Or a light terminal would show its negative.
    click.echo(f"{link}\n")
