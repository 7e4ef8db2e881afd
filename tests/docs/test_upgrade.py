"""What the docs of commit 38daaeb promised still works, or the changelog says what to do instead."""

import pkgutil
import tomllib

import pytest
from docs.manual import fault, script_of, section, spans, text, words_of

from handspell.appliance.settings import parse_settings

PROMISED = tomllib.loads(text("tests/docs/38daaeb.toml"))
_ROWS = [row.split(" | ") for row in section("CHANGELOG.md", "To upgrade").splitlines() if " | " in row]
REPLACED = {word for old, _ in _ROWS for span in spans(old) for word in span.split()}


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


@pytest.mark.usefixtures("among_samples")
def test_commands_and_options():
    faults = {line: fault(line) for line in PROMISED["commands"] if script_of(words_of(line)) not in REPLACED}
    assert {line: why for line, why in faults.items() if why} == {}


def test_imports():
    gone = [name for name in PROMISED["imports"] if not exists(name)]
    assert [name for name in gone if not {name, name.rpartition(".")[0]} & REPLACED] == []


@pytest.mark.usefixtures("among_samples")
def test_the_steps_name_what_exists():
    steps = [span for _, new in _ROWS for span in spans(new)]
    assert [span for span in steps if fault(span, whole=False)] == []
    assert [span for span in steps if span.startswith("handspell.") and not exists(span)] == []


def test_settings_and_their_extremes():
    for part, keys in PROMISED["settings"].items():
        for key, values in keys.items():
            for value in values:
                settings = parse_settings(f"[{part}]\n{key} = {value!r}")
                assert (settings.problems, getattr(getattr(settings, part), key)) == ((), value)
