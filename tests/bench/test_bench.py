import json

import pytest
from click.testing import CliRunner
from fakes import Clock, wait_for
from fakes.process import Pi

from handspell.cli import main
from handspell.vision.tracker import Tracker


def bench(*arguments):
    return CliRunner().invoke(main, ["bench", *map(str, arguments)])


def test_times_the_bundled_clip_then_plots_and_compares(home, tmp_path):
    (home / "settings.toml").write_text("[latency]\nbudget_ms = 2000")
    first = bench("--seconds", 2, "--json")
    result = json.loads(first.stdout.splitlines()[-1])
    assert first.exit_code == 0 and result["holds"] and result["budget_ms"] == 2000
    assert result["stages"]["delivery to decision"]["count"] == result["totals"]["frames_read"] > 0
    assert result["stages"]["palm search"]["p50"] <= result["stages"]["delivery to decision"]["worst"]
    (tmp_path / "old.json").write_text(json.dumps(result), encoding="utf-8-sig")
    second = bench("--seconds", 1, "--compare", tmp_path / "old.json", "--plot", tmp_path / "plot.png")
    assert "x earlier" in second.output and "2000 ms at p95 holds" in second.output
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_slow_board_fails(monkeypatch):
    monkeypatch.setattr("handspell.bench.trial.time", clock := Clock())
    monkeypatch.setattr(Tracker, "update", lambda *_: clock.skip(0.3))
    outcome = bench("--seconds", 1)
    assert outcome.exit_code == 1 and "does not hold" in outcome.output


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1}', '{"format": 2}'])
def test_a_wrong_earlier_result_is_refused_before_measuring(tmp_path, content):
    (tmp_path / "old.json").write_text(content)
    outcome = bench("--compare", tmp_path / "old.json")
    assert outcome.exit_code == 1 and "old.json" in outcome.output and "Measuring" not in outcome.output


def test_borrows_the_camera_from_the_service(home, tmp_path):
    (home / "settings.toml").write_text("[latency]\nbudget_ms = 2000")
    with Pi(tmp_path) as pi:
        service = pi.start("run", "--always")
        pi.show("a")
        wait_for(lambda: pi.leds().get("GPIO23"))
        assert pi.start("bench", "--camera", "auto", "--seconds", "1", real_reader=True).wait(60) == 0
        wait_for(lambda: pi.leds().get("GPIO23"))
        assert service.poll() is None
