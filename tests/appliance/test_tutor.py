import shutil

import pytest
from fakes import wait_for
from fakes.box import Box
from fakes.pupil import FPS, SIZE, handspell, save_photo, showing
from rendered_hand import spell

from handspell.appliance.settings import Settings, load_settings
from handspell.appliance.status import Mode
from handspell.appliance.tutor import Tutor
from handspell.clips.replay import replay
from handspell.profiles import store
from handspell.profiles.profile import Profile
from handspell.teaching.courses import LetterCourse
from handspell.teaching.lesson import Phase
from handspell.teaching.practice import Practice
from handspell.vision.model import MODELS


@pytest.fixture(scope="module")
def frames():
    return list(spell("bwg", fps=FPS, size=SIZE))


@pytest.fixture
def tutor():
    store.update("anna", lambda profile: profile)
    return Tutor(Settings().changed("spelling", profile="anna"))


def word(tutor, frames):
    tutor.refresh()
    events = replay(tutor, frames)
    (said,) = (event for event in events if event.kind == "word")
    return said


def test_a_correction_teaches_and_can_be_undone(tutor, frames):
    assert tutor.learn_correction(word(tutor, frames).id, "Bag") == ["a"]
    assert word(tutor, frames).text == "bag"
    store.update("anna", Profile.without_correction)
    assert word(tutor, frames).text == "bwg"


def test_correcting_a_word_again_replaces_the_first_try(tutor, frames):
    number = word(tutor, frames).id
    for text, words in (("bsg", ["bsg"]), ("bag", ["bag"]), ("bwg", [])):
        tutor.learn_correction(number, text)
        assert [word.text for word in store.load("anna").words] == words


def test_another_word_or_the_same_one_teaches_nothing(tutor, frames):
    number = word(tutor, frames).id
    for text in ("", "hello", "cup", "B-W-G", "x" * 50):
        assert tutor.learn_correction(number, text) == [] and not store.load("anna").words


@pytest.mark.parametrize(("text", "labels", "told"), [("bwgg", "bgw", "g"), ("bg", "bg", "bg"), ("bég", "bg", "bég")])
def test_a_missed_extra_or_accented_letter_leaves_the_others_to_learn_from(tutor, frames, text, labels, told):
    assert tutor.learn_correction(word(tutor, frames).id, text) == [told]
    assert store.load("anna").labels == list(labels)


def test_a_slip_of_the_hand_does_not_unteach_a_letter(tutor, frames, tmp_path):
    save_photo(tmp_path / "w" / "1.jpg", "w")
    handspell("teach", "--profile", "anna", "--from", tmp_path)
    assert tutor.learn_correction(word(tutor, frames).id, "bag") == []


def test_with_no_profile_nothing_is_kept(frames):
    tutor = Tutor(Settings())
    assert tutor.learn_correction(word(tutor, frames).id, "bag") == [] and not store.names()


def test_a_lesson_says_nothing_and_then_applies(tutor, frames):
    lesson = tutor.begin_lesson(LetterCourse("anna", ["a"], tutor.base, tutor.reader.finder))
    events = [event for frame in range(6 * FPS) for event in tutor.feed(showing("w"), frame / FPS)] + tutor.finish()
    assert not events and lesson.progress.phase is Phase.DONE
    assert word(tutor, frames).text == "bag"


def test_a_practice_says_nothing_and_is_learned_once_it_ends(tutor, frames):
    practice = Practice("anna", tutor.reader, words=["bag", "206"])
    tutor.begin_lesson(practice)
    empty_room = [(showing(None), frames[-1][1] + number / FPS) for number in range(1, FPS)]
    assert not [event for frame in frames + empty_room for event in tutor.feed(*frame)] and tutor.digits
    assert not tutor.finish() and not tutor.digits
    assert wait_for(lambda: practice.outcome) == "Learned from 1 of 1 words."
    assert word(tutor, frames).text == "bag"


def test_switching_in_the_settings_needs_no_restart(tutor, frames):
    tutor.learn_correction(word(tutor, frames).id, "bag")
    for arguments, text in (([], "bwg"), (["anna"], "bag")):
        handspell("profile", "use", *arguments)
        tutor.refresh(load_settings())
        assert word(tutor, frames).text == text


def test_a_word_from_before_a_switch_teaches_the_next_profile_nothing(tutor, frames):
    number = word(tutor, frames).id
    store.update("ben", lambda profile: profile)
    tutor.refresh(Settings().changed("spelling", profile="ben"))
    assert tutor.learn_correction(number, "bag") == [] and not store.load("ben").labels


def test_the_box_names_a_bad_profile_and_model_and_goes_on(home, tmp_path, monkeypatch):
    shutil.copy(MODELS / "classifier.json", home / "mine.json")
    (home / "profiles").mkdir()
    bad = {home / "mine.tflite": b"not a model", home / "profiles" / "anna.json": b'{"format": 3}'}
    for path, content in bad.items():
        path.write_bytes(content)
    (home / "settings.toml").write_text('[spelling]\nalways = true\nprofile = "Anna"\nmodel = "mine.tflite"\n')
    box = Box(tmp_path, monkeypatch)
    box.sensor.scene = showing("l")
    try:
        box.boot(load_settings(), real_reader=True)
        wait_for(lambda: "l" in [event.text for event in box.seen.events])
        assert box.status.mode is Mode.SPELLING
        assert all(str(path) in box.status.faults["settings"] for path in bad)
    finally:
        box.close()
    assert all(path.read_bytes() == content for path, content in bad.items())
