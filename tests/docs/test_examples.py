import doctest
import re
import shutil

import pytest
from click.testing import CliRunner
from docs.manual import PAGES, blocks, fault, prose, spans, words_of
from fakes.sound import SoundCard

from handspell.appliance.settings import parse_settings
from handspell.cli import main

pytestmark = pytest.mark.usefixtures("among_samples")


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def output_of(line):
    program, *arguments = words_of(line)
    assert program == "handspell"
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    return result.stdout


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
@pytest.mark.parametrize("page", pages_with("console"))
def test_a_session_prints_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", SoundCard(tmp_path / "sound").search_path)
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        printed = output_of(line)
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{line}\n{printed}"


def test_pairing_works_as_shown():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    links = [re.findall(r"http://(.+):8355/#", output_of(line)) for line in lines if line.startswith("handspell pair")]
    assert {len(hosts) for hosts in links} == {2}
    assert ["127.0.0.1"] * 2 in links


@pytest.mark.parametrize(
    "code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda code: code[:36]
)
def test_python_prints_what_its_comments_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE)


@pytest.mark.parametrize("page", pages_with("toml"))
def test_settings_have_no_mistake(page):
    assert not [problem for block in blocks(page, "toml") for problem in parse_settings(block).problems]


@pytest.mark.parametrize("page", PAGES)
def test_commands_that_need_a_box_or_the_recordings_would_be_accepted(page):
    faults = {line: fault(line) for block in blocks(page, "sh") for line in block.splitlines()}
    faults |= {span: fault(span, whole=False) for span in spans(prose(page))}
    assert {line: why for line, why in faults.items() if why} == {}


@pytest.mark.parametrize(
    "line",
    [
        "handspell spell",
        "handspell profile rename anna",
        "handspell read clip.mp4 --loud",
        "handspell read",
        "handspell pair --renew guest",
        "scripts/train greek --epochs 3",
        "scripts/train --recipes DATA --quickly",
        "sudo ./install.sh --force",
        "PYTHONPATH=. python benchmarks/gone.py DATA",
        "python -m rendered_hand.gone",
        "pytest -s tests/gone",
    ],
)
def test_a_wrong_command_is_caught(line):
    assert fault(line)
