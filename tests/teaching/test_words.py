"""Learning from whole words."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from fakes.pupil import FPS, SIZE, handspell, save_clip, save_photo
from rendered_hand import Performance, spell

from handspell.dataset import listed_clips
from handspell.evaluation.words import character_error
from handspell.profiles import profile as profiles
from handspell.profiles import store
from handspell.profiles.profile import LetterTake, Profile
from handspell.profiles.words import MAX_WORD_FRAMES, WordError, word_take
from handspell.spelling.language import Language
from handspell.teaching import words
from handspell.teaching.word_files import word_named
from handspell.teaching.words import WordTeacher
from handspell.vision.hand import Hand


@pytest.fixture(scope="module")
def teacher():
    return WordTeacher(None, Language())


@pytest.fixture(scope="module")
def take(teacher):
    def take(text, signed=None, pace=2, left=False):
        frames = Performance(signed or text, pace).joints(fps=FPS, left=left)
        return word_take(text, [(None if p is None else teacher.base.judged(Hand(p)), t) for p, t in frames])

    return take


def read(teacher, profile, take):
    return " ".join(word.text for word in teacher.rehearsal(profile).read(take))


def test_a_form_carries_over_to_other_words_and_the_other_hand_and_spares_other_letters(teacher, take):
    profile = teacher.learn(Profile(), [take("bag", "bwg"), take("lad", "lwd")]).profile
    assert read(teacher, Profile(), take("pal", "pwl")) == "pwl"
    assert read(teacher, profile, take("pal", "pwl", pace=3, left=True)) == "pal"
    assert read(teacher, profile, take("lucky")) == "lucky"


@pytest.mark.parametrize("pace", [0.7, 3])
def test_the_pace_is_learned(teacher, take, pace):
    assert teacher.learn(Profile(), [take("lucky", pace=pace)]).profile.habits.pace == pytest.approx(1 / pace, rel=0.35)


def test_a_slip_of_the_hand_is_left_out_and_the_rest_is_learned(teacher, take):
    learned = teacher.learn(Profile(), [take("owl"), slip := take("bag", "bwg"), take("lucky")])
    assert learned.left_out == {slip: "its A cannot be told from your W"}
    assert [word.text for word in learned.profile.words] == ["owl", "lucky"]


def test_words_that_would_spoil_an_earlier_take_are_left_out(teacher, take, monkeypatch):
    monkeypatch.setattr(words, "_slips", lambda *_: {})  # That quicker check would catch these first.
    profile = teacher.learn(Profile(), [owl := take("owl")]).profile
    spoilers = [take(text, text.replace("a", "w")) for text in ("bag", "lad", "pal", "cab", "hay")]
    learned = teacher.learn(profile, [*spoilers, take("lucky"), take("dig"), take("cup")])
    assert "it would make your earlier 'owl' worse" in learned.left_out.values() and set(learned.left_out) <= {
        *spoilers
    }
    assert [word.kind for word in teacher.rehearsal(learned.profile).read(owl)] == ["word"]
    assert read(teacher, learned.profile, owl) == "owl" and "lucky" in [word.text for word in learned.words]


def test_an_old_word_that_still_needs_its_forms_does_not_make_room(teacher, take, monkeypatch):
    monkeypatch.setattr(profiles, "MAX_WORDS", 2)
    profile = teacher.learn(Profile(), [bag := take("bag", "bwg"), take("dig")]).profile
    learned = teacher.learn(profile, [take("lucky")])
    assert [word.text for word in learned.profile.words] == ["bag", "lucky"] and not learned.left_out
    assert read(teacher, learned.profile, bag) == "bag"


def test_a_wrong_word_is_worse_than_an_unsure_one(teacher, take, monkeypatch):
    before, after, bag = teacher.rehearsal(Profile()), teacher.rehearsal(Profile()), take("bag", "big")
    (wrong,) = after.read(bag)
    monkeypatch.setattr(before, "read", lambda _: [replace(wrong, kind="unsure")])
    assert (wrong.kind, wrong.text) == ("word", "big") and after.spoiled([bag], before) == [bag]


def test_a_posed_letter_that_would_spoil_a_word_is_named(teacher, take):
    profile = teacher.learn(Profile(), [take("bag", "bwg"), take("lad", "lwd")]).profile
    usual = take("a")
    usual = LetterTake("a", usual.points[usual.seen][5:9])
    assert teacher.word_spoiled_by([usual], profile) == "bag"
    assert teacher.word_spoiled_by([LetterTake("s", usual.points)], profile) is None


def test_a_long_take_is_thinned_and_a_longer_one_refused(teacher):
    hand = teacher.base.judged(Hand(np.arange(63, dtype=np.float32).reshape(21, 3)))
    assert len(word_take("cat", [(hand, n / 60) for n in range(60 * 25)]).times) <= MAX_WORD_FRAMES
    with pytest.raises(WordError, match="at most 30 seconds"):
        word_take("cat", [(hand, n / 10) for n in range(400)])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, "maria") for name in ("Maria", "maria 2", "maria_12", "maria (3)", "MARIA - Copy (2)", "maria copy")),
        ("Mary-Ann O'Neil", "maryannoneil"),
        ("Jose\u0301", "josé"),
        ("206", "206"),
        ("206 2", "206"),
        ("mp3", "mp3"),
        ("copy", "copy"),
    ],
)
def test_a_clip_is_named_for_its_word(name, text):
    assert word_named(f"words/{name}.MOV") == text


def test_the_command_learns_a_folder_and_names_what_it_leaves_out(tmp_path):
    clip = save_clip(tmp_path / "words" / "Bag 2.avi", (rgb for rgb, _ in spell("bwg", fps=FPS, size=SIZE)))
    shutil.copy(clip, clip.with_name("maria.avi"))
    save_photo(clip.with_name("cat.jpg"), "c")
    clip.with_name("notes.txt").write_text("Recorded on Monday")
    clip.with_name("cut.mp4").write_bytes(b"\0\0\0")
    result = handspell("teach", "--profile", "Anna", "--words", clip.parent)
    assert (result.exit_code, result.stdout) == (1, "Learned from 1 of 2 words.\n")
    for message in ("maria.avi: it does not look like 'maria'", "cat.jpg: a photo", "cut.mp4"):
        assert message in result.stderr
    assert "notes.txt" not in result.stderr and store.title("anna") == "Anna"
    assert handspell("read", "--profile", "anna", clip).stdout == "bag\n"


def test_a_folder_with_no_word_makes_no_profile(tmp_path):
    result = handspell("teach", "--profile", "anna", "--words", tmp_path)
    assert result.exit_code == 1 and "nothing to learn from" in result.stderr and not store.names()


def test_a_real_signers_words_align_and_their_others_are_read(data, tmp_path):
    clips = {clip.text: clip.path for clip in listed_clips(data) if (clip.signer, clip.kind) == ("v01", "word")}
    for text in ("piano", "lemon", "trick", "value"):
        shutil.copy(clips[text], tmp_path / f"{text}.mp4")
    handspell("teach", "--profile", "signer", "--words", tmp_path)
    profile = store.load("signer")
    assert len(profile.words) >= 3 and 0.5 < profile.habits.pace < 2
    pairs = [(x, handspell("read", "--profile", "signer", clips[x]).stdout.strip()) for x in ("name", "pack", "violin")]
    assert character_error(pairs)["character_error_rate"] < 0.45
