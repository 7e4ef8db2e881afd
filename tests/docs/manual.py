"""Reads the manual's pages, and tells whether a command that they give exists."""

import re
import shlex
import textwrap
from pathlib import Path

import click

from handspell.cli import main

REPOSITORY = Path(__file__).parents[2]
PAGES = ["README.md", "models/README.md", *sorted(f"docs/{page.name}" for page in REPOSITORY.glob("docs/*.md"))]
_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


def text(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [textwrap.dedent(code) for kind, code in _FENCE.findall(text(page)) if kind == language]


def prose(page):
    return _FENCE.sub("", text(page))


def spans(markdown):
    return [span.replace(r"\|", "|") for span in re.findall(r"`([^`]+)`", markdown)]


def section(page, heading):
    return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", prose(page), re.MULTILINE | re.DOTALL)[1]


def options_in(words):
    return set(_OPTION.findall(words))


def options_of(command):
    return {name for each in command.params for name in each.opts + each.secondary_opts if name.startswith("-")}


def subcommands(group):
    context = click.Context(group)
    names = group.list_commands(context) if isinstance(group, click.Group) else []
    return {name: group.get_command(context, name) for name in names}


def words_of(line):
    """From the program's name on, without what only says how it is run."""
    line = re.sub(r"^(sudo |PYTHONPATH=\S+ )|\S*/bin/| > \S+", "", line)
    words = shlex.split(line, comments=True)
    match words:
        case ["scripts/train", "--recipes", *arguments]:
            return ["python", "-m", "models.recipes", *arguments]
        case ["scripts/train" | "scripts/demo" as script, *arguments]:
            return ["handspell", Path(script).name, *arguments]
    return words


def script_of(words):
    """The file or folder of ours that these words run, if any."""
    match words:
        case ["python", "-m", module, *_] if module.startswith(("models", "rendered_hand")):
            path = module.replace(".", "/")
            return f"{path}/__main__.py" if (REPOSITORY / path).is_dir() else f"{path}.py"
        case ["pytest" | "scripts/test", *_, path] if path.startswith("tests/"):
            return path
        case ["python", path, *_] | [path, *_] if re.match(r"(\./|\.ci/|scripts/|benchmarks/|models/\w+\.py)", path):
            return path.removeprefix("./")
    return None


def fault(line, whole=True):
    """Why a command would be refused, or None. One that is not `whole` may lack arguments, or have placeholders."""
    words = words_of(line)
    if words[:1] == ["handspell"]:
        return _fault_in_handspell(main, words[1:], whole)
    if script := script_of(words):
        path = REPOSITORY / script
        if not path.exists():
            return f"there is no {script}"
        # Scripts need root, PyTorch or the recordings even to start, so their source stands in for them.
        wanted = {word for word in words if word.startswith("--")}
        if wanted and (unknown := wanted - options_in(text(script))):
            return f"{script} has no {min(unknown)}"
    return None


def _fault_in_handspell(command, arguments, whole):
    if (children := subcommands(command)) and arguments and not arguments[0].startswith("-"):
        name, *rest = arguments
        return _fault_in_handspell(children[name], rest, whole) if name in children else f"there is no command {name}"
    if unknown := {word for word in arguments if word.startswith("-")} - options_of(command) - {"--help"}:
        return f"there is no option {min(unknown)}"
    if whole:
        try:
            command.make_context(command.name, arguments)
        except click.UsageError as error:
            return error.format_message()
    return None
