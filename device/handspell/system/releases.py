"""Fetches and unpacks a release, which root will run: so only one that a trusted key has signed.

A release file is a tar archive followed by its SSH signature. In git, a release is a tag with such a signature.
"""

import os
import re
import shutil
import sys
import tarfile
import tomllib
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from handspell.errors import HandspellError
from handspell.system.actions import MAX_RELEASE_BYTES, HelperError
from handspell.system.machine import Places, run
from handspell.text import decode

NAMESPACE = "handspell-release"
CARD_SIGNERS = "handspell-signers.txt"
FETCH_SECONDS = 1200
_SIGNATURE = b"-----BEGIN SSH SIGNATURE-----"
_MAX_SIGNATURE_BYTES = 8000
_PUBLIC_KEY = re.compile(r"^[^#\n]*?((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+ AAAA[A-Za-z0-9+/=]+)", re.MULTILINE | re.ASCII)
_UNTRUSTED = f"is not signed by a key that this box trusts. To trust your own, put it in {CARD_SIGNERS} on the card."


def trusted_keys(places: Places) -> list[str]:
    """Those that came with the install, and those put there by someone who had the card in hand."""
    keys = []
    for path in (places.root / "etc/handspell-signers", places.boot / CARD_SIGNERS):
        try:
            keys += _PUBLIC_KEY.findall(decode(path.read_bytes()))
        except FileNotFoundError:
            pass
        except HandspellError as error:
            raise HelperError(f"{path.name}: {error}.") from error
    if not keys:
        raise HelperError(f"This box trusts no key to sign an update. Put one in {CARD_SIGNERS} on the card.")
    return keys


def verify_file(release: Path, keys: list[str], work: Path) -> None:
    """Leaves the bare archive. Nothing in it is read before this has passed."""
    with release.open("r+b") as file:
        start = file.seek(max(release.stat().st_size - _MAX_SIGNATURE_BYTES, 0))
        tail = file.read()
        if (at := tail.rfind(_SIGNATURE)) < 0:
            raise HelperError("That is no Handspell release file, or only a part of one.")
        file.truncate(start + at)
    (work / "signature").write_bytes(tail[at:])
    command = ("ssh-keygen", "-Y", "verify", "-I", "release", "-n", NAMESPACE, "-s", work / "signature")
    try:
        with release.open("rb") as archive:
            run(*command, "-f", _signers_file(keys, work), stdin=archive, timeout=300)
    except HelperError as error:
        raise HelperError(f"That file is damaged, or {_UNTRUSTED}") from error


def fetch_from_git(url: str, release: Path, keys: list[str], work: Path) -> None:
    """Writes the newest release's archive. git talks to a stranger's server, so it does not run as root."""
    clone, signers = work / "clone", _signers_file(keys, work)
    clone.mkdir(mode=0o700)
    options: dict[str, Any] = {"cwd": clone, "timeout": FETCH_SECONDS}
    if sys.platform != "win32" and os.geteuid() == 0:
        work.chmod(0o711)
        shutil.chown(clone, "nobody")
        options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
    options["env"] = {"PATH": os.environ["PATH"], "GIT_ALLOW_PROTOCOL": "https:http", "GIT_TERMINAL_PROMPT": "0"}

    def git(*arguments: str, **more: Any) -> str:
        settings = ("-c", "transfer.fsckObjects=true", "-c", f"gpg.ssh.allowedSignersFile={signers}")
        return run("prlimit", f"--fsize={MAX_RELEASE_BYTES}", "git", *settings, *arguments, **options, **more)

    try:
        git("init", "--bare")
        listing = git("ls-remote", "--tags", "--refs", "--", url, "v*")
        tags = re.findall(r"\trefs/tags/(v[0-9]{1,9}(?:\.[0-9]{1,9})*)$", listing, re.MULTILINE)
        if tag := max(tags, key=Version, default=None):
            git("fetch", "--no-tags", "--", url, f"refs/tags/{tag}:refs/tags/release")
    except HelperError as error:
        raise HelperError(f"Cannot fetch from that address. Is the box on the internet? ({error})") from error
    if not tag:
        raise HelperError("That repository has no release: no tag such as v1.2.")
    try:
        git("verify-tag", "refs/tags/release")
    except HelperError as error:
        raise HelperError(f"The newest release there, {tag}, {_UNTRUSTED}") from error
    with release.open("wb") as archive:
        git("archive", "--format=tar", "refs/tags/release", stdout=archive)


def unpack(archive: Path, folder: Path, installed: str) -> str:
    """Gives the version. An old release is refused, as it is still signed when its flaws have become known."""
    try:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        name, version = project["name"], Version(project["version"])
    except (tarfile.TarError, FileNotFoundError, KeyError, tomllib.TOMLDecodeError, InvalidVersion):
        name = None
    if name != "handspell":
        raise HelperError("That is signed, but is no release of Handspell.")
    if version <= Version(installed):
        raise HelperError(f"That is version {version}, and the box has {installed} already.")
    return str(version)


def _signers_file(keys: list[str], work: Path) -> Path:
    path = work / "signers"
    path.write_text("".join(f"release {key}\n" for key in keys))
    path.chmod(0o644)
    return path
