import json
import shutil

import pytest
from click.testing import CliRunner
from fakes.box import Box

from handspell.appliance import checks
from handspell.bench import field_report
from handspell.cli import main
from handspell.media import DEMO_CLIP
from handspell.web.pairing import Pairing


def test_the_report_has_checks_timings_and_versions_and_nothing_personal(home, tmp_path, monkeypatch):
    Box(tmp_path, monkeypatch)
    monkeypatch.setattr(field_report, "BENCH_SECONDS", 1)
    monkeypatch.setattr(checks, "LIGHT_SECONDS", 0)
    monkeypatch.setattr(checks, "CAMERA_FRAMES", 4)
    monkeypatch.chdir(tmp_path)
    (keys := Pairing()).save()
    (home / "words.txt").write_text("zebedee")
    clip = shutil.copy(DEMO_CLIP, tmp_path / "zebedee spells.mp4")
    (home / "settings.toml").write_text(
        f'[spelling]\nprofile = "zebedee"\nzebedee = 1\nidle_seconds = 9\n[camera]\nsource = "{clip}"\n'
        '[mqtt]\nhost = "zebedee.localhost"\npassword = "zebedee"\n'
    )
    result = CliRunner().invoke(main, ["doctor", "--report"])
    assert "nothing was sent" in result.stderr and "zebedee" in result.stdout
    report = json.loads(text := (tmp_path / "handspell-report.json").read_text())
    assert [each for each in ("zebedee", keys.owner_key, keys.viewer_key, str(home)) if each in text] == []
    assert {"camera", "speaker", "settings"} <= {check["name"] for check in report["checks"]}
    assert report["benchmark"]["totals"]["frames_read"] and report["python_packages"]["numpy"]
    assert report["settings"]["spelling.idle_seconds"] == 9


@pytest.mark.parametrize("name", ["words.txt", "no folder/report.json"])
def test_it_replaces_no_other_file_and_says_so_at_once(home, name):
    (home / "words.txt").write_text("anna")
    result = CliRunner().invoke(main, ["doctor", "--report", str(home / name)])
    assert (result.exit_code, result.stdout, (home / "words.txt").read_text()) == (2, "", "anna")
