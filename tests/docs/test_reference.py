import inspect
import re
import tomllib

import pytest
from docs.manual import PAGES, options_in, options_of, prose, section, spans, subcommands, text

from handspell import Reader
from handspell.appliance.settings import Settings
from handspell.appliance.settings.schema import KEYS
from handspell.cli import main

COMMANDS = subcommands(main)
SETTINGS = {f"{part}.{key}": getattr(getattr(Settings(), part), key) for part, keys in KEYS.items() for key in keys}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_a_section_with_exactly_its_options(name):
    quoted = spans(section("docs/commands.md", name))
    children = subcommands(COMMANDS[name])
    wanted = options_of(COMMANDS[name]).union(*map(options_of, children.values()))
    assert options_in(" ".join(span for span in quoted if span.startswith("-"))) == wanted
    assert set(re.findall(rf"handspell {name} ([a-z]+)", " ".join(quoted))) == set(children)


def test_the_installer_has_a_section_with_exactly_its_options():
    usage = re.search("^Usage: .*", text("install.sh"), re.MULTILINE)[0]
    assert options_in(section("docs/commands.md", "install.sh")) == options_in(usage)


def test_the_table_of_settings_has_every_key_with_its_default():
    documented = {}
    for keys, defaults in re.findall(r"^\| (`.*?) \| (.*?) \|", section("docs/settings.md", "Keys"), re.MULTILINE):
        values = tomllib.loads(f"row = [{defaults.replace('`', '')}]")["row"]
        documented |= dict(zip(spans(keys), values * (len(spans(keys)) // len(values)), strict=True))
    assert documented == SETTINGS


def test_every_setting_that_a_page_names_exists():
    name = re.compile(rf"({'|'.join(KEYS)})\.(?!tflite)\w+")
    named = {found[0] for page in PAGES for span in spans(prose(page)) if (found := name.match(span))}
    assert named == set(SETTINGS)


def test_every_argument_of_the_reader_is_described():
    assert set(inspect.signature(Reader).parameters) <= set(spans(prose("docs/python.md")))


def test_the_readme_gives_no_figure_that_the_figures_lack():
    figure = re.compile(r"\d+\.\d+%?")
    headlines = set(figure.findall(section("README.md", "How well it reads")))
    assert headlines
    assert headlines <= set(figure.findall(text("docs/figures.md")))
