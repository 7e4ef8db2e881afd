import json
import shutil

import pytest
from click.testing import CliRunner

from handspell.cli import main
from handspell.dataset import listed_clips
from handspell.errors import HandspellError
from handspell.evaluation.report import summarise
from handspell.evaluation.scoring import Scorer
from handspell.evaluation.words import character_error


def test_strangers_words_are_read(data):
    clips = [clip for clip in listed_clips(data) if clip.kind == "word"]
    scores = summarise(list(map(Scorer().read, clips)))["scores"]
    assert scores["words"]["total"] == 45
    assert scores["words"]["character_error_rate"] <= 0.10


def test_evaluate_keeps_trained_on_signers_out_of_the_score(data, tmp_path):
    for signer in ("p04", "Zoë"):
        (tmp_path / "set" / signer / "L").mkdir(parents=True)
        shutil.copy(min((data / "photos/p04/L").iterdir()), tmp_path / "set" / signer / "L")
    shutil.copy(min((data / "photos/p10/none").iterdir()), tmp_path / "set/Zoë/L/no hand.jpg")
    arguments = ["evaluate", str(tmp_path / "set")]
    report = json.loads(CliRunner().invoke(main, [*arguments, "--json", "--pictures", str(tmp_path)]).stdout)
    assert report["scores"]["photos"]["confusion"] == {"l": {"l": 1, "": 1}}
    assert list(report["trained_on"]["photos"]["by_signer"]) == ["p04"]
    assert (tmp_path / "photos-confusion.png").read_bytes().startswith(b"\x89PNG")
    assert "50.0% (1 of 2 right" in CliRunner().invoke(main, arguments).stdout


def test_a_missing_space_is_an_error():
    assert character_error([("i am", "iam"), ("ok", "ok")])["character_error_rate"] == 1 / 6


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "\ufeffMy clips\r\n\r\nFile;Kind;Text;Signer\r\n;;;\r\na.mp4;Word; Bear ;x\r\n"
    )
    assert [(clip.path.name, clip.kind, clip.text) for clip in listed_clips(tmp_path)] == [("a.mp4", "word", "bear")]
    (tmp_path / "labels.csv").write_text("file,text\na.mp4,bear\n")
    with pytest.raises(HandspellError, match="no header row"):
        listed_clips(tmp_path)
