import csv
import json
import random

import pytest
from fakes.pupil import FPS, SIZE, follow, handspell, holding, save_clip, showing
from rendered_hand import spell

from handspell import Reader
from handspell.events import Word
from handspell.profiles import store
from handspell.profiles.record import Practised
from handspell.spelling.classifier import Classifier
from handspell.teaching.lesson import Lesson
from handspell.teaching.marking import Attempt, skills_in, summed_up
from handspell.teaching.practice import WORDS_A_PRACTICE, Practice
from handspell.teaching.syllabus import next_word, weak_skills, words_for


def attempt(text, *read, kind="word"):
    return Attempt(text, tuple(Word(kind, each, 0, 1, 0, 1, (), ()) for each in read))


@pytest.mark.parametrize(
    ("tried", "verdict", "form"),
    [
        (attempt("cat", "cat"), "Right.", None),
        (attempt("cat", "cal"), "T was read as L.", "t"),
        (attempt("cat", "ct"), "A was missed.", "a"),
        (attempt("cat", "coat"), "An extra O was read.", None),
        (attempt("anna", "ana"), "The second N was missed: slide or bounce it a little.", None),
        (attempt("zoo", "zo"), "The second O was missed: slide or bounce it a little.", None),
        (attempt("cat", "dog"), "That was read as 'dog'.", "c"),
        (attempt("cat", "c", "at"), "Every letter was right, but a pause parted the word. Keep an even pace.", None),
        (
            attempt("cat", "cat", kind="unsure"),
            "Right, but too unsure to be said. Hold each letter a little longer.",
            None,
        ),
    ],
)
def test_each_letter_is_marked(tried, verdict, form):
    assert (tried.verdict, tried.missed_form) == (verdict, form)
    assert "".join(mark.wanted for mark in tried.marks) == tried.text
    assert "".join(mark.read for mark in tried.marks) == tried.read


def syllabus(earlier, misread=lambda word: word):
    choices, done = words_for(Classifier(), random.Random(0)), []
    for _ in range(WORDS_A_PRACTICE):
        so_far = summed_up([attempt(word, misread(word)) for word in done])
        done.append(next_word(choices, done, [*earlier, so_far]))
    return done


def count(skill, words):
    return sum(skill in skills_in(word) for word in words)


def test_a_first_practice_has_every_letter_doubles_and_numbers():
    words = syllabus([])
    assert len(set(words)) == WORDS_A_PRACTICE
    assert all(count(skill, words) for skill in (*"abcdefghijklmnopqrstuvwxyz", "doubles", "numbers"))


@pytest.mark.parametrize("skill", ["k", "doubles", "numbers"])
def test_what_was_missed_comes_up_more_often(skill):
    tried = dict.fromkeys((*"abcdefghijklmnopqrstuvwxyz", "doubles", "numbers"), 4)
    earlier = [Practised("2027-01-31", 112, 4, 1.0, tried, {skill: 4})]
    assert count(skill, syllabus(earlier)) > count(skill, syllabus([]))
    assert [name.lower() for name in weak_skills(earlier)] == [skill]


def test_a_letter_that_goes_wrong_comes_up_again_in_the_same_practice():
    assert count("k", syllabus([], lambda word: word.replace("k", "v"))) >= count("k", syllabus([])) + 2


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    """Someone whose A is a W, and who tries a shape out between two words."""
    pictures = [rgb for rgb, _ in spell("bwg l lucky 347", fps=FPS, size=SIZE)]
    return save_clip(tmp_path_factory.mktemp("camera") / "camera.avi", pictures)


def practise(camera, *options):
    return handspell("practice", "--words", "Bag, lucky 347", "--camera", camera, *options)


def test_a_practice_is_marked_learned_from_and_remembered(camera):
    first, second = (practise(camera, "--profile", "Anna") for _ in range(2))
    assert "  Asked  b a g\n   Read  b w g\n           ^  \nA was read as W.\n" in first.stderr
    assert first.exit_code == 0 and "Learned from 3 of 3 words." in first.stdout and "To work on: A" in first.stdout
    assert second.stderr.count("Right.") == 3
    history = handspell("practice", "--profile", "anna", "--history").stdout.splitlines()
    assert "91% of 11 letters right, at " in history[0] and "100% of 11" in history[1]
    assert store.load("anna").practices[0].pace == pytest.approx(2, rel=0.3)


def test_a_learner_is_not_learned_from_and_a_set_of_joints_can_be_scored(camera, tmp_path):
    assert practise(camera, "--profile", "anna", "--no-learn", "--save", tmp_path / "set").exit_code == 0
    assert not store.load("anna").words and len(store.load("anna").practices) == 1
    assert [path.name for path in tmp_path.rglob("*.*")] == ["anna-1.npz"]
    report = json.loads(handspell("evaluate", tmp_path / "set", "--json").stdout)
    assert [clip["label"] for clip in report["clips"]] == ["bag", "lucky", "347"]
    assert report["clips"][1]["text"] == "lucky" and report["scores"]["numbers_in_number_mode"]["right"] == 1


def test_video_is_saved_only_on_request_and_with_no_profile_nothing_else_is(camera, tmp_path, home):
    assert practise(camera, "--save", tmp_path, "--signer", "S1", "--video").exit_code == 0
    assert not store.names() and not list(tmp_path.glob(".*"))
    with (tmp_path / "videos" / "labels.csv").open() as table:
        assert [row["file"] for row in csv.DictReader(table)] == ["s1/bag.mp4", "s1/lucky.mp4", "s1/347.mp4"]
    scores = json.loads(handspell("evaluate", tmp_path, "--json").stdout)["scores"]
    assert scores["words"]["total"] == 2 and "sequences" not in scores


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--video"], "go with --save"),
        (["--save", "set"], "--signer"),
        (["--save", "set", "--signer", "=cmd"], "cannot name a signer"),
        (["--words", "?!"], "1 to 40 letters"),
        (["--history"], "--profile"),
    ],
)
def test_bad_options_are_refused_before_the_camera_opens(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = handspell("practice", "--camera", "no-such-clip.avi", *options)
    assert result.exit_code and message in result.stderr and not list(tmp_path.iterdir())


def test_teach_is_a_practice_unless_it_is_told_otherwise(tmp_path):
    clip = save_clip(tmp_path / "camera.avi", holding((None, 0.3)))
    result = handspell("teach", "--profile", "anna", "--camera", clip)
    assert result.exit_code == 1 and "1 of 20: " in result.stderr and not store.names()
    assert "1 of 24: A" in handspell("teach", "--profile", "anna", "--alphabet", "--camera", clip).stderr


def test_an_empty_room_ends_a_practice():
    verdicts, _ = follow(Lesson(Practice("", Reader())), lambda progress: showing(None))
    assert verdicts == ["Stopped, as no hand was seen for 30 seconds."]
