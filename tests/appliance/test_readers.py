import pytest
from fakes.pupil import FPS, SIZE, handspell, save_photo, showing
from rendered_hand import spell
from signs.acting import HORNS, chained, joints, play

from handspell.appliance.readers import build_photo_reader, build_reader
from handspell.appliance.settings import Settings, load_settings, save_settings
from handspell.appliance.tutor import Tutor
from handspell.clips.replay import replay
from handspell.errors import HandspellError
from handspell.events import transcript
from handspell.web.preferences import save_words


def read(reader, frames):
    return transcript(replay(reader, frames))


def test_a_command_and_the_box_read_with_the_profile_in_use(tmp_path):
    save_photo(tmp_path / "a" / "1.jpg", "w")
    handspell("teach", "--profile", "anna", "--from", tmp_path)
    handspell("profile", "use", "anna")
    frames = list(spell("bwg", fps=FPS, size=SIZE))
    assert read(build_reader(load_settings()), frames) == read(Tutor(load_settings()), frames) == "bag"
    assert build_photo_reader(load_settings()).read(showing("w")).text == "a"


def test_a_command_refuses_what_the_box_would_go_on_without():
    with pytest.raises(HandspellError, match="no profile called 'anna'"):
        build_reader(Settings().changed("spelling", profile="anna"))


@pytest.mark.parametrize("build", [build_reader, lambda settings: Tutor(settings).reader], ids=["command", "box"])
def test_the_built_in_signs_are_those_of_the_settings(build):
    def reads_the_sign():
        return transcript(play(build(load_settings()).arbiter, joints(chained([HORNS] * 45)))) == "i love you"

    assert reads_the_sign()
    save_settings("signs", {"i_love_you": False})
    assert not reads_the_sign()


def test_number_mode_outlasts_an_edit_of_the_settings():
    tutor = Tutor(Settings())
    tutor.digits = True
    save_settings("spelling", {"literal": True})
    tutor.refresh(load_settings())
    assert tutor.setup.settings.spelling.literal and tutor.digits


def test_the_box_gives_its_reader_each_edit_of_the_words_and_of_literal(monkeypatch):
    tutor, given = Tutor(Settings()), []
    monkeypatch.setattr(tutor.reader, "set_words", lambda words, literal: given.append((words, literal)))
    save_words("Zyx")
    for literal in (False, False, True):
        save_settings("spelling", {"literal": literal})
        tutor.refresh(load_settings())
    assert given == [(("zyx",), False), (("zyx",), True)]


def test_a_sign_that_is_on_but_that_a_rebuilt_model_does_not_offer_stops_nothing(monkeypatch):
    monkeypatch.setattr("handspell.appliance.readers.available", lambda: ("yes",))
    reader = build_reader(Settings())
    assert "i love you" not in transcript(play(reader.arbiter, joints(chained([HORNS] * 45))))
    assert read(reader, spell("law", fps=FPS, size=SIZE)) == "law"
