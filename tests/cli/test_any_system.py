"""The commands of a laptop, with nothing that only POSIX has. scripts/check-windows runs these on Windows' Python."""

import importlib
import json
import pkgutil
import shutil
import socket
import subprocess
import sys

import handspell
from handspell.media import DEMO_CLIP
from handspell.revisions import editing
from handspell.state import write_atomically


def run(*arguments):
    command = [sys.executable, "-m", "handspell", *map(str, arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
    assert b"Traceback" not in done.stderr, done.stderr.decode(errors="replace")
    return done


def test_every_module_imports():
    names = [module.name for module in pkgutil.walk_packages(handspell.__path__, "handspell.")]
    names = [name for name in names if not name.startswith(("handspell.__main__", "handspell.training."))]
    assert len([importlib.import_module(name) for name in names]) > 50


def test_the_demo_reads_its_clip_and_speaks_or_names_what_is_missing(tmp_path):
    done = run("demo", "--wav", tmp_path / "demo.wav")
    assert done.stdout.split() == [b"hi", b"world"]
    assert (tmp_path / "demo.wav").exists() if shutil.which("espeak-ng") else b"install espeak-ng" in done.stderr


def test_a_file_named_in_any_alphabet_is_read_into_a_pipe(tmp_path):
    for name in "жи 日本.mp4", "Søren.mp4":
        shutil.copy(DEMO_CLIP, tmp_path / name)
    done = run("read", tmp_path)
    assert done.returncode == 0 and done.stdout.decode().count("hi world") == 2 and "жи 日本" in done.stdout.decode()


def test_run_plays_a_clip_with_the_page_on_and_ends_with_it():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    done = run("run", "--camera", DEMO_CLIP, "--always", "--json", "--port", port)
    assert done.returncode == 0 and any(json.loads(line)["text"] for line in done.stdout.splitlines())


def test_a_file_is_saved_and_replaced_under_the_lock(home):
    for text in "first", "Søren\n":
        with editing(home / "words.txt"):
            write_atomically(home / "words.txt", text)
    assert (home / "words.txt").read_bytes() == "Søren\n".encode()
