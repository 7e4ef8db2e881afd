import numpy as np
import pytest
from fakes.pupil import follow, handspell, holding, save_clip, showing

from handspell.cli._lesson import drawn
from handspell.dataset import filed_recordings
from handspell.errors import HandspellError
from handspell.profiles import store
from handspell.spelling.classifier import Classifier
from handspell.teaching.courses import LetterCourse, SignCourse
from handspell.teaching.labels import chosen_letters, picture_of
from handspell.teaching.lesson import Lesson, Phase
from handspell.vision.finder import HandFinder


@pytest.fixture(scope="module")
def base():
    return Classifier()


@pytest.fixture(scope="module")
def finder():
    return HandFinder()


@pytest.fixture
def lesson(base, finder):
    return lambda letters: Lesson(LetterCourse("anna", chosen_letters(letters, base), base, finder))


def test_the_whole_alphabet_takes_two_minutes_and_each_take_is_saved_at_once(lesson):
    def pupil(progress):
        if progress.phase is Phase.RECORDING and progress.prompt == "c":
            assert store.load("anna").labels == ["a", "b"]
        # From the front, one finger of the rendered R hides the other.
        return showing(progress.prompt, turn=20 * (progress.prompt == "r"))

    verdicts, seconds = follow(lesson(""), pupil)
    assert verdicts == [f"Learned {letter}." for letter in "ABCDEFGHIKLMNOPQRSTUVWXY"]
    assert 100 < seconds < 125


def test_only_a_take_like_the_persons_own_other_letter_is_refused(lesson):
    verdicts, _ = follow(lesson("M, N"), lambda progress: showing("w" if progress.checked < 2 else "n"))
    assert verdicts == [
        "Learned M. Your M is much like the usual W, so teach your W too.",
        "That N cannot be told from your M. Try again.",
        "Learned N.",
    ]


def test_a_letter_that_keeps_failing_is_skipped_and_an_empty_room_ends_the_lesson(lesson):
    def pupil(progress):
        return showing("a" if progress.prompt == "a" and progress.phase is not Phase.RECORDING else None)

    verdicts, _ = follow(lesson("ab"), pupil)
    assert [verdict.rpartition(". ")[2] for verdict in verdicts[:3]] == ["Try again.", "Try again.", "Skipped for now."]
    assert verdicts[3].startswith("Stopped, as no hand") and not store.names()


def test_a_sign_is_shown_three_times(finder):
    verdicts, _ = follow(Lesson(SignCourse("anna", "Hello!", False, finder)), lambda progress: showing("5"))
    assert len(verdicts) == len(store.load("anna").sign("Hello!").takes) == 3
    with pytest.raises(HandspellError, match="phrase"):
        SignCourse("anna", "x" * 201, False, finder)


def test_a_sign_that_is_half_redone_keeps_its_other_takes(finder):
    follow(Lesson(SignCourse("anna", "Hello!", False, finder)), lambda progress: showing("5"))
    before = store.load("anna").sign("Hello!").takes
    again = Lesson(SignCourse("anna", "hello!", False, finder))
    follow(again, lambda progress: showing(None if progress.kept else "5", 10))
    after = store.load("anna").sign("Hello!").takes
    assert [np.array_equal(a.hands, b.hands, True) for a, b in zip(before, after, strict=True)] == [False, True, True]


def test_a_phrase_does_not_take_the_place_of_a_command(finder):
    follow(Lesson(SignCourse("anna", "repeat", True, finder)), lambda progress: showing("5"))
    with pytest.raises(HandspellError, match="already a sign for the command"):
        SignCourse("anna", "Repeat", False, finder)


def test_a_sign_cannot_be_the_persons_own_form_of_a_letter(lesson, finder):
    follow(lesson("e"), lambda progress: showing("5"))
    verdicts, _ = follow(Lesson(SignCourse("anna", "Hello!", False, finder)), lambda progress: showing("5"))
    assert "how E is spelled" in verdicts[0] and not store.load("anna").signs


def test_letters_can_be_chosen_as_people_type_them(base):
    assert chosen_letters("MNT", base) == chosen_letters("m, N,t,", base) == chosen_letters("m n t j", base)
    with pytest.raises(HandspellError, match="movement"):
        chosen_letters("j", base)
    with pytest.raises(HandspellError, match="Name each letter"):
        chosen_letters("a-f", base)


def test_each_letter_has_a_picture_for_the_terminal(base):
    assert len({drawn(picture_of(letter)) for letter in chosen_letters("", base)}) == 24


def test_the_command_keeps_what_was_shown_before_the_camera_ended(tmp_path):
    clip = save_clip(tmp_path / "camera.avi", holding(("b", 5)))
    result = handspell("teach", "--profile", "anna", "--letters", "bc", "--camera", clip)
    assert result.exit_code == 1 and store.load("anna").labels == ["b"]
    assert result.stderr.split("\n")[1:7] == [
        "1 of 2: B",
        *(f"Get ready: {count}" for count in (3, 2, 1)),
        "Hold it",
        "Learned B.",
    ]


@pytest.mark.parametrize(("labels", "title"), [("\u03b1 \u03b2", "\u03b1"), ("Sch, ö", "Sch"), ("b c", "B")])
def test_a_prompt_shows_a_label_as_it_was_typed(tmp_path, labels, title):
    clip = save_clip(tmp_path / "camera.avi", holding(("b", 0.2)))
    result = handspell("record", tmp_path / "set", "--signer", "bo", "--labels", labels, "--camera", clip)
    assert f"1 of 3: {title}\n" in result.stderr


def test_record_files_bursts_under_any_label_and_adds_to_them(tmp_path):
    clip = save_clip(tmp_path / "camera.avi", holding(("b", 13)))
    folder = tmp_path / "set"
    assert handspell("record", folder, "--signer", "Åsa", "--labels", "../Ö", "--camera", clip).exit_code == 0
    first = {recording.path: recording.path.read_bytes() for recording in filed_recordings(folder)}
    assert handspell("record", folder, "--signer", "åsa", "--camera", clip).exit_code == 0
    recordings = filed_recordings(folder)
    assert {(recording.signer, recording.text) for recording in recordings} == {("åsa", "../ö"), ("åsa", "none")}
    assert len(recordings) == 2 * len(first) == 48
    assert all(path.read_bytes() == content for path, content in first.items())
